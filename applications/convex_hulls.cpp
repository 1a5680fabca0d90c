#include <otbWrapperApplicationFactory.h>

#include "applications/application.h"
#include "core/text.h"
#include "pipeline/hulls/hulls.h"
#include "pipeline/mpi/team.h"

namespace otb::Wrapper {

class ConvexHulls : public nephos::Application {
 public:
  using Self = ConvexHulls;
  using Pointer = itk::SmartPointer<Self>;
  itkNewMacro(Self);
  itkTypeMacro(ConvexHulls, otb::Application);

 private:
  void DoInit() override {
    SetName("ConvexHulls");
    SetDescription(
        "Outlines the regions of a class raster, or the geometries of a layer, with exact convex hulls.");
    SetDocLongDescription(
        "Give -in or -vec. Each hull carries its class or group, a count, and areas and lengths in metres. A "
        "hull "
        "that is one point or one line goes to a layer of that type. A group across the date line gets its "
        "narrow "
        "hull, with longitudes beyond 180.");
    SetDocLimitations(
        "Hulls are planar, in the input's coordinates. A vector layer's vertices are held in memory.");
    SetDocAuthors("Nephos");
    SetDocSeeAlso("ClassifyPNN");
    AddDocTag(Tags::Vector);

    add(ParameterType_InputImage, "in", "Class raster", "Whole numbers; no-data belongs to no region.");
    add(ParameterType_InputFilename, "vec", "Vector layer",
        "Points, lines or polygons, or a CSV file of coordinates.");
    add(ParameterType_OutputFilename, "out", "Hulls", "A GeoPackage, or any other format that OGR writes.",
        kMandatory);
    add_choice("by", "One hull for each", "What is grouped.",
               {{"auto", "Region of a raster; value of -field, or all, of a layer"},
                {"region", "Connected region of a raster"},
                {"class", "Class of a raster, or value of -field"},
                {"feature", "Feature of a layer"},
                {"all", "All together"}});
    add(ParameterType_String, "field", "Field", "Groups a layer's features, or with -by feature is copied.");
    add(ParameterType_String, "layer", "Layer", "Only needed where the file has several.");
    add(ParameterType_Int, "neighbours", "Neighbours",
        "4 or 8: whether pixels that touch at a corner connect. Default: 8.");
    add(ParameterType_Int, "minsize", "Least size",
        "In pixels; smaller regions or classes are left out. Default: 1.");
    add(ParameterType_StringList, "classes", "Classes",
        "The codes or names of those to outline. Default: all.");
    add_validity_options();
    add_device();
    add_memory();

    SetDocExampleParameterValue("in", "classes.tif");
    SetDocExampleParameterValue("out", "hulls.gpkg");
  }

  void refuse(const std::vector<std::string>& keys, const std::string& grouping, const char* input) const {
    for (const std::string& key : keys) {
      if (HasValue(key)) nephos::fail("-", key, " does not apply to ", input);
    }
    if (GetParameterString("by") == grouping) nephos::fail("-by ", grouping, " does not apply to ", input);
  }

  void run() override {
    if (HasValue("in") == HasValue("vec"))
      nephos::fail("Give either -in, a class raster, or -vec, a vector layer");
    size_t count = 0;
    HasValue("in") ? void(count = from_raster()) : nephos::team::leader_alone([&] { count = from_layer(); });
    log().info(nephos::text(count, " hulls are in ", GetParameterString("out")));
  }

  size_t from_raster() {
    using nephos::RasterGrouping;
    refuse({"field", "layer"}, "feature", "a raster");
    if (device() == nephos::Device::kGpu)
      nephos::fail("-device gpu does not apply to a raster, whose regions stream through the CPU");
    const std::string by = GetParameterString("by");
    const int neighbours = integer("neighbours", 4, 8).value_or(8);
    if (neighbours != 4 && neighbours != 8) nephos::fail("-neighbours is 4 or 8, not ", neighbours);
    nephos::RasterHullOptions options{by == "class" ? RasterGrouping::kClass
                                      : by == "all" ? RasterGrouping::kAll
                                                    : RasterGrouping::kRegion,
                                      neighbours == 8,
                                      integer("minsize", 1, INT32_MAX).value_or(1),
                                      {}};
    const auto source = open_classes("in");
    if (source->georeference.ground_crs().empty()) log().warning(source->name + nephos::kWithoutCrs);
    for (const std::string& word : GetParameterStringList("classes"))
      options.classes.insert(source->class_code(word));
    size_t count = 0;
    watch("Outlining", [&](const auto& progress) {
      count = write_raster_hulls(*source, GetParameterString("out"), options, progress);
    });
    return count;
  }

  size_t from_layer() {
    using Grouping = nephos::VectorHullOptions::Grouping;
    refuse({"neighbours", "minsize", "classes", "mask", "nodata"}, "region", "a vector layer");
    const std::string by = GetParameterString("by"), field = GetParameterString("field");
    if (by == "class" && field.empty())
      nephos::fail("-by class needs -field, the field that holds the class");
    if (by == "all") refuse({"field"}, "", "-by all");
    const Grouping grouping = by == "feature" ? Grouping::kFeature
                              : field.empty() ? Grouping::kAll
                                              : Grouping::kValue;
    return nephos::write_vector_hulls(GetParameterString("vec"), GetParameterString("out"),
                                      {grouping, GetParameterString("layer"), field, device()}, log());
  }
};

}  // namespace otb::Wrapper

OTB_APPLICATION_EXPORT(otb::Wrapper::ConvexHulls)
