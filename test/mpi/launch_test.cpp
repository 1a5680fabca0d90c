#include "pipeline/mpi/launch.h"

#include <gtest/gtest.h>

namespace nephos::test {
namespace {

// Each rank may use the cores from `first` up to `end`.
std::vector<int> threads(const std::vector<std::pair<int, int>>& ranges) {
  std::vector<cpu_set_t> allowed(ranges.size());
  for (size_t rank = 0; rank < ranges.size(); ++rank) {
    for (int core = ranges[rank].first; core < ranges[rank].second; ++core) CPU_SET(core, &allowed[rank]);
  }
  std::vector<int> shares(ranges.size());
  for (size_t rank = 0; rank < ranges.size(); ++rank) shares[rank] = share_of_cores(allowed, rank);
  return shares;
}

TEST(Launch, RanksUseEveryCoreOnce) {
  EXPECT_EQ(threads({{0, 16}, {0, 16}, {0, 16}}), (std::vector{6, 5, 5}));
  EXPECT_EQ(threads({{0, 8}, {8, 16}, {0, 8}}), (std::vector{4, 8, 4}));
  EXPECT_EQ(threads({{0, 2}, {0, 2}, {0, 2}}), (std::vector{1, 1, 1}));
}

TEST(Launch, RanksSpreadOverTheGpus) {
  EXPECT_EQ(share_of_gpus(3, {0, 1}), (std::vector{0, 1, 2}));
  EXPECT_EQ(share_of_gpus(4, {1, 2}), (std::vector{1, 3}));
  EXPECT_EQ(share_of_gpus(2, {2, 4}), (std::vector{0}));
  EXPECT_EQ(share_of_gpus(2, {3, 4}), (std::vector{1}));
}

}  // namespace
}  // namespace nephos::test
