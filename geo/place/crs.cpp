#include "geo/place/crs.h"

#include <array>

#include <ogr_spatialref.h>

#include "geo/gdal_support.h"

namespace nephos {

std::string wkt(const OGRSpatialReference* crs) {
  if (!crs) return "";
  char* exported = nullptr;
  const std::array<const char*, 2> options{"FORMAT=WKT2", nullptr};
  crs->exportToWkt(&exported, options.data());
  std::string result = exported ? exported : "";
  CPLFree(exported);
  return result;
}

std::string crs_named(const std::string& definition) {
  const GdalErrors quiet;
  const std::array<const char*, 2> options{"ALLOW_NETWORK_ACCESS=NO", nullptr};
  OGRSpatialReference crs;
  if (crs.SetFromUserInput(definition.c_str(), options.data()) != OGRERR_NONE ||
      !(crs.IsGeographic() || crs.IsProjected()))
    fail("'", definition, "' is no known map coordinate system: write one like EPSG:32631, or a PROJ string");
  return wkt(&crs);
}

std::string unprojected(const std::string& crs) {
  const GdalErrors quiet;
  const OGRSpatialReference reference(crs.c_str());
  return reference.IsProjected() ? wkt(std::unique_ptr<OGRSpatialReference>(reference.CloneGeogCS()).get())
                                 : crs;
}

bool same_crs(const std::string& a, const std::string& b) {
  if (a.empty() || b.empty() || a == b) return true;
  const OGRSpatialReference first(a.c_str()), second(b.c_str());
  return first.IsSame(&second);
}

Surface surface_of(const std::string& crs) {
  if (crs.empty()) return {};
  const OGRSpatialReference reference(crs.c_str());
  if (!reference.IsGeographic()) return {reference.GetLinearUnits()};
  return {reference.GetAngularUnits(), reference.GetSemiMajor(), reference.GetSquaredEccentricity()};
}

Reprojection::Reprojection(const std::string& from, const std::string& to) {
  if (same_crs(from, to)) return;
  const GdalErrors errors;
  OGRSpatialReference source(from.c_str()), target(to.c_str());
  for (OGRSpatialReference* crs : {&source, &target}) crs->SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  transformation_.reset(OGRCreateCoordinateTransformation(&source, &target),
                        OGRCoordinateTransformation::DestroyCT);
  errors.require(transformation_ != nullptr, "Cannot go from ", source.GetName(), " to ", target.GetName());
}

void Reprojection::apply(std::span<Point> points) const {
  if (!transformation_) return;
  const GdalErrors quiet;
  std::vector<double> x, y;
  for (const Point point : points) x.push_back(point.x), y.push_back(point.y);
  std::vector<int> placed(points.size());
  transformation_->Transform(int(points.size()), x.data(), y.data(), nullptr, nullptr, placed.data());
  for (size_t i = 0; i < points.size(); ++i)
    points[i] = placed[i] && std::isfinite(x[i] + y[i]) ? Point{x[i], y[i]} : Point{NAN, NAN};
}

}  // namespace nephos
