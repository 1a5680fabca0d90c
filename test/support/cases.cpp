#include "test/support/cases.h"

#include <algorithm>
#include <cstring>

#include <hwy/targets.h>

#include "core/pnn/shares.h"
#include "core/text.h"
#include "test/support/reference.h"

namespace nephos::test {
namespace {

template <class T>
Band random_band(Random& random, const Rect& rect) {
  const int noise = random.pick({1, 8, 120}), flat_rows = random.between(0, rect.rows),
            gaps = random.pick({2, 20, 1 << 30});
  std::vector<T> values;
  for (int y = 0; y < rect.rows; ++y) {
    for (int x = 0; x < rect.cols; ++x) {
      values.push_back(T(y < flat_rows / 2 ? 77 : (3 * x + y) % 100 + random.uniform() * (noise + 1)));
      if (random.one_in(gaps)) values.back() = 250;
      if constexpr (std::is_floating_point_v<T>) {
        if (random.one_in(50)) values.back() = random.pick<T>({NAN, INFINITY, -INFINITY});
      }
    }
  }
  Band band{values, {}, {}};
  (random.one_in(2) ? band.calibration.file_nodata : band.calibration.user_nodata) = 250;
  if (random.one_in(3)) band.calibration.scale = 0.7, band.calibration.offset = 11;
  for (size_t i = 0, masked = random.one_in(3) ? values.size() : 0; i < masked; ++i)
    band.mask.push_back(random.one_in(6) ? 0 : 255);
  return band;
}

std::vector<float>& plane(NetworkCase& network, int d) {
  return std::get<std::vector<float>>(network.block.bands[d + 1].stored);
}

// Puts every pixel on the line between two patterns of different classes, ever closer to halfway.
NetworkCase near_ties() {
  NetworkCase ties = random_network_case(1, 3, 2, 1, 0.7);
  for (int d = 0; d < 3; ++d) {
    const double from = ties.model.pnn().classes[0].patterns[d], to = ties.model.pnn().classes[1].patterns[d];
    for (size_t i = 0; i < ties.block.rect.area(); ++i) {
      plane(ties, d)[i] = float((from + to) / 2 + (to - from) * (i % 2 ? 1 : -1) * std::pow(0.99, double(i)));
    }
  }
  ties.name = "near ties";
  return ties;
}

NetworkCase duplicates() {
  NetworkCase twins = random_network_case(2, 4, 5, 40, 0.3);
  twins.model.pnn().classes[3].patterns = twins.model.pnn().classes[1].patterns;
  std::rotate(twins.model.pnn().classes[3].patterns.begin(),
              twins.model.pnn().classes[3].patterns.begin() + 4, twins.model.pnn().classes[3].patterns.end());
  twins.name = "two classes of the same patterns";
  return twins;
}

NetworkCase outliers() {
  NetworkCase far = random_network_case(3, 5, 6, 60, 0.2);
  Random random(3);
  for (int d = 0; d < 5; ++d) {
    for (float& value : plane(far, d))
      value *= random.one_in(20) ? random.pick({1e1F, -1e2F, 1e3F, 1e5F, 1e30F}) : 1;
  }
  far.name = "far outliers";
  return far;
}

// Scores so low that float32 rounds them by more than a probability may be off.
NetworkCase far_from_equal_patterns() {
  NetworkCase far = random_network_case(7, 4, 2, 3, 0.005);
  for (Pnn::Class& each : far.model.pnn().classes) {
    for (size_t at = 4; at < each.patterns.size(); ++at) each.patterns[at] = each.patterns[at % 4];
  }
  far.name = "far from equal patterns";
  return far;
}

NetworkCase constants() {
  NetworkCase flat = random_network_case(4, 3, 4, 50, 0.3);
  for (Pnn::Class& each : flat.model.pnn().classes) {
    for (size_t at = 0; at < each.patterns.size(); at += 3) each.patterns[at] = 100;
  }
  flat.model.pnn().standardise();
  for (int d = 0; d < 3; ++d) std::fill_n(plane(flat, d).begin(), 900, plane(flat, d)[1000]);
  flat.name = "a constant feature and a uniform area";
  return flat;
}

NetworkCase unequal_priors() {
  NetworkCase skewed = random_network_case(5, 4, 4, 300, 0.4);
  skewed.model.pnn().classes[0].patterns.resize(8);
  skewed.model.pnn().classes[1].prior = 1e-4;
  skewed.model.pnn().classes[2].prior = 30;
  skewed.name = "unequal priors and sizes";
  return skewed;
}

NetworkCase projected() {
  NetworkCase turned = random_network_case(6, 3, 5, 80, 0.3);
  turned.model.pnn().projection.axes = {-100, 0.3, 0.5, 0.2, 1, 7.1, -7, 0};
  turned.model.pnn().standardise();
  turned.name = "a projection";
  return turned;
}

void expect_pixel(const Model& model, const std::vector<double>& expected, const Classified& result,
                  size_t pixel) {
  const double best = std::ranges::max(expected);
  const auto class_of = [&](double within) {
    return std::ranges::find_if(expected, [=](double p) { return p >= best - within; }) - expected.begin();
  };
  const auto contenders = [&](double within) {
    return std::ranges::count_if(expected, [=](double p) { return p >= best - within; });
  };
  // Either a clear winner, or a true tie, which goes to the lowest code.
  if (contenders(1e-9) == contenders(1e-14)) {
    ASSERT_EQ(result.labels[pixel], model.classes[class_of(1e-9)].code);
  }
  if (result.confidence.empty()) return;
  ASSERT_NEAR(result.confidence[pixel], best, 1e-3);
  for (size_t c = 0; c < expected.size(); ++c)
    ASSERT_NEAR(result.probabilities[c * result.labels.size() + pixel], expected[c], 1e-3);
}

void expect_no_data(const Model& model, const Classified& result, size_t pixel) {
  ASSERT_EQ(result.labels[pixel], model.nodata_code());
  for (size_t at = pixel; at < result.probabilities.size(); at += result.labels.size()) {
    ASSERT_TRUE(std::isnan(result.confidence[pixel]) && std::isnan(result.probabilities[at]));
  }
}

}  // namespace

TextureCase random_texture_case(int seed, int largest_side) {
  Random random(seed);
  TextureCase made;
  const auto side = [&] { return random.one_in(8) ? 1 : random.between(2, largest_side); };
  const Rect rect = made.block.rect = {random.between(0, 9), random.between(0, 9), side(), side()};
  made.recipe.levels = random.pick({2, 3, 8, 32, 100, 256});
  std::vector<std::string> words{"pixel:b2"};
  for (const int band : {1, 2}) {
    const auto make = random.pick<Band (*)(Random&, const Rect&)>({random_band<uint8_t>, random_band<int16_t>,
                                                                   random_band<uint16_t>, random_band<float>,
                                                                   random_band<double>});
    made.block.bands[band] = make(random, rect);
    made.recipe.ranges[band] =
        random.pick<Range>({{0, 256}, {0, 256}, {20.5, 90}, {20.5, 90}, {-3, 130}, {77, 77}});
    const auto radius = [&] { return random.one_in(10) ? random.pick({40, 130}) : random.between(1, 6); };
    const std::string offset = random.one_in(2) ? text("d", random.between(1, 4))
                                                : text(random.between(-3, 3), ",", random.between(-3, 3));
    // One band takes every statistic, the other a few, so that no sum depends on another being asked for.
    const std::string window = text(":b", band, ":r", radius(), "x", radius(), ":", offset);
    for (int i = 0; i < (band == 1 ? 1 : 2); ++i)
      words.push_back(text(band == 1 ? "all" : statistics()[random.between(0, 41)].name, window));
    if (offset != "0,0")
      words.push_back(text(band == 1 ? "glrl" : statistics()[42 + seed % 11].name, window));
    for (int cut = 1; seed % 5 == band && cut < made.recipe.levels; ++cut)
      made.recipe.uneven[band].cuts.push_back(std::floor(std::sqrt(cut * 1e4 / made.recipe.levels)));
  }
  made.recipe.features = parse_features(words);
  const int step = random.pick({1, 1, 1, 2, 3, 15});
  made.grid = {rect.x, rect.y, divide_up(rect.cols, step), divide_up(rect.rows, step), step};
  return made;
}

TextureCase nearly_flat_case(int level) {
  TextureCase made{{{0, 0, 513, 513}, {}},
                   {parse_features({"all:r255:1,0", "glrl:r255:d1"}), 256, {{1, {0, 256}}}},
                   {255, 255, 2, 2, 1}};
  std::vector<uint8_t> values(made.block.rect.area(), level);
  values[1000] = level ^ 1;
  values[0] = 255 - level;  // in the first window only
  made.block.bands[1].stored = values;
  return made;
}

std::vector<float> extract(Extractor& extractor, const TextureCase& texture) {
  std::vector<float> features(texture.recipe.features.size() * texture.grid.size(), -12345);
  extractor.extract(texture.block, texture.grid, features.data());
  return features;
}

bool same_bits(const std::vector<float>& a, const std::vector<float>& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(float)) == 0;
}

