#include "test/support/committee_cases.h"

#include "core/text.h"
#include "core/training/committee/design.h"
#include "core/training/committee/examples.h"
#include "core/training/committee/spectrum.h"

namespace nephos::test {
namespace {

// Classes lie in slanted stripes.
int class_at(int x, int y, int classes) { return (x + y / 2) / 13 % classes; }

template <class T>
void fill_band(Band& band, const Rect& rect, int classes, Random& random) {
  std::vector<double> means, spreads;
  for (int c = 0; c < classes; ++c)
    means.push_back(random.between(90, 140)), spreads.push_back(random.between(2, 20));
  const bool is_power = std::is_floating_point_v<T> && random.one_in(2);
  T* values = band.resize<T>(rect.area());
  for (size_t at = 0; at < rect.area(); ++at) {
    const int c = class_at(int(at % rect.cols), int(at / rect.cols), classes);
    const double value = std::clamp(means[c] + spreads[c] * random.normal(), 1.0, 255.0);
    values[at] = T(is_power ? std::exp(value / 8) : value);
  }
  if (!is_power && random.one_in(2)) band.calibration = {0.01, 300};
}

Block random_image(Random& random, int largest_side, int classes) {
  Block image{
      {0, 0, random.between(largest_side / 2, largest_side), random.between(largest_side / 2, largest_side)},
      {}};
  const auto random_rect = [&] {
    return Rect{random.between(0, largest_side), random.between(0, largest_side), largest_side / 4,
                random.between(1, largest_side / 2)};
  };
  const Rect gap = random_rect();
  for (int number = random.pick({1, 2, 3, 6, 27}); number > 0; --number) {
    Band& band = image.bands[number];
    random.pick<decltype(&fill_band<float>)>(
        {fill_band<uint8_t>, fill_band<int16_t>, fill_band<uint16_t>, fill_band<float>, fill_band<double>})(
        band, image.rect, classes, random);
    const Rect own_gap = random.one_in(2) ? random_rect() : Rect();
    if (random.one_in(5)) continue;
    band.invalidate(image.rect, [&](size_t at) {
      const int x = int(at % image.rect.cols), y = int(at / image.rect.cols);
      return gap.contains(x, y) || own_gap.contains(x, y) || random.one_in(300);
    });
  }
  return image;
}

}  // namespace

NetworkCase random_committee_case(int seed, int largest_side) {
  Random random(seed);
  const int classes = random.pick({2, 3, 5, 18});
  NetworkCase made{text("committee ", seed), random_image(random, largest_side, classes), {}};
  const Block& image = made.block;
  BandsRead bands{{}, int(image.bands.size() / 2)};
  for (const auto& [number, band] : image.bands) bands.numbers.push_back(number);
  PixelSampler sampler(400);
  for (int y = 0; y < image.rect.rows; ++y) sampler.add(image, bands, 0, {y, 0, image.rect.cols, 0});
  const std::vector<PixelSampler::Pixel> pixels = sampler.pixels();
  std::vector<Sample> samples;
  for (const PixelSampler::Pixel& pixel : pixels) {
    const int place = int(samples.size()) % 7, code = 3 * class_at(pixel.at.x, pixel.at.y, classes);
    samples.push_back({0, pixel.at.x, pixel.at.y, code, place, place, 0, 0});
  }
  std::ranges::stable_sort(samples, {}, &Sample::code);

  Committee committee{fit_spectrum(bands.numbers, pixels), {}, {}, random.pick({0, 1, 2, 2, 5}), 0.7F, 2.5F};
  const Design design = design_committee(committee.spectrum, samples, random.pick({0, 2, 10, 40, 100, 100}));
  committee.members = !design.wide.empty() && random.one_in(2) ? design.wide : design.all();
  const Examples examples(
      samples, committee.spectrum, committee.members,
      [&](const std::vector<ImagePixel>& places, const Spectrum& spectrum, const std::vector<Scale>& scales) {
        SampledSums sums = make_sampled_sums(spectrum, scales, int(places.size()));
        std::vector<cpu::WindowSampler::Point> points;
        for (const auto [number, x, y] : places) points.push_back({x, y, int(points.size())});
        cpu::make_window_sampler(spectrum, scales, kAmpleMemory)->sample(image, image.rect, points, sums);
        return sums;
      });
  for (size_t m = 0; m < committee.members.size(); ++m) {
    Member& member = committee.members[m];
    member = fit_member(member, examples.features[m], examples.rows,
                        {int(examples.codes.size()), random.between(1, 9), {}});
    if (member.familiar) member.familiar = 2.F * float(member.scale.features());
  }
  for (Member::Class& each : committee.members[0].classes) {
    if (committee.members[0].scale.level == 0 && random.one_in(2)) each.decisive = 15;
  }
  for (BandScaling& band : committee.spectrum.bands) band.reliance = float(random.uniform() / 3);
  for (const int code : examples.codes) {
    made.model.classes.push_back({code, text(code), {}});
    committee.priors.push_back(float(0.2 + random.uniform()));
  }
  made.model.input.bands = int(image.bands.size());
  made.model.predictor = committee;
  made.model.validate();
  return made;
}

Block surroundings(const NetworkCase& image, const Rect& tile) {
  Block part{tile.padded(image.model.reach()).cropped(image.block.rect), image.block.bands};
  const auto crop = [&](auto& values) {
    const auto whole = values;
    for (size_t at = 0; at < part.rect.area() && !whole.empty(); ++at)
      values[at] = whole[image.block.rect.index(part.rect.x + int(at % part.rect.cols),
                                                part.rect.y + int(at / part.rect.cols))];
    values.resize(lesser(values.size(), part.rect.area()));
  };
  for (auto& [number, band] : part.bands) std::visit(crop, band.stored), crop(band.mask);
  return part;
}

Classified classify(Classifier& classifier, const Model& model, const Block& block, const Rect& rect) {
  Classified out{std::vector<uint16_t>(rect.area(), 999), std::vector<float>(rect.area(), -1),
                 std::vector<float>(rect.area() * model.classes.size(), -1)};
  classifier.classify(block, rect, {out.labels.data(), out.confidence.data(), out.probabilities.data()});
  return out;
}

bool same_bits(const Classified& a, const Classified& b) {
  return a.labels == b.labels && same_bits(a.confidence, b.confidence) &&
         same_bits(a.probabilities, b.probabilities);
}

std::vector<float> extract(Extractor& extractor, const NetworkCase& image, const Grid& grid) {
  std::vector<float> features(grid.size() * image.model.dimensions(), -1);
  extractor.extract(image.block, grid, features.data());
  return features;
}

}  // namespace nephos::test
