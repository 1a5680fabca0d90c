#include "geo/modis/gridded.h"

#include <bit>

#include <gdalwarper.h>

#include "core/parallel.h"
#include "geo/gdal_support.h"
#include "geo/modis/map_grid.h"
#include "geo/place/crs.h"

namespace nephos::modis {
namespace {

// Where in the swath each pixel of a tile of the map is. GDAL's own transformer for geolocation arrays
// interpolates across scans.
struct TilePlaces {
  Rect tile, window;  // the window of the swath holds them all
  std::vector<Point> pixels;

  static int transform(void* self, int /*inverse*/, int count, double* x, double* y, double* /*z*/,
                       int* placed) {
    const auto& places = *static_cast<const TilePlaces*>(self);
    for (int i = 0; i < count; ++i) {
      const Point pixel = places.pixels[places.tile.index(int(x[i]), int(y[i]))];
      x[i] = pixel.x, y[i] = pixel.y, placed[i] = !std::isnan(pixel.x);
    }
    return TRUE;
  }
};

Direction between(Direction a, Direction b, float share) { return a + (b - a) * share; }
Point between(Point a, Point b, float share) {
  return {a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share};
}

class GriddedGranule : public Source {
 public:
  GriddedGranule(std::shared_ptr<Granule> granule, const Geolocation& swath, const GridOptions& options)
      : granule_(std::move(granule)),
        locator_(swath),
        map_(swath, locator_, options.crs, options.resolution),
        to_degrees_(map_.crs, crs_named("EPSG:4326")),
        cell_(int(std::bit_floor(unsigned(std::clamp(4000 / options.resolution, 1.0, 16.0))))),
        resampling_(options.bilinear ? GRA_Bilinear : GRA_NearestNeighbour) {
    name = granule_->name, files = granule_->files, bands = granule_->bands,
    processing = granule_->processing;
    declares_fill_ = true;
    bounds = map_.bounds;
    georeference.transform = map_.transform, georeference.crs = map_.crs;
    for (int band = 1; band <= band_count(); ++band) granule_->hold(band, 0, granule_->bounds.rows);
  }

 private:
  static constexpr int kCells = 16;  // along a tile's side

  size_t bytes_of(const std::vector<int>& numbers) const override { return numbers.size() * sizeof(float); }

  // −1 outside the swath.
  int scan_of(Point pixel) const {
    return std::isnan(pixel.y) ? -1 : int(pixel.y) / granule_->sampling().scan_rows();
  }

  void read_bands(const std::vector<int>& bands, Block& block) override {
    for (const int band : bands)
      std::fill_n(block.bands[band].resize<float>(block.rect.area()), block.rect.area(), NAN);
    // Tiles lie in fixed places, so that a pixel does not depend on the block in which it is read.
    const int side = kCells * cell_, left = block.rect.x / side * side, top = block.rect.y / side * side;
    const Rect covered{left, top, round_up(block.rect.right() - left, side),
                       round_up(block.rect.bottom() - top, side)};
    const std::vector<Rect> tiles = covered.tiles(side, side);
    const std::vector<Point> corners = corners_in_degrees(tiles);
    parallel_for(tiles.size(), [&](size_t i) {
      TilePlaces places = locate(tiles[i], &corners[i * (kCells + 1) * (kCells + 1)]);
      if (places.window.area() == 0) return;
      for (const int band : bands) warp(places, band, block);
    });
  }

  // The projection is only evaluated at the corners of cells of a few kilometres.
  std::vector<Point> corners_in_degrees(const std::vector<Rect>& tiles) const {
    const auto [west, width, xy, north, yx, height] = map_.transform;
    std::vector<Point> corners;
    for (const Rect& tile : tiles) {
      for (int y = tile.y; y <= tile.bottom(); y += cell_) {
        for (int x = tile.x; x <= tile.right(); x += cell_)
          corners.push_back({west + (x + 0.5) * width, north + (y + 0.5) * height});
      }
    }
    to_degrees_.apply(corners);
    return corners;
  }