NetworkCase random_network_case(int seed, int dimensions, int classes, int patterns, double sigma,
                                Rect rect) {
  Random random(seed);
  NetworkCase made{
      text(dimensions, " features, ", classes, " classes of ", patterns, ", sigma ", sigma), {rect, {}}, {}};
  Model& model = made.model;
  model.input.bands = model.pnn().features = dimensions;
  model.pnn().sigma = sigma;
  for (int c = 0; c < classes; ++c) {
    model.classes.push_back({seed % 2 + 3 * c, text(c), {}});
    Pnn::Class each;
    std::vector<double> centre(dimensions);
    for (double& value : centre) value = 100 + random.normal();
    for (int i = 0; i < patterns * dimensions; ++i)
      each.patterns.push_back(float(centre[i % dimensions] + 0.6 * random.normal()));
    model.pnn().classes.push_back(each);
  }
  // The upper half is smooth, as texture is; in the lower half neighbours differ.
  for (int d = 0; d < dimensions; ++d) {
    model.recipe.features.push_back(Feature::pixel(d + 1));
    std::vector<float> values;
    const double across = random.normal() / 15, down = random.normal() / 15, phase = 6 * random.uniform();
    for (int y = 0; y < rect.rows; ++y) {
      for (int x = 0; x < rect.cols; ++x) {
        values.push_back(float(
            100 + (y < rect.rows / 2 ? 1.5 * std::sin(across * x + down * y + phase) : random.normal())));
      }
    }
    values[random.between(0, 999)] = NAN;
    made.block.bands[d + 1].stored = values;
  }
  model.pnn().standardise();
  return made;
}

