// Runs the stages from a block's bands to features.

inline Cells cells_in(Memory& memory, const Rect& rect, int planes) {
  Cells cells{nullptr, rect, planes};
  cells.data = static_cast<float*>(memory.reserve(cells.size() * sizeof(float)));
  return cells;
}

// What the stages read of a model, in the device's memory.
class Tables {
 public:
  explicit Tables(const Device& device) : device_(device) {}

  template <class T>
  const T* keep(const std::vector<T>& values) {
    T* kept = static_cast<T*>(memory_.emplace_back().reserve(values.size() * sizeof(T)));
    device_.copy(kept, values.data(), values.size());
    return kept;
  }

  Statistics statistics(const Spectrum& spectrum, const Scale& scale) {
    Statistics made{
        keep(scale.statistics), int(scale.statistics.size()), {int(spectrum.components.size())}, {}};
    for (int k = 0; k < made.moments.leading(); ++k)
      made.floors[k] = kTextureFloor * spectrum.components[k].deviation;
    return made;
  }

  NetworkView network(const Member& member) {
    const int dimensions = member.dimensions, group_size = (dimensions + 1) * kTogether;
    float narrowest = INFINITY;
    for (const Member::Class& each : member.classes)
      narrowest = each.weights.empty() ? narrowest : lesser(narrowest, each.bandwidth);
    std::vector<ClassView> classes;
    std::vector<float> patterns;
    for (const Member::Class& each : member.classes) {
      const int first = int(patterns.size() / group_size), count = int(each.weights.size()),
                end = first + divide_up(count, kTogether);
      classes.push_back({first, end, kKernelScale / 32 / (each.bandwidth * each.bandwidth), each.decisive});
      patterns.resize(size_t(end) * group_size);
      float height = 1;  // a wider kernel is lower
      for (int d = 0; d < dimensions; ++d) height *= narrowest / each.bandwidth;
      for (int i = 0; i < (end - first) * kTogether; ++i) {  // weightless copies fill the last group
        float* to = &patterns[(first + i / kTogether) * group_size + i % kTogether];
        for (int d = 0; d < dimensions; ++d) to[d * kTogether] = each.patterns[i % count * dimensions + d];
        to[dimensions * kTogether] = i < count ? each.weights[i] * height : 0;
      }
    }
    return {int(member.centre.size()),
            dimensions,
            int(member.classes.size()),
            int(member.axes.size() / member.centre.size()),
            keep(member.centre),
            keep(member.axes),
            keep(classes),
            keep(patterns),
            member.weight,
            member.familiar ? 1 / *member.familiar : 0};
  }

 private:
  const Device& device_;
  std::deque<Memory> memory_;
};

// The sums of the square around each cell of `rect`. `out` may hold `from`.
inline Cells window_sums(const Device& device, const Cells& from, int radius, const Rect& rect, Memory& spare,
                         Memory& out) {
  if (radius == 0) return from;
  const Cells rows = cells_in(spare, rect.padded({0, radius}), from.planes);
  device.run<sum_across>(rows.rect, from.planes, radius, from, rows);
  const Cells squares = cells_in(out, rect, from.planes);
  device.run<sum_down>(rect, from.planes, radius, rows, squares);
  return squares;
}

// The fewest equal pieces of `rect`, as square as can be, that are small enough or not worth cutting further.
inline std::vector<Rect> pieces_of(const Rect& rect, const std::function<bool(const Rect&)>& fits) {
  Rect piece = rect;
  for (int columns = 1, rows = 1; greater(piece.cols, piece.rows) > 64 && !fits(piece);) {
    ++(piece.cols > piece.rows ? columns : rows);
    piece.cols = divide_up(rect.cols, columns), piece.rows = divide_up(rect.rows, rows);
  }
  return rect.tiles(piece.cols, piece.rows);
}

// The components of a part of an image, and their sums at each level that some scales need.
class Pyramid {
 public:
  Pyramid(const Device& device, const Spectrum& spectrum, std::vector<Scale> scales)
      : device_(device),
        tables_(device),
        spectrum_(spectrum),
        scales_(std::move(scales)),
        moments_{int(spectrum.components.size())},
        band_memory_(2 * spectrum.bands.size()) {
    std::vector<float> weights, signal;
    for (size_t b = 0; b < spectrum.bands.size(); ++b) {
      for (const Component& component : spectrum.components) weights.push_back(component.weights[b]);
    }
    for (const Component& each : spectrum.components) signal.push_back(signal_share(each.deviation));
    view_ = {nullptr, int(spectrum.bands.size()), moments_.components,
             {},      tables_.keep(weights),      tables_.keep(signal)};
    for (const Scale& scale : scales_) {
      statistics_.push_back(tables_.statistics(spectrum, scale));
      top_ = greater(top_, scale.level);
    }
  }

