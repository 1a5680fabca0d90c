// Hulls in memory, beside CGAL, Qhull and GEOS: bench_hulls [--benchmark_filter=...]
// A name is peer/shape/points/points in a group. OMP_NUM_THREADS=1 makes the threads equal.
#include <benchmark/benchmark.h>
#include <geos_c.h>
#include <libqhull_r/qhull_ra.h>

#include "core/text.h"
#include "gpu/backend.h"
#include "gpu/hulls.h"
#include "test/support/cgal_hull.h"
#include "test/support/point_sets.h"

namespace nephos::bench {
namespace {

size_t by_cgal(std::span<const Point> points) { return test::cgal_hull(points).size(); }

size_t by_qhull(std::span<const Point> points) {
  qhT state;
  qh_zero(&state, stderr);
  std::string command = "qhull Pp";
  qh_new_qhull(&state, 2, int(points.size()), const_cast<double*>(&points[0].x), false, command.data(),
               nullptr, stderr);
  const size_t vertices = state.num_vertices;
  int pieces = 0, bytes = 0;
  qh_freeqhull(&state, false);
  qh_memfreeshort(&state, &pieces, &bytes);
  return vertices;
}

size_t by_geos(std::span<const Point> points) {
  GEOSGeometry* line =
      GEOSGeom_createLineString(GEOSCoordSeq_copyFromBuffer(&points[0].x, points.size(), 0, 0));
  GEOSGeometry* hull = GEOSConvexHull(line);
  const size_t vertices = GEOSGetNumCoordinates(hull) - 1;
  GEOSGeom_destroy(hull);
  GEOSGeom_destroy(line);
  return vertices;
}

// `hull` returns the number of vertices.
template <class Hull>
void add(std::string_view peer, std::string_view shape, size_t count, size_t group, Hull hull) {
  const auto run = [=](benchmark::State& state) {
    PointGroups groups;
    groups.points.reserve(count);
    for (; groups.points.size() < count; groups.end_group())
      std::ranges::copy(test::point_set(shape, group, int(groups.size()) + 1),
                        std::back_inserter(groups.points));
    for ([[maybe_unused]] auto iteration : state) state.counters["vertices"] = double(hull(groups, state));
  };
  benchmark::RegisterBenchmark(text(peer, "/", shape, "/", count, "/", group).c_str(), run)
      ->Unit(benchmark::kMillisecond)
      ->UseRealTime();
}

void add_all(std::string_view shape, size_t count, size_t group) {
  add("nephos", shape, count, group, [](const PointGroups& groups, benchmark::State&) {
    return groups.size() == 1 ? convex_hull(groups.points).size() : convex_hulls(groups).points.size();
  });
  if (gpu::availability().devices > 0) {
    add("gpu_with_transfer", shape, count, group,
        [](const PointGroups& groups, benchmark::State&) { return gpu::convex_hulls(groups).points.size(); });
    add("gpu_resident", shape, count, group, [](const PointGroups& groups, benchmark::State& state) {
      return gpu::convex_hulls(groups, &state.counters["resident_ms"].value).points.size();
    });
  }
  for (const auto& [peer, hull] : {std::pair("cgal", &by_cgal), {"qhull", &by_qhull}, {"geos", &by_geos}}) {
    if (count > (shape == "circle" ? 100'000 : 10'000'000)) break;  // they would take minutes
    add(peer, shape, count, group, [hull = hull](const PointGroups& groups, benchmark::State&) {
      size_t vertices = 0;
      for (size_t g = 0; g < groups.size(); ++g) vertices += hull(groups[g]);
      return vertices;
    });
  }
}

}  // namespace
}  // namespace nephos::bench

int main(int argc, char** argv) {
  initGEOS(nullptr, nullptr);
  for (const std::string_view shape : {"disk", "square", "gaussian", "circle"}) {
    for (size_t count = 10'000; count <= 100'000'000; count *= 10)
      nephos::bench::add_all(shape, count, count);
  }
  for (const size_t count : {1'000'000, 64'000'000}) nephos::bench::add_all("disk", count, 16);
  for (const std::string_view shape : {"disk", "ring"}) {
    for (const size_t group : {40, 500}) nephos::bench::add_all(shape, 1'000'000, group);
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
