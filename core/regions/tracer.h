// From the runs of one region to its polygons.
#pragma once

#include <span>
#include <vector>

#include "core/regions/borders.h"

namespace nephos {

// Appends the vertices on the outline of some connected runs, which lie in the borders' strip. Both ascend in
// y, then x. A vertex may come twice.
void collect_vertices(std::span<const Run> runs, const Borders& borders, std::vector<Corner>& vertices);

// One thread's tracer, which keeps its buffers between regions.
class Tracer {
 public:
  // The polygons are valid by OGC's Simple Features: there is one for each part that hangs together by the
  // pixels' sides, and no ring touches itself. With y pointing down, shells are counter-clockwise.
  // `vertices` ascend as the runs do, and none comes twice.
  void trace(std::span<const Run> runs, std::span<const Corner> vertices, Polygons& polygons);

 private:
  // From the end of one side of a run, along a line of corners, to the start of the next side.
  struct Link {
    int next;         // −1 once it is in a ring
    int first, stop;  // the vertices on the way, which may descend
  };

  std::vector<Link> links_;
  std::vector<int> parts_, sides_;
};

}  // namespace nephos
