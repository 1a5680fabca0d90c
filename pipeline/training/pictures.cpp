#include "pipeline/training/pictures.h"

#include "core/cpu_backend.h"
#include "geo/output/picture.h"

namespace nephos {
namespace {

class Painter {
 public:
  Painter(const Model& model, const Scenes& scenes, const std::map<int, Range>& ranges)
      : model_(model), scenes_(scenes), ranges_(ranges) {
    const bool in_colour =
        scenes.input().bands == 3 && ranges.contains(1) && ranges.contains(2) && ranges.contains(3);
    bands_ = in_colour ? std::vector{1, 2, 3} : std::vector{model.bands().front()};
  }

  std::string surroundings(ImagePixel sample, int radius) {
    constexpr int kLargestSide = 96;
    const Rect window = Rect{sample.x, sample.y, 1, 1}.padded({radius, radius});
    Picture picture(window, kLargestSide, int(bands_.size()));
    open(sample.image).read(window, bands_, block_);
    paint_image(window, picture);
    return picture.base64_png();
  }

  MapPicture map_around(ImagePixel middle) {
    constexpr int kLargestMap = 2700, kLargestSide = 1400, kRows = 512;
    const int image = middle.image;
    const Rect bounds = scenes_.places()[image].bounds;
    const auto start = [](int at, int length) {
      return std::clamp(at - kLargestMap / 2, 0, greater(length - kLargestMap, 0));
    };
    const Rect window =
        Rect{start(middle.x, bounds.cols), start(middle.y, bounds.rows), kLargestMap, kLargestMap}.cropped(
            bounds);
    Picture picture(window, kLargestSide, int(bands_.size())), classes(window, kLargestSide, 4);
    const auto classifier = cpu::make_predictor(model_, {}, scenes_.memory() / 2);
    const int cols = int(std::clamp<size_t>(
        scenes_.memory() / 2 / kRows / open(image).bytes_per_pixel(model_.bands()), 64, window.cols + 64));
    std::vector<uint16_t> codes;
    for (const Rect& part : window.tiles(cols, kRows)) {
      open(image).read(part.padded(model_.reach()), model_.bands(), block_);
      paint_image(part, picture);
      codes.resize(part.area());
      classifier->classify(block_, part, {codes.data()});
      classes.for_each_pixel(part, [&](int x, int y, uint8_t* bytes) {
        if (const std::optional<int> c = model_.index_of(codes[part.index(x, y)]))
          *std::ranges::copy(model_.classes[*c].colour, bytes).out = UINT8_MAX;
      });
    }
    return {image, window, picture.base64_png(), classes.base64_png()};
  }

 private:
  Source& open(int image) {
    if (image != image_) source_ = scenes_.open(image_ = image);
    return *source_;
  }

  void paint_image(const Rect& part, Picture& picture) const {
    for (size_t b = 0; b < bands_.size(); ++b) {
      block_.visit(bands_[b], [&, range = ranges_.at(bands_[b])](const auto view) {
        picture.for_each_pixel(part, [&](int x, int y, uint8_t* bytes) {
          bytes[b] = uint8_t(greater(Quantiser{range, 256}(view(x, y)), Level{0}));
        });
      });
    }
  }

  const Model& model_;
  const Scenes& scenes_;
  const std::map<int, Range>& ranges_;
  std::vector<int> bands_;
  int image_ = -1;
  std::shared_ptr<Source> source_;
  Block block_;
};

// The sample in the middle of the image that has the most.
ImagePixel middle_of(const std::vector<Sample>& samples) {
  std::map<int, std::array<std::vector<int>, 2>> places;
  for (const Sample& sample : samples)
    places[sample.image][0].push_back(sample.x), places[sample.image][1].push_back(sample.y);
  auto& [image, own] =
      *std::ranges::max_element(places, {}, [](const auto& entry) { return entry.second[0].size(); });
  for (std::vector<int>& values : own) std::ranges::sort(values);
  return {image, own[0][own[0].size() / 2], own[1][own[1].size() / 2]};
}

}  // namespace

void add_pictures(Report& report, const Scenes& scenes, const std::map<int, Range>& ranges) {
  constexpr int kExamples = 6;
  const Training& training = report.training;
  std::vector<std::pair<Sample, std::vector<std::string>*>> shown;
  std::map<int, std::vector<int>> by_class;
  for (int i = 0; i < int(training.samples.size()); ++i) by_class[training.samples[i].code].push_back(i);
  for (const auto& [code, members] : by_class) {
    for (const int i : thinned(members, kExamples))
      shown.emplace_back(training.samples[i], &report.facts[code].patches);
  }
  for (SuspectFacts& suspect : report.suspects) shown.emplace_back(suspect.found.sample, &suspect.patches);
  // In reading order, since a JPEG can only be read from the top.
  std::ranges::stable_sort(shown, {},
                           [](const auto& each) { return std::pair(each.first.image, each.first.y); });
  Painter painter(training.model, scenes, ranges);
  const int radius = greater(greater(training.apart.x, training.apart.y) / 2, 15);
  for (const auto& [sample, patches] : shown)
    patches->push_back(painter.surroundings({sample.image, sample.x, sample.y}, radius));
  report.map = painter.map_around(middle_of(training.samples));
}

void add_pictures(ClusterReport& report, const Model& model, int width, const Scenes& scenes,
                  const std::map<int, Range>& ranges) {
  std::multimap<std::pair<int, int>, ClusterReport::Place*> in_reading_order;
  for (ClusterReport::Cluster& cluster : report.clusters) {
    for (ClusterReport::Place& place : cluster.typical)
      in_reading_order.insert({{place.at.image, place.at.y}, &place});
  }
  Painter painter(model, scenes, ranges);
  for (const auto& [order, place] : in_reading_order)
    place->patch = painter.surroundings(place->at, greater(width / 2, 15));
  const Rect first = scenes.bounds().front();
  report.map = painter.map_around({0, first.cols / 2, first.rows / 2});
}

}  // namespace nephos