std::vector<NetworkCase> network_cases() {
  return {random_network_case(10, 8, 27, 40, 0.3),
          random_network_case(11, 2, 2, 1500, 0.05),
          random_network_case(12, 3, 200, 3, 0.1),
          random_network_case(13, 32, 3, 70, 2),
          random_network_case(14, 13, 9, 33, 0.002),
          random_network_case(15, 1, 1, 1, 1),
          random_network_case(16, 70, 4, 10, 0.5),
          random_network_case(17, 2, 5, 20, 1e-6),
          random_network_case(18, 4, 5, 20, 1e4),
          random_network_case(19, 4, 6, 25, 0.15, {0, 0, 290, 70}),  // several trees of pixels
          random_network_case(20, 3, 4, 30, 0.3, {0, 0, 1, 1000}),
          near_ties(),
          duplicates(),
          outliers(),
          far_from_equal_patterns(),
          constants(),
          unequal_priors(),
          projected()};
}

Classified classify(Classifier& classifier, const NetworkCase& network, bool posteriors) {
  const size_t area = network.block.rect.area(), wanted = posteriors ? area : 0;
  Classified result{std::vector<uint16_t>(area, 12345), std::vector<float>(wanted, -1),
                    std::vector<float>(wanted * network.model.classes.size(), -1)};
  classifier.classify(network.block, network.block.rect,
                      {result.labels.data(), posteriors ? result.confidence.data() : nullptr,
                       posteriors ? result.probabilities.data() : nullptr});
  return result;
}