  TilePlaces locate(const Rect& tile, const Point* degrees) const {
    std::array<Direction, size_t{kCells + 1} * (kCells + 1)> corners{};
    std::transform(degrees, degrees + corners.size(), corners.begin(), Direction::of);
    Locator::Walker walker(locator_);
    const auto pixel_at = [&](int x, int y) {
      const int col = lesser(x / cell_, kCells - 1), row = lesser(y / cell_, kCells - 1);
      const Direction *above = &corners[size_t(row) * (kCells + 1) + col], *below = above + kCells + 1;
      const float across = float(x - col * cell_) / float(cell_),
                  down = float(y - row * cell_) / float(cell_);
      return walker.pixel_at(
          between(between(above[0], below[0], down), between(above[1], below[1], down), across));
    };

    // Knots are a kilometre apart at most, as the geolocation's own nodes are.
    const int step = greater(cell_ / 4, 1), side = tile.cols / step + 1;
    std::vector<Point> knots(size_t(side) * side);
    for (int y = 0; y < side; ++y) {
      for (int i = 0; i < side; ++i) {
        const int x = y % 2 ? side - 1 - i : i;  // to and fro, so the walker never has far to go
        knots[y * side + x] = pixel_at(x * step, y * step);
      }
    }
    if (std::ranges::all_of(knots, [this](Point knot) { return scan_of(knot) < 0; })) return {};

    TilePlaces places{tile, {}, std::vector<Point>(tile.area())};
    Point low{INFINITY, INFINITY}, high = -low;
    for (const Rect& square : Rect{0, 0, tile.cols, tile.rows}.tiles(step, step)) {
      const Point *above = &knots[square.y / step * side + square.x / step], *below = above + side;
      const int scan = scan_of(above[0]);
      const bool in_one_scan =
          scan >= 0 && scan_of(above[1]) == scan && scan_of(below[0]) == scan && scan_of(below[1]) == scan;
      for (int y = 0; y < step; ++y) {
        const float down = float(y) / float(step);
        const Point left = between(above[0], below[0], down), right = between(above[1], below[1], down);
        for (int x = 0; x < step; ++x) {
          const Point pixel = places.pixels[size_t(square.y + y) * tile.cols + square.x + x] =
              in_one_scan ? between(left, right, float(x) / float(step))
                          : pixel_at(square.x + x, square.y + y);
          if (std::isnan(pixel.x)) continue;
          low = {lesser(low.x, pixel.x), lesser(low.y, pixel.y)};
          high = {greater(high.x, pixel.x), greater(high.y, pixel.y)};
        }
      }
    }
    if (low.x > high.x) return {};
    const Rect seen{int(low.x), int(low.y), int(high.x) - int(low.x) + 1, int(high.y) - int(low.y) + 1};
    places.window = seen.padded({1, 1}).cropped(granule_->bounds);
    return places;
  }

  void warp(TilePlaces& places, int band, Block& block) const {
    const Rect part = places.tile.cropped(block.rect), window = places.window;
    std::vector<float> swath(window.area() + WARP_EXTRA_ELTS), map(part.area(), NAN);
    granule_->fill(band, window, swath.data());
    auto *from = reinterpret_cast<GByte*>(swath.data()), *to = reinterpret_cast<GByte*>(map.data());
    // A filter wider than a pixel would reach into the next scan.
    CPLStringList options;
    options.SetNameValue("XSCALE", "1").SetNameValue("YSCALE", "1");
    GDALWarpKernel kernel;
    kernel.papszWarpOptions = options.List(), kernel.eResample = resampling_;
    kernel.eWorkingDataType = GDT_Float32, kernel.nBands = 1;
    kernel.papabySrcImage = &from, kernel.nSrcXOff = window.x, kernel.nSrcYOff = window.y;
    kernel.nSrcXSize = window.cols, kernel.nSrcYSize = window.rows;
    kernel.papabyDstImage = &to, kernel.nDstXOff = part.x, kernel.nDstYOff = part.y;
    kernel.nDstXSize = part.cols, kernel.nDstYSize = part.rows;
    kernel.pfnTransformer = TilePlaces::transform, kernel.pTransformerArg = &places;
    const GdalErrors errors;
    errors.require(kernel.PerformWarp() == CE_None, "Cannot grid ", name);
    float* out = std::get<std::vector<float>>(block.bands.at(band).stored).data();
    for (int y = part.y; y < part.bottom(); ++y)
      std::copy_n(&map[part.index(part.x, y)], part.cols, out + block.rect.index(part.x, y));
  }

  std::shared_ptr<Granule> granule_;
  Locator locator_;
  MapGrid map_;
  Reprojection to_degrees_;
  int cell_;  // in pixels
  GDALResampleAlg resampling_;
};

}  // namespace

std::shared_ptr<Source> gridded(std::shared_ptr<Granule> granule, const GridOptions& options) {
  require_between("-resolution", options.resolution, MapGrid::kFinest, MapGrid::kCoarsest);
  const std::optional<Geolocation>& swath = granule->geolocation();
  if (!swath || swath->scans.empty())
    fail(granule->name, " has no Latitude and Longitude to grid it by: give its MOD03 file with -geo");
  return std::make_shared<GriddedGranule>(std::move(granule), *swath, options);
}

}  // namespace nephos::modis
