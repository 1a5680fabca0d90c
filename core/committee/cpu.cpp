#include "core/committee/cpu.h"

#include <hwy/aligned_allocator.h>

#include "core/committee/stages/includes.h"
#include "core/huge_pages.h"
#include "core/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/committee/cpu.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nephos::cpu::HWY_NAMESPACE::committee {

// The compiler's vectors, and not Highway's, because their operators are those of plain floats on the GPU.
using Floats = float __attribute__((vector_size(HWY_MAX_BYTES)));
using Ints = int32_t __attribute__((vector_size(HWY_MAX_BYTES)));
constexpr int kLanes = sizeof(Floats) / sizeof(float);
static_assert(kLanes <= Cells::kSlack);

class Memory {
 public:
  void* reserve(size_t bytes) {
    if (bytes <= capacity_) return data_.get();
    data_.reset();
    capacity_ = 0;
    data_ = hwy::AllocateAligned<std::byte>(bytes);
    if (!data_) throw std::bad_alloc();
    prefer_huge_pages(data_.get(), capacity_ = bytes);
    return data_.get();
  }

 private:
  hwy::AlignedFreeUniquePtr<std::byte[]> data_;
  size_t capacity_ = 0;
};

// The stages work in the caller's memory, so nothing is transferred.
struct Device {
  template <auto kStage, class... Arguments>
  static void run(const Rect& rect, int layers, const Arguments&... arguments) {
    constexpr int kStretch = 512;  // cells of one row, which one thread takes at a time
    const int stretches = divide_up(rect.cols, kStretch), tasks = stretches * rect.rows;
#pragma omp parallel for schedule(dynamic, 2) if (tasks > 2 && !omp_in_parallel())
    for (int task = 0; task < tasks; ++task) {
      const int y = rect.y + task / stretches, left = rect.x + task % stretches * kStretch;
      for (int layer = 0; layer < layers; ++layer) {
        for (int x = left; x < lesser(left + kStretch, rect.right()); x += kLanes)
          kStage({x, y, layer}, arguments...);
      }
    }
  }

  template <class T>
  static void copy(T* to, const T* from, size_t count) {
    std::copy_n(from, count, to);
  }
  template <class T>
  static const T* input(const T* values, size_t /*count*/, Memory& /*memory*/) {
    return values;
  }
  template <class T>
  static T* output(T* values, size_t /*count*/, Memory& /*memory*/) {
    return values;
  }
  static void fetch(void* /*to*/, const void* /*from*/, size_t /*count*/) {}
  static void timed(const std::function<void()>& work) { work(); }
};

#include "core/committee/stages/stages.h"

class Sampler : public WindowSampler {
 public:
  Sampler(const Spectrum& spectrum, const std::vector<Scale>& scales, size_t memory)
      : scales_(scales), memory_(memory), pyramid_(device_, spectrum, scales) {}

  void sample(const Block& block, const Rect& rect, std::span<const Point> points,
              SampledSums& out) override {
    pyramid_.load(block);
    const auto fits = [this](const Rect& piece) {
      return pyramid_.bytes(covering(piece, kCellLevel)) <= memory_;
    };
    for (const Rect& piece : pieces_of(rect, fits)) {
      std::vector<Point> inside;
      for (const Point& point : points) {
        if (piece.contains(point.x, point.y)) inside.push_back(point);
      }
      if (!inside.empty()) sample_piece(grown(covering(piece, kCellLevel), 1), inside, out);
    }
  }

 private:
  void sample_piece(const Rect& cells, const std::vector<Point>& points, SampledSums& out) {
    pyramid_.build(cells);
    for (size_t s = 0; s < scales_.size(); ++s) {
      const int level = scales_[s].level;
      for (size_t window = 0; window < out[s].size(); ++window) {
        Table& table = out[s][window];
        const Cells sums =
            level == 0 ? pyramid_.components
                       : pyramid_.sums(level, scales_[s].radii[window], Pyramid::around(cells, level));
        parallel_for(table.columns(), [&](size_t index) {
          const int plane = int(index);
          for (const auto [x, y, row] : points) {
            table(row, plane) = level == 0         ? pixel_sum(x, y, plane)
                                : (x + y) % 2 == 0 ? *sums.at(x >> level, y >> level, plane)
                                                   : sums.interpolated(x, y, plane, level);
          }
        });
      }
    }
  }

