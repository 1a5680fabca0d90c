#include "core/hull/hull.h"

#include <omp.h>

#include "core/hull/measures.h"
#include "test/support/cases.h"
#include "test/support/cgal_hull.h"
#include "test/support/point_sets.h"

namespace nephos::test {
namespace {

using Points = std::vector<Point>;

Points hull_of(const Points& points) { return convex_hull(points); }

TEST(Hull, OfFewPointsIsAPointALineOrATriangle) {
  EXPECT_EQ(hull_of({}), Points());
  EXPECT_EQ(hull_of({{1, 2}, {1, 2}}), (Points{{1, 2}}));
  EXPECT_EQ(hull_of({{0, 3}, {0, 1}, {0, 2}}), (Points{{0, 1}, {0, 3}}));
  EXPECT_EQ(hull_of({{0, 2}, {1, 1}, {2, 0}, {0, 0}, {0, 1}}), (Points{{0, 0}, {2, 0}, {0, 2}}));
}

TEST(Orientation, SeesTheSmallestDoubleBesideTheLargest) {
  const Point a{-DBL_MAX, -DBL_MAX}, b{DBL_MAX, DBL_MAX};
  EXPECT_EQ(orientation(a, b, {0, DBL_TRUE_MIN}), 1);
  EXPECT_EQ(orientation(a, b, {DBL_TRUE_MIN, DBL_TRUE_MIN}), 0);
  EXPECT_EQ(orientation(a, b, {DBL_TRUE_MIN, 0}), -1);
}

TEST(Hull, MatchesCgalOnHardSetsInGroups) {
  for (int seed = 0; seed < 600; seed += 100) {
    const PointGroups groups =
                          mixed_groups(seed, {1, 2, 3, 7, 8, 9, 16, 40, 129, 200, 599, 3999, 4000, 4097}),
                      hulls = convex_hulls(groups);
    for_each_target([&] { EXPECT_TRUE(convex_hulls(groups) == hulls); });
    ASSERT_EQ(hulls.size(), groups.size());
    for (size_t g = 0; g < groups.size(); ++g) {
      ASSERT_TRUE(std::ranges::equal(hulls[g], cgal_hull(groups[g])))
          << kShapes[g % std::size(kShapes)] << ", " << groups[g].size();
    }
  }
}

TEST(Hull, MatchesCgalOnSmallGroupsThatTieHereAndThere) {
  Random random(0);
  PointGroups groups;
  for (int group = 0; group < 3000; ++group, groups.end_group()) {
    for (int i = random.between(1, 30); i > 0; --i)
      groups.points.push_back({0.1 * random.between(-6, 6), 0.1 * random.between(-9, 9)});
  }
  const PointGroups hulls = convex_hulls(groups);
  for (size_t g = 0; g < groups.size(); ++g)
    ASSERT_TRUE(std::ranges::equal(hulls[g], cgal_hull(groups[g]))) << g;
}

TEST(Hull, OfALargeSetMatchesCgalInAnyOrderOnAnyThreads) {
  const int threads = omp_get_max_threads();
  for (const std::string_view shape : kShapes) {
    Points points = point_set(shape, 70'000, 1);
    const Points expected = cgal_hull(points);
    for_each_target([&] { EXPECT_EQ(convex_hull(points), expected) << shape; });
    for (const int count : {1, 5}) {
      omp_set_num_threads(count);
      EXPECT_EQ(convex_hull(points), expected) << shape;
      std::sort(points.begin(), points.end());
    }
  }
  omp_set_num_threads(threads);
}

TEST(Measures, OfATurnedRectangleInFeet) {
  const Measures found = measure(Points{{0, 0}, {8, 6}, {5, 10}, {-3, 4}}, {0.3048});
  EXPECT_NEAR(found.area, 50 * 0.3048 * 0.3048, 1e-12);
  EXPECT_NEAR(found.perimeter, 30 * 0.3048, 1e-12);
  EXPECT_EQ(found.centroid, (Point{2.5, 5}));
  EXPECT_NEAR(found.length, 3.048, 1e-12);
  EXPECT_NEAR(found.width, 1.524, 1e-12);
  EXPECT_NEAR(found.orientation, std::atan2(8, 6) * 180 / M_PI, 1e-9);
}

TEST(Measures, RectangleIsTheLeastOverAllEdges) {
  for (int seed = 0; seed < 50; ++seed) {
    const Points hull = convex_hull(point_set(seed % 2 ? "gaussian" : "grid", 3 + seed, seed));
    double least = INFINITY;
    for (size_t edge = 0; edge < hull.size(); ++edge) {
      const Point a = hull[edge], b = hull[(edge + 1) % hull.size()];
      const auto along = [&](Point p) { return (p.x - a.x) * (b.x - a.x) + (p.y - a.y) * (b.y - a.y); };
      const auto across = [&](Point p) { return Turn::of(a, b, p).area; };
      const auto [behind, ahead] = std::ranges::minmax(hull, {}, along);
      least = std::min(
          least, (along(ahead) - along(behind)) * across(std::ranges::max(hull, {}, across)) / along(b));
    }
    const Measures found = measure(hull, {});
    EXPECT_NEAR(found.length * found.width, least, 1e-8) << seed;
  }
}

// WGS 84 has 510,065,621.724 km², an equator of 40,075,016.686 m, and 10,001,965.729 m from there to a pole.
TEST(Measures, OfAnEighthOfTheEllipsoid) {
  const Measures found =
      measure(Points{{0, 0}, {90, 0}, {90, 90}, {0, 90}}, {M_PI / 180, 6378137, 6.69437999014e-3});
  EXPECT_NEAR(found.area / (510'065'621.724e6 / 8), 1, 1e-9);
  EXPECT_NEAR(found.perimeter, 40'075'016.686 / 4 + 2 * 10'001'965.729, 0.1);
}

}  // namespace
}  // namespace nephos::test
