#include "core/texture/auto_range.h"

#include "test/support/cases.h"

namespace nephos::test {
namespace {

template <class Value>
Block block_of(const Rect& rect, Value value) {
  Block block{rect, {}};
  auto& values = block.bands[1].stored.emplace<std::vector<float>>();
  for (int y = rect.y; y < rect.bottom(); ++y) {
    for (int x = rect.x; x < rect.right(); ++x) values.push_back(value(x, y));
  }
  return block;
}

template <class Value>
std::optional<Range> range_of(const Rect& rect, Value value) {
  RangeSampler sampler;
  sampler.add(block_of(rect, value), 1);
  return sampler.range();
}

TEST(AutoRange, LeavesOutAThousandthAtEachEnd) {
  EXPECT_EQ(range_of({0, 0, 100, 100}, [](int x, int y) { return float(100 * y + x); }), (Range{10, 9989}));
}

TEST(AutoRange, KeepsTheRareValuesOfANearlyFlatImage) {
  EXPECT_EQ(range_of({0, 0, 100, 100}, [](int x, int y) { return x + y == 0 ? 9.F : 5.F; }), (Range{5, 9}));
}

TEST(AutoRange, FindsAFewValidPixelsAmongManyInvalidOnes) {
  EXPECT_EQ(range_of({0, 0, 900, 900}, [](int x, int y) { return y == 450 && x < 3 ? float(x) : NAN; }),
            (Range{0, 2}));
  EXPECT_EQ(range_of({0, 0, 9, 9}, [](int, int) { return NAN; }), std::nullopt);
}

TEST(AutoRange, DoesNotDependOnHowALargeImageIsCut) {
  const Rect whole{0, 0, 900, 700};
  const auto value = [](int x, int y) { return float(std::sin(x * 12.9898 + y * 78.233) * x); };
  RangeSampler merged;
  auto tiles = whole.tiles(610, 333);
  std::ranges::reverse(tiles);
  for (const Rect& tile : tiles) {
    RangeSampler part;
    part.add(block_of(tile, value), 1);
    merged.merge(part);
  }
  EXPECT_EQ(merged.range(), range_of(whole, value));
}

}  // namespace
}  // namespace nephos::test
