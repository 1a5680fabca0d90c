#include "geo/place/georeference.h"

#include <cmath>

#include "core/hull/longitudes.h"
#include "geo/gdal_support.h"
#include "geo/place/geolocation_arrays.h"
#include "geo/place/lattice.h"

namespace nephos {

namespace {

std::vector<Point> places_of(const Georeference& georeference) {
  std::vector<Point> places;
  for (const Georeference::ControlPoint& point : georeference.control_points)
    places.push_back({point.x, point.y});
  return places;
}

Georeference with_places(Georeference georeference, const std::vector<Point>& places) {
  for (size_t i = 0; i < places.size(); ++i)
    georeference.control_points[i].x = places[i].x, georeference.control_points[i].y = places[i].y;
  return georeference;
}

}  // namespace

std::shared_ptr<GDALDataset> memory_dataset(const Rect& size, const Georeference& georeference,
                                            float* pixels) {
  const GdalErrors errors;
  GDALDatasetUniquePtr dataset(GetGDALDriverManager()->GetDriverByName("MEM")->Create(
      "", size.cols, size.rows, 0, GDT_Float32, nullptr));
  errors.require(dataset != nullptr, "Cannot make an image in memory");
  georeference.apply_to(*dataset);
  if (pixels)
    dataset->AddBand(
        GDT_Float32,
        CPLStringList().SetNameValue("DATAPOINTER", text(static_cast<void*>(pixels)).c_str()).List());
  return dataset;
}

Georeference Georeference::of(GDALDataset& dataset) {
  Georeference found;
  if (std::array<double, 6> transform{}; dataset.GetGeoTransform(transform.data()) == CE_None) {
    found.transform = transform;
  }
  // Some drivers give the identity for an image that lies nowhere.
  if (!found.transform || found.transform == std::array<double, 6>{0, 1, 0, 0, 0, 1}) {
    if (Georeference by_arrays = from_geolocation_arrays(dataset); by_arrays.known()) return by_arrays;
    if (dataset.GetGCPCount() > 0 || dataset.GetMetadata("RPC")) found.transform.reset();
  }
  for (int i = 0; !found.transform && i < dataset.GetGCPCount(); ++i) {
    const GDAL_GCP& point = dataset.GetGCPs()[i];
    found.control_points.push_back(
        {point.dfGCPPixel, point.dfGCPLine, point.dfGCPX, point.dfGCPY, point.dfGCPZ});
  }
  found.crs = wkt(found.control_points.empty() ? dataset.GetSpatialRef() : dataset.GetGCPSpatialRef());
  for (CSLConstList item = dataset.GetMetadata("RPC"); item && *item; ++item) {
    const auto parts = split(*item, '=');
    found.rpc.emplace(parts.front(), parts.back());
  }
  return found;
}

void Georeference::apply_to(GDALDataset& dataset) const {
  if (auto copy = transform) dataset.SetGeoTransform(copy->data());
  if (control_points.empty()) {
    if (!crs.empty()) dataset.SetProjection(crs.c_str());
  } else {
    std::string unnamed;
    std::vector<GDAL_GCP> points;
    for (const auto& [col, row, x, y, z] : control_points) {
      points.push_back({unnamed.data(), unnamed.data(), col, row, x, y, z});
    }
    dataset.SetGCPs(int(points.size()), points.data(), crs.c_str());
  }
  CPLStringList items;
  for (const auto& [key, value] : rpc) items.SetNameValue(key.c_str(), value.c_str());
  if (!rpc.empty()) dataset.SetMetadata(items.List(), "RPC");
}

std::string Georeference::ground_crs() const {
  const bool by_rpcs = known() && !transform && control_points.empty();
  return by_rpcs ? crs_named("EPSG:4326") : is_polar() ? interpolable().crs : crs;
}

Georeference Georeference::unbroken() const {
  if (control_points.empty()) return *this;
  if (std::optional<Lattice> grid = Lattice::of(control_points);
      grid && grid->cols.size() > 2 && grid->rows.size() > 2) {
    grid->unwrap(surface_of(crs));
    return with_places(*this, grid->nodes);
  }
  std::vector<Point> places = places_of(*this);
  bridge_seam(places, surface_of(crs));
  return with_places(*this, places);
}

bool Georeference::is_polar() const {
  if (control_points.empty() || !surface_of(crs).geographic()) return false;
  const auto [south, north] = std::ranges::minmax(places_of(*this), {}, &Point::y);
  return (north.y > 75 && south.y > 0) || (south.y < -75 && north.y < 0);
}

Georeference Georeference::in_polar_crs() const {
  std::vector<Point> places = places_of(*this);
  Georeference polar = *this;
  polar.crs = crs_named(places.front().y > 0 ? "EPSG:3995" : "EPSG:3031");
  Reprojection(crs, polar.crs).apply(places);
  return with_places(polar, places);
}

Georeference Georeference::interpolable() const {
  Georeference bridged = unbroken();
  if (!is_polar()) return bridged;
  const auto [west, east] = std::ranges::minmax(places_of(bridged), {}, &Point::x);
  return east.x - west.x > 60 ? in_polar_crs() : bridged;
}

std::optional<std::array<double, 6>> Georeference::nearest_transform() const {
  if (transform) return transform;
  std::vector<GDAL_GCP> points;
  const Georeference bridged = interpolable();
  for (const auto& [col, row, x, y, z] : bridged.control_points)
    points.push_back({nullptr, nullptr, col, row, x, y, z});
  std::array<double, 6> fit{};
  return GDALGCPsToGeoTransform(int(points.size()), points.data(), fit.data(), TRUE) ? std::optional(fit)
                                                                                     : std::nullopt;
}

Georeference Georeference::sampled(const Grid& grid) const {
  if (grid.x == 0 && grid.y == 0 && grid.step == 1) return *this;
  // The new image's corner, in old pixels.
  const double step = grid.step, left = grid.x + 0.5 - step / 2, top = grid.y + 0.5 - step / 2;
  Georeference moved = *this;
  if (transform || !known()) {  // as in OTB, an image that lies nowhere keeps its pixel coordinates
    const auto [x, xx, xy, y, yx, yy] = transform.value_or(std::array<double, 6>{0, 1, 0, 0, 0, 1});
    moved.transform = {x + left * xx + top * xy, xx * step, xy * step,
                       y + left * yx + top * yy, yx * step, yy * step};
  }
  for (ControlPoint& point : moved.control_points) {
    point.col = (point.col - left) / step;
    point.row = (point.row - top) / step;
  }
  // RPCs count from the centre of the first pixel.
  for (auto& [key, value] : moved.rpc) {
    const double origin = key == "SAMP_OFF" ? grid.x : key == "LINE_OFF" ? grid.y : 0;
    if (key == "SAMP_OFF" || key == "LINE_OFF" || key == "SAMP_SCALE" || key == "LINE_SCALE") {
      value = exact_text((CPLAtof(value.c_str()) - origin) / step);
    }
  }
  return moved;
}

bool Georeference::agrees_with(const Georeference& other, const Rect& bounds) const {
  if (!known() || !other.known()) return true;
  if (!same_crs(crs, other.crs)) return false;
  if (!transform || !other.transform) return control_points == other.control_points && rpc == other.rpc;
  const auto &ours = *transform, &theirs = *other.transform;
  const double pixel = std::hypot(ours[1], ours[4]);
  for (const int axis : {0, 3}) {
    const auto gap = [&](int term) { return std::abs(ours[axis + term] - theirs[axis + term]); };
    if (gap(0) + gap(1) * bounds.cols + gap(2) * bounds.rows > pixel / 100) return false;
  }
  return true;
}

}  // namespace nephos