  float pixel_sum(int x, int y, int plane) const {
    const Cells& all = pyramid_.components;
    const int first = (y % kCellSide * kCellSide + x % kCellSide) * all.planes / kCellPixels;
    return plane == Moments::kPixels ? 1
                                     : *all.at(x / kCellSide, y / kCellSide, first + plane - Moments::sum(0));
  }

  Device device_;
  std::vector<Scale> scales_;
  size_t memory_;
  Pyramid pyramid_;
};

NEPHOS_INLINE void evaluate_rows(Place at, NetworkView network, Cells features, Cells out) {
  const Column to = column(out, at);
  const Evaluation found = evaluate(network, column(features, at), to);
  to.set(network.classes, found.novelty), to.set(network.classes + 1, found.lead);
}

}  // namespace nephos::cpu::HWY_NAMESPACE::committee

namespace nephos::cpu::HWY_NAMESPACE {

std::unique_ptr<Classifier> new_classifier(const Model& model, const Rejection& rejection, size_t memory) {
  return std::make_unique<committee::CommitteeEngine>(model, rejection, memory, committee::Device());
}

std::unique_ptr<Extractor> new_extractor(const Model& model, size_t memory) {
  return std::make_unique<committee::CommitteeEngine>(model, Rejection(), memory, committee::Device());
}

std::unique_ptr<WindowSampler> new_sampler(const Spectrum& spectrum, const std::vector<Scale>& scales,
                                           size_t memory) {
  return std::make_unique<committee::Sampler>(spectrum, scales, memory);
}

Table table_features(const Spectrum& spectrum, const Scale& scale, const std::vector<Table>& windows) {
  const committee::Device device;
  committee::Tables tables(device);
  const committee::Statistics statistics = tables.statistics(spectrum, scale);
  Table out(windows.front().rows(), scale.features());
  for (int window = 0; window < int(windows.size()); ++window) {
    committee::Device::run<committee::find_features>(out.cells().rect, statistics.count, statistics, window,
                                                     windows[window].cells(), out.cells());
  }
  return out;
}

Table table_posteriors(const Member& member, const Table& features) {
  const committee::Device device;
  committee::Tables tables(device);
  Table out(features.rows(), int(member.classes.size()) + 2);
  committee::Device::run<committee::evaluate_rows>(out.cells().rect, 1, tables.network(member),
                                                   features.cells(), out.cells());
  return out;
}

}  // namespace nephos::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nephos {

Table Table::subset(std::span<const int> rows) const {
  Table part(int(rows.size()), columns());
  for (int column = 0; column < columns(); ++column) {
    for (int i = 0; i < part.rows(); ++i) part(i, column) = (*this)(rows[i], column);
  }
  return part;
}

SampledSums make_sampled_sums(const Spectrum& spectrum, const std::vector<Scale>& scales, int rows) {
  SampledSums sums;
  for (const Scale& scale : scales)
    sums.emplace_back(scale.radii.size(),
                      Table(rows, Moments{int(spectrum.components.size())}.count(scale.level)));
  return sums;
}

namespace cpu {

HWY_EXPORT(new_classifier);
HWY_EXPORT(new_extractor);
HWY_EXPORT(new_sampler);
HWY_EXPORT(table_features);
HWY_EXPORT(table_posteriors);

std::unique_ptr<Classifier> make_committee(const Model& model, const Rejection& rejection, size_t memory) {
  return HWY_DYNAMIC_DISPATCH(new_classifier)(model, rejection, memory);
}

std::unique_ptr<Extractor> make_committee_extractor(const Model& model, size_t memory) {
  return HWY_DYNAMIC_DISPATCH(new_extractor)(model, memory);
}

std::unique_ptr<WindowSampler> make_window_sampler(const Spectrum& spectrum, const std::vector<Scale>& scales,
                                                   size_t memory) {
  return HWY_DYNAMIC_DISPATCH(new_sampler)(spectrum, scales, memory);
}

Table features_of(const Spectrum& spectrum, const Scale& scale, const std::vector<Table>& windows) {
  return HWY_DYNAMIC_DISPATCH(table_features)(spectrum, scale, windows);
}

Table posteriors_of(const Member& member, const Table& features) {
  return HWY_DYNAMIC_DISPATCH(table_posteriors)(member, features);
}

}  // namespace cpu
}  // namespace nephos
#endif
