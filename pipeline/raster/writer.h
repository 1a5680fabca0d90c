// Streams an operation from a source into files. Every rank reads and computes, and the leader writes.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "geo/log.h"
#include "geo/output/sink.h"
#include "geo/scene/source.h"
#include "pipeline/ranks/team.h"
#include "pipeline/raster/operation.h"

namespace nephos {

// Is shown each chunk of the first layer before it is written, in any order, and as Progress is called.
using Observer = std::function<void(const Rect& chunk, const LayerPixels& pixels)>;

// The samples that a target's box keeps.
Grid boxed(const Grid& whole, const Target& target);

// `targets` has an entry for each layer. The files appear only if all succeed.
void write_rasters(const Operation& operation, Source& source,
                   const std::vector<std::optional<Target>>& targets, size_t memory, const Team& team,
                   const Progress& progress, const Observer& observe = {});

}  // namespace nephos
