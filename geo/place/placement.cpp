#include "geo/place/placement.h"

#include <numbers>

#include <gdal_alg.h>

#include "core/hull/longitudes.h"
#include "geo/gdal_support.h"
#include "geo/place/map_scale.h"

namespace nephos {
namespace {

// A spline's cost grows with the cube of the points.
constexpr size_t kMaxSplinePoints = 1000;

CPLStringList transformer_options(const Georeference& georeference) {
  CPLStringList options;
  const auto& rpc = georeference.rpc;
  if (georeference.transform) {
    options.SetNameValue("METHOD", "GEOTRANSFORM");
  } else if (const size_t points = georeference.control_points.size(); points > 0) {
    // A swath bends too much for a polynomial.
    options.SetNameValue("METHOD", points >= 10 ? "GCP_TPS" : "GCP_POLYNOMIAL");
  } else if (const auto height = rpc.find(rpc.contains("HEIGHT_DEFAULT") ? "HEIGHT_DEFAULT" : "HEIGHT_OFF");
             height != rpc.end()) {
    options.SetNameValue("RPC_HEIGHT", height->second.c_str());  // as QGIS draws it
  }
  return options;
}

}  // namespace

Placement::Placement(const Georeference& georeference, const Rect& bounds, const std::string& name)
    : bounds_(bounds) {
  if (!georeference.known()) return;
  const GdalErrors errors;
  Georeference squared = georeference.interpolable();
  crs_ = squared.ground_crs(), surface_ = surface_of(crs_);
  std::vector<Georeference::ControlPoint>& points = squared.control_points;
  if (points.size() > kMaxSplinePoints) lattice_ = Lattice::of(points);
  if (!lattice_) {
    // Thinned by the golden ratio, since with a fixed stride the rest could lie on a few lines.
    double turns = 0;
    std::erase_if(points,
                  [&turns, share = double(kMaxSplinePoints) / double(points.size())](const auto& /*point*/) {
                    return std::fmod(turns += std::numbers::phi, 1) >= share;
                  });
    if (auto fit = squared.nearest_transform();
        !points.empty() && fit && GDALInvGeoTransform(fit->data(), square_up_.data()))
      slant_ = *fit;
    for (Georeference::ControlPoint& point : points) {
      const Point place = applied(square_up_, {point.x, point.y});
      point.x = place.x, point.y = place.y;
    }
    void* made = GDALCreateGenImgProjTransformer2(memory_dataset({0, 0, 1, 1}, squared).get(), nullptr,
                                                  transformer_options(squared).List());
    errors.require(made != nullptr, "Cannot relate coordinates to the pixels of ", name);
    transformer_.reset(made, GDALDestroyGenImgProjTransformer);
  }
  middle_ = to_ground({bounds.cols / 2.0, bounds.rows / 2.0}).x;
}

Point Placement::to_ground(Point pixel) const {
  return lattice_ ? lattice_->to_ground(pixel) : applied(slant_, transform(false, pixel));
}

Point Placement::to_pixel(Point place) const {
  return lattice_ ? lattice_->to_pixel(place, surface_) : transform(true, applied(square_up_, place));
}

Point Placement::nearest(Point place) const { return {longitude_near(place.x, middle_, surface_), place.y}; }

Point Placement::transform(bool inverse, Point point) const {
  double z = 0;
  int placed = 1;
  if (transformer_) GDALGenImgProjTransform(transformer_.get(), inverse, 1, &point.x, &point.y, &z, &placed);
  return placed && std::isfinite(point.x + point.y) ? point : Point{NAN, NAN};
}

OGREnvelope Placement::footprint(const std::string& crs) const {
  constexpr int kCells = 16;
  Lattice grid{std::vector<double>(kCells + 1), std::vector<double>(kCells + 1), {}};
  for (const Rect& node : Rect{0, 0, kCells + 1, kCells + 1}.tiles(1, 1))
    grid.nodes.push_back(
        to_ground({double(bounds_.cols) * node.x / kCells, double(bounds_.rows) * node.y / kCells}));
  Reprojection(crs_, crs).apply(grid.nodes);
  const Surface surface = crs.empty() || crs_.empty() ? surface_ : surface_of(crs);
  grid.unwrap(surface);
  OGREnvelope box;
  bool whole = true;
  for (const Point node : grid.nodes) std::isnan(node.x) ? void(whole = false) : box.Merge(node.x, node.y);
  // A map that spans half the longitudes may hold a pole, between the nodes.
  if (!whole || (surface.geographic() && !surface_.geographic() && box.MaxX - box.MinX > surface.turn() / 2))
    box.Merge(-HUGE_VAL, -HUGE_VAL), box.Merge(HUGE_VAL, HUGE_VAL);
  return box;
}

bool Placement::meets(const Placement& other) const {
  const OGREnvelope own = footprint(crs_);
  OGREnvelope theirs = other.footprint(crs_);
  const double middle = (theirs.MinX + theirs.MaxX) / 2,
               shift = std::isfinite(middle)
                           ? longitude_near(middle, (own.MinX + own.MaxX) / 2, surface_) - middle
                           : 0;
  theirs.MinX += shift, theirs.MaxX += shift;
  return own.MinX < theirs.MaxX && theirs.MinX < own.MaxX && own.MinY < theirs.MaxY && theirs.MinY < own.MaxY;
}

Point PixelTransfer::operator()(Point pixel) const {
  Point place = from_.to_ground(pixel);
  reprojection_.apply({&place, 1});
  return to_.to_pixel(to_.nearest(place));
}

std::optional<double> pixel_size(const Source& image, bool nominal) {
  const auto transform = image.georeference.nearest_transform();
  if (!transform || image.georeference.crs.empty()) return std::nullopt;
  const std::string crs = image.georeference.ground_crs();
  nominal |= lower_case(crs).find("geostationary") != std::string::npos;
  const Surface surface = ground_surface(crs, nominal ? nullptr : MapScale::of(crs));
  const Point middle = applied(*transform, {image.bounds.cols / 2.0, image.bounds.rows / 2.0});
  const Point metres = surface.scale(middle).of({(*transform)[2], (*transform)[5]});
  const double size = std::hypot(metres.x, metres.y);
  return std::isnormal(size) ? std::optional(size) : std::nullopt;
}

}  // namespace nephos
