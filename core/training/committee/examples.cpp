#include "core/training/committee/examples.h"

#include <algorithm>

#include "core/random.h"

namespace nephos {
namespace {

constexpr int kSamplesPerBorder = 4;

// The border passes the centre at a random distance, so a narrow window holds less of the other side than a
// wide one, or nothing. Sums are linear, so mixing them is exact.
void add_borders(const Scale& scale, int samples, int count, std::vector<Table>& windows) {
  for (int i = 0; i < count && scale.level > 0; ++i) {
    const int other = int(scramble(2 * i) % samples);
    const double distance = uniform(2 * i + 1) * (scale.radii.back() + 0.5);
    for (size_t w = 0; w < windows.size(); ++w) {
      const auto share = float(greater(0.5 - distance / (2 * scale.radii[w] + 1), 0.0));
      Table& sums = windows[w];
      for (int plane = 0; plane < sums.columns(); ++plane)
        sums(samples + i, plane) += share * (sums(other, plane) - sums(samples + i, plane));
    }
  }
}

}  // namespace

Examples::Examples(const std::vector<Sample>& samples, const Spectrum& spectrum,
                   const std::vector<Member>& members, const SumsReader& read) {
  const int count = int(samples.size()), borders = count / kSamplesPerBorder;
  for (const Sample& sample : samples) {
    if (codes.empty() || codes.back() != sample.code) codes.push_back(sample.code);
  }
  std::vector<ImagePixel> pixels;
  for (int row = 0; row < count + borders; ++row) {
    const Sample& sample =
        samples[sample_of.emplace_back(row < count ? row : (row - count) * kSamplesPerBorder)];
    rows.push_back({row, int(std::ranges::lower_bound(codes, sample.code) - codes.begin()), sample.group});
    pixels.push_back({sample.image, sample.x, sample.y});
  }
  const std::vector<Scale> scales = scales_of(members);
  SampledSums sums = read(pixels, spectrum, scales);
  for (size_t m = 0; m < scales.size(); ++m) {
    add_borders(scales[m], count, borders, sums[m]);
    features.push_back(cpu::features_of(spectrum, scales[m], sums[m]));
    sums[m].clear();
  }
}

}  // namespace nephos