  // `block` must outlive the calls of build().
  void load(const Block& block) {
    bands_.clear();
    may_lose_ = false;
    for (const BandScaling& band : spectrum_.bands) {
      block.visit(band.band, [&](const auto& view) { add_band(band, view); });
    }
    view_.bands = device_.input(bands_.data(), bands_.size(), list_memory_);
    view_.rect = block.rect;
  }

  // The cells of a level that surround some of the finest.
  static Rect around(const Rect& cells, int level) { return grown(covering(cells, level - kCellLevel), 1); }

  // Prepares for features around some of the finest cells.
  void build(const Rect& cells, bool with_lost = false) {
    const Rect inner = extent(cells), finest = grown(inner, 1);  // pairs reach into the next cell
    components = cells_in(component_memory_, finest, kCellPixels * moments_.components);
    device_.run<find_components>(
        finest, kCellSide, view_, components,
        lost = cells_in(lost_memory_, finest, with_lost && may_lose_ ? kCellPixels : 0));
    for (int level = kCellLevel; level <= top_; ++level) {
      const Cells own = levels[level] =
          cells_in(level_memory_[level], level == kCellLevel ? finest : covering(inner, level - kCellLevel),
                   moments_.count(level));
      if (level == kCellLevel) {
        device_.run<sum_values>(own.rect, moments_.components, moments_, components, own);
        device_.run<sum_differences>(inner, 1, moments_, components, own);
      } else {
        device_.run<sum_quarters>(own.rect, levels[level - 1].planes, levels[level - 1], own);
      }
      device_.run<sum_contrasts>(grown(own.rect, -1), 1, moments_, level, own);
    }
  }

  // Valid until the next call.
  Cells sums(int level, int radius, const Rect& rect) {
    return window_sums(device_, levels[level], radius, rect, row_memory_, window_memory_);
  }

  // Likewise. `number` counts the scales.
  Cells features(size_t number, const Rect& rect) {
    const Scale& scale = scales_[number];
    const Cells out = cells_in(feature_memory_, rect, scale.features());
    for (int window = 0; window < int(scale.radii.size()); ++window) {
      device_.run<find_features>(rect, statistics_[number].count, statistics_[number], window,
                                 sums(scale.level, scale.radii[window], rect), out);
    }
    return out;
  }

  // About what build() and features() take.
  size_t bytes(const Rect& cells) const {
    int passing = 0;  // for each of the finest cells
    for (const Scale& scale : scales_) {
      const int planes = scale.features() + (scale.radii.back() > 0 ? 2 * moments_.count(scale.level) : 0);
      if (scale.level > 0) passing = greater(passing, planes >> 2 * (scale.level - kCellLevel));
    }
    return extent(cells).area() * sizeof(float) *
           (kCellPixels * moments_.components + moments_.count(kCellLevel) * 4 / 3 + passing);
  }

  Cells components, lost, levels[kMaxLevel + 1];

 private:
  template <class T>
  void add_band(const BandScaling& band, BandView<T> view) {
    Memory* memory = &band_memory_[2 * bands_.size()];
    view.stored = device_.input(view.stored, view.rect.area(), memory[0]);
    if (view.mask) view.mask = device_.input(view.mask, view.rect.area(), memory[1]);
    bands_.push_back(scaled_band(band, view));
    const bool is_complete = !view.mask && std::is_integral_v<T> &&
                             std::isnan(view.calibration.file_nodata) &&
                             std::isnan(view.calibration.user_nodata);
    may_lose_ |= band.reliance > 0 && !is_complete;
  }

  // In the finest cells. The outermost cells of the top level are there only as neighbours.
  Rect extent(const Rect& cells) const {
    int margin = 0;
    for (const Scale& scale : scales_) {
      if (scale.level == 0) continue;
      const int more = scale.radii.back() + scale.blur + 1;
      margin = greater(margin, divide_up(more, 1 << (top_ - scale.level)));
    }
    const int shift = top_ - kCellLevel;
    return covered_by(grown(covering(cells, shift), margin + 1), shift);
  }

  const Device& device_;
  Tables tables_;
  Spectrum spectrum_;
  std::vector<Scale> scales_;
  Moments moments_;
  int top_ = kCellLevel;
  bool may_lose_ = false;  // whether a pixel of the block can lack a band that matters
  std::vector<Statistics> statistics_;
  std::vector<ScaledBand> bands_;
  SpectrumView view_{};
  std::vector<Memory> band_memory_;
  Memory list_memory_, component_memory_, lost_memory_, level_memory_[kMaxLevel + 1], row_memory_,
      window_memory_, feature_memory_;
};
