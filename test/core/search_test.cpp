#include <omp.h>

#include "core/cpu_backend.h"
#include "core/pnn/shares.h"
#include "test/support/cases.h"

namespace nephos::test {
namespace {

TEST(Search, GivesTheReferenceLabelsAndPosteriorsOnEveryInstructionSet) {
  for (const NetworkCase& network : network_cases()) {
    std::vector<Classified> results;
    for_each_target([&] {
      const auto classifier = cpu::make_classifier(network.model);
      for (const bool posteriors : {false, true})
        results.push_back(classify(*classifier, network, posteriors));
    });
    expect_exact(network, results);
  }
}

TEST(Search, GivesTheSameLabelsWithoutPruningAndForAnyNumberOfThreads) {
  const int threads = omp_get_max_threads();
  for (int seed = 0; seed < 12; ++seed) {
    Random random(seed);
    const NetworkCase network =
        random_network_case(seed, random.between(1, 10), random.between(2, 30), random.between(1, 60),
                            random.pick({0.05, 0.2, 0.5, 2.0}));
    std::vector<Classified> results{classify(*cpu::make_classifier(network.model, {}, false), network, true)};
    for (const int count : {1, 3}) {
      omp_set_num_threads(count);
      results.push_back(classify(*cpu::make_classifier(network.model), network, false));
    }
    expect_exact(network, results);
  }
  omp_set_num_threads(threads);
}

TEST(Search, SettlesTheUnknownClassExactly) {
  expect_exact_rejection(
      [](const Model& model, const Rejection& rejection) { return cpu::make_classifier(model, rejection); });
}

TEST(Search, OfTheClassesInSharesProvesTheSameResults) {
  expect_exact_shares([](const Model& model) { return cpu::make_classifier(model); });
}

TEST(Shares, AreBalancedByPatternsAndEmptyBeyondTheClasses) {
  Model model = random_network_case(0, 1, 4, 1, 1).model;
  for (size_t c = 0; c < 4; ++c) model.pnn().classes[c].patterns.resize(std::array{10, 60, 20, 30}[c]);
  EXPECT_EQ(share_classes(model, 2)[0].classes, (std::vector{1}));
  EXPECT_EQ(share_classes(model, 2)[1].classes, (std::vector{0, 2, 3}));
  EXPECT_TRUE(share_classes(model, 5)[4].classes.empty());
}

}  // namespace
}  // namespace nephos::test
