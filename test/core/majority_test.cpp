#include "core/majority.h"

#include "test/support/cases.h"

namespace nephos::test {
namespace {

TEST(Majority, MatchesCountingEachWindow) {
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const Rect all{2, 3, random.between(1, 40), random.between(1, 40)},
        part = Rect{2 + all.cols / 3, 3 + all.rows / 3, 99, 99}.cropped(all);
    const int radius = random.between(1, 4), classes = random.between(1, 4);
    std::vector<uint16_t> labels(all.area()), filtered(part.area());
    for (uint16_t& label : labels) label = random.between(0, classes);
    majority_filter(labels.data(), all, radius, 0, part, filtered.data());
    for (const Rect& pixel : part.tiles(1, 1)) {
      std::vector<int> votes(classes + 1);
      for (const Rect& near : pixel.padded({radius, radius}).cropped(all).tiles(1, 1))
        ++votes[labels[all.index(near.x, near.y)]];
      const int own = labels[all.index(pixel.x, pixel.y)];
      const auto most = std::max_element(votes.begin() + 1, votes.end());
      ASSERT_EQ(filtered[part.index(pixel.x, pixel.y)],
                own == 0 || votes[own] == *most ? own : most - votes.begin());
    }
  }
}

}  // namespace
}  // namespace nephos::test