void expect_exact(const NetworkCase& network, const std::vector<Classified>& results) {
  std::vector<float> query(network.model.dimensions());
  for (size_t pixel = 0; pixel < network.block.rect.area() && !testing::Test::HasFatalFailure(); ++pixel) {
    SCOPED_TRACE(network.name + ", pixel " + std::to_string(pixel));
    for (size_t d = 0; d < query.size(); ++d)
      query[d] = std::get<std::vector<float>>(network.block.bands.at(int(d) + 1).stored)[pixel];
    const bool valid = std::ranges::all_of(query, [](float value) { return std::isfinite(value); });
    const auto expected = valid ? reference_posteriors(network.model, query) : std::vector<double>();
    for (const Classified& result : results) {
      valid ? expect_pixel(network.model, expected, result, pixel)
            : expect_no_data(network.model, result, pixel);
      ASSERT_EQ(result.labels[pixel],
                results.front().labels[pixel]);  // even where the reference allows either
    }
  }
}

void expect_exact_rejection(
    const std::function<std::unique_ptr<Classifier>(const Model&, const Rejection&)>& make) {
  NetworkCase network = random_network_case(21, 4, 6, 90, 0.35);
  const Network plain(network.model);
  std::vector<double> confidence, density, shares(6);
  for (size_t pixel = 1000; pixel < network.block.rect.area(); ++pixel) {  // past the no-data
    const std::vector<float> query{plane(network, 0)[pixel], plane(network, 1)[pixel],
                                   plane(network, 2)[pixel], plane(network, 3)[pixel]};
    confidence.push_back(std::ranges::max(reference_posteriors(network.model, query)));
    density.push_back(plain.posteriors(query, shares).log_density);
  }
  for (const size_t edge : {3, 700, 1400}) {
    for (const double nudge : {-2e-9, 2e-9}) {
      network.model.pnn().familiar_density = density[edge] + nudge;
      for (const Rejection rejection :
           {Rejection{confidence[edge] + nudge, false, 99}, Rejection{0, true, 99}}) {
        const Classified result = classify(*make(network.model, rejection), network, false);
        for (size_t i = 0; i < confidence.size(); ++i) {
          const bool unknown = rejection.novel ? density[i] < network.model.pnn().familiar_density
                                               : confidence[i] < rejection.min_confidence;
          ASSERT_EQ(result.labels[1000 + i] == 99, unknown) << "pixel " << i;
        }
      }
    }
  }
}

void expect_exact_shares(const std::function<std::unique_ptr<NetworkClassifier>(const Model&)>& make) {
  size_t proven = 0, all = 0;
  for (const NetworkCase& network : network_cases()) {
    const size_t pixels = network.block.rect.area(), count = lesser<size_t>(network.model.classes.size(), 3);
    const std::vector<ClassShare> shares = share_classes(network.model, int(count));
    const Classified blank{std::vector<uint16_t>(pixels), std::vector<float>(pixels),
                           std::vector<float>(pixels * network.model.classes.size())};
    std::vector<Classified> results(count, blank);
    std::vector<bounds::Tally> tallies(count * pixels);
    std::vector<NetworkOutput> parts;
    for (size_t i = 0; i < count; ++i) {
      parts.push_back(
          {{results[i].labels.data(), nullptr, results[i].probabilities.data()}, &tallies[i * pixels]});
      make(shares[i].part_of(network.model))->evaluate(network.block, network.block.rect, parts[i]);
    }
    // What is not proven keeps the whole model's result.
    Classified joined = classify(*make(network.model), network, true);
    const Network whole(network.model);
    for (size_t pixel = 0; pixel < pixels; ++pixel, ++all) {
      proven +=
          decide_from_shares(whole, shares, parts, pixel, pixels,
                             {{joined.labels.data(), joined.confidence.data(), joined.probabilities.data()}});
    }
    expect_exact(network, {joined});
  }
  EXPECT_GT(proven, all / 2);
}

void for_each_target(const std::function<void()>& check) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
    hwy::SetSupportedTargetsForTest(0);
  }
}

}  // namespace nephos::test
