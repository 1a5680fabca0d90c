// The ranks of a team share out the chunks of one pass, and send their results to the leader.
#pragma once

#include "pipeline/ranks/team.h"
#include "pipeline/raster/pass.h"

namespace nephos {

// Runs `pass` on every rank, with a stream that leads to the leader's `chunks`.
void share_chunks(const Team& team, const ChunkStream& chunks,
                  const std::function<void(const ChunkStream&)>& pass);

}  // namespace nephos
