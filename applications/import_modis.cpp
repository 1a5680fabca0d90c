#include <otbWrapperApplicationFactory.h>

#include "applications/application.h"
#include "core/text.h"
#include "geo/modis/gridded.h"
#include "pipeline/mpi/team.h"

namespace otb::Wrapper {

class ImportMODIS : public nephos::Application {
 public:
  using Self = ImportMODIS;
  using Pointer = itk::SmartPointer<Self>;
  itkNewMacro(Self);
  itkTypeMacro(ImportMODIS, otb::Application);

 private:
  void DoInit() override {
    SetName("ImportMODIS");
    SetDescription("Turns a MODIS level 1B granule into reflectance and radiance, as a swath or on a map.");
    SetDocLongDescription(
        "Calibrates all bands of a granule of 250 m, 500 m or 1 km. Flags become no-data, except that "
        "saturated "
        "cloud takes the brightest value. Without -crs the swath keeps its rows and columns, with control "
        "points. With -crs it is laid on a map, without the overlap of its scans (the bow-tie).");
    SetDocLimitations("Tested on granules written to NASA's specification, not on real ones.");
    SetDocAuthors("Nephos");
    SetDocSeeAlso("TrainPNN, ClassifyPNN, TextureFeatures");
    AddDocTag(Tags::Calibration);

    add(ParameterType_InputFilename, "in", "Granule", "A MOD02QKM, MOD02HKM or MOD021KM file, or Aqua's.",
        kMandatory);
    add(ParameterType_OutputImage, "out", "Reflectance",
        "Reflectance from 0 to about 1, and the radiance of the thermal bands; NaN is no-data.", kMandatory);
    add(ParameterType_InputFilename, "geo", "Geolocation file",
        "The granule's MOD03 or MYD03 file. With it, reflectance is corrected for the height of the sun.");
    add(ParameterType_String, "crs", "Map CRS",
        "Such as EPSG:3413, or auto for an equal-area map centred on the granule. Default: the swath as it "
        "is.");
    add(ParameterType_Double, "resolution", "Pixel size (m)",
        "With -crs, from 50 to 25000. Default: the granule's own.");
    add_choice("interpolator", "Resampling", "With -crs: how a pixel of the map gets its value.",
               {{"nearest", "The nearest measurement"}, {"bilinear", "Bilinear, which smooths the texture"}});
    add_memory();

    SetDocExampleParameterValue("in", "MOD02QKM.hdf");
    SetDocExampleParameterValue("crs", "auto");
    SetDocExampleParameterValue("out", "reflectance.tif");
  }

  std::shared_ptr<nephos::Source> reflectance() {
    const bool bilinear = GetParameterString("interpolator") == "bilinear";
    if (!HasValue("crs") && (HasValue("resolution") || bilinear))
      nephos::fail("-resolution and -interpolator apply to a map: give its -crs, or -crs auto");
    auto granule = std::make_shared<nephos::modis::Granule>(GetParameterString("in"));
    if (HasValue("geo")) granule->correct_for_sun(GetParameterString("geo"));
    if (!HasValue("crs")) return granule;
    return gridded(granule, {GetParameterString("crs"),
                             number("resolution").value_or(granule->sampling().metres()), bilinear});
  }

  void run() override {
    nephos::team::leader_alone([&] {
      const auto source = reflectance();
      deliver(nephos::copy_operation(*source), source, {"out"});
    });
  }
};

}  // namespace otb::Wrapper

OTB_APPLICATION_EXPORT(otb::Wrapper::ImportMODIS)
