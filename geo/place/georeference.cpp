#include "geo/place/georeference.h"

#include <cmath>

#include "geo/gdal_support.h"
#include "geo/place/crs.h"

namespace nephos {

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
  return by_rpcs ? crs_named("EPSG:4326") : crs;
}

Georeference Georeference::unbroken() const {
  std::vector<Point> places;
  for (const ControlPoint& point : control_points) places.push_back({point.x, point.y});
  bridge_date_line(places, surface_of(crs));
  Georeference bridged = *this;
  for (size_t i = 0; i < places.size(); ++i) bridged.control_points[i].x = places[i].x;
  return bridged;
}

std::optional<std::array<double, 6>> Georeference::nearest_transform() const {
  if (transform) return transform;
  std::vector<GDAL_GCP> points;
  const Georeference bridged = unbroken();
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
