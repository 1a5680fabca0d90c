// The committee's computation, written once for all back ends. A stage is a function of one place in a
// lattice, on as many neighbouring cells as a vector has lanes. Every sum has a fixed order and nothing is
// fused, so each result has the same bits whatever the tile, the vector width or the device.
//
// A back end includes this file inside its own namespace, after the headers of stages/includes.h and after
// defining:
//   Floats, Ints, kLanes   a vector of kLanes floats and its like of int32_t, or the plain types
//   Memory                 reserve(bytes), which gives memory that lasts until the next call
//   Device                 run<stage>(rect, layers, arguments...), and the transfers that pyramid.h and
//                          engine.h use
// No include guard: Highway compiles it once for each instruction set.

// Each needs those before it.
// clang-format off
#include "core/committee/stages/lanes.h"
#include "core/committee/stages/components.h"
#include "core/committee/stages/features.h"
#include "core/committee/stages/networks.h"
#include "core/committee/stages/smoothing.h"
#include "core/committee/stages/pixels.h"
#include "core/committee/stages/pyramid.h"
#include "core/committee/stages/engine.h"
// clang-format on
