#include "geo/modis/map_grid.h"

#include <cmath>

#include <ogr_core.h>

#include "core/hull/longitudes.h"
#include "core/text.h"
#include "geo/place/crs.h"

namespace nephos::modis {
namespace {

std::string centred_on(const Geolocation& swath) {
  const Point centre = swath.degrees(swath.scans[swath.scans.size() / 2], 0, swath.cols / 2);
  return text("+proj=laea +datum=WGS84 +lon_0=", std::round(centre.x), " +lat_0=", std::round(centre.y));
}

// The corners of the pixels along each scan's first and last row, in degrees.
std::vector<Point> outline(const Geolocation& swath) {
  constexpr int kPieces = 64;
  const float half = 0.5F / float(swath.sampling.node_pixels);  // of a pixel, in nodes
  std::vector<Point> places;
  for (const int scan : swath.scans) {
    for (const auto& [row, inner] : {std::pair(0, 1), {kScanNodes - 1, kScanNodes - 2}}) {
      const auto edge = [&, row = row, inner = inner](int col) {
        return swath.direction(scan, row, col) * 1.5F - swath.direction(scan, inner, col) * 0.5F;
      };
      places.push_back((edge(0) * (1 + half) - edge(1) * half).degrees());
      for (int i = 1; i < kPieces; ++i) places.push_back(edge(i * (swath.cols - 1) / kPieces).degrees());
      places.push_back((edge(swath.cols - 1) * (2 - half) - edge(swath.cols - 2) * (1 - half)).degrees());
    }
  }
  return places;
}

}  // namespace

MapGrid::MapGrid(const Geolocation& swath, const Locator& locator, const std::string& chosen,
                 double resolution)
    : crs(crs_named(lower_case(chosen) == "auto" ? centred_on(swath) : chosen)) {
  const Surface surface = surface_of(crs);
  std::vector<Point> places = outline(swath);
  for (const double pole : {-90, 90}) {
    if (std::isnan(Locator::Walker(locator).pixel_at(Direction::of({0, pole})).x)) continue;
    for (const double longitude : {-180, -90, 0, 90, 180}) places.push_back({longitude, pole});
  }
  Reprojection(crs_named("EPSG:4326"), crs).apply(places);
  std::erase_if(places, [](Point place) { return std::isnan(place.x); });
  if (places.empty())
    fail("The granule lies outside the area where -crs ", chosen, " is defined: try -crs auto");
  bridge_seam(places, surface);
  OGREnvelope box;
  for (const Point place : places) box.Merge(place.x, place.y);

  // In degrees too, pixels are square on the ground at the map's middle. Edges fall on multiples of a pixel,
  // so that maps in one projection line up.
  const Point metres = surface.stretch((box.MinY + box.MaxY) / 2),
              pixel{resolution / metres.x, resolution / metres.y};
  const double left = std::floor(box.MinX / pixel.x), top = std::ceil(box.MaxY / pixel.y);
  const double cols = std::ceil(box.MaxX / pixel.x) - left, rows = top - std::floor(box.MinY / pixel.y);
  if (!(cols >= 1 && rows >= 1 && cols * rows <= kMaxPixels)) {
    fail("In -crs ", chosen, " the granule would span ", cols, "x", rows, " pixels, and the limit is ",
         int64_t(kMaxPixels), ": try -crs auto, or a larger -resolution");
  }
  bounds = {0, 0, int(cols), int(rows)};
  transform = {left * pixel.x, pixel.x, 0, top * pixel.y, 0, -pixel.y};
}

}  // namespace nephos::modis
