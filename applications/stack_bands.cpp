#include <otbWrapperApplicationFactory.h>

#include "applications/application.h"
#include "core/text.h"
#include "geo/scene/open_source.h"
#include "pipeline/mpi/team.h"

namespace otb::Wrapper {

class StackBands : public nephos::Application {
 public:
  using Self = StackBands;
  using Pointer = itk::SmartPointer<Self>;
  itkNewMacro(Self);
  itkTypeMacro(StackBands, otb::Application);

 private:
  void DoInit() override {
    SetName("StackBands");
    SetDescription("Puts bands of several images on one grid, as a VRT that copies no pixel.");
    SetDocLongDescription(
        "The stack has the grid of the first image and all the bands in the order given, with their names, "
        "scales and no-data. "
        "Images on other grids or in other coordinate systems are resampled as they are read.");
    SetDocLimitations("The VRT refers to its inputs, which must stay where they are.");
    SetDocAuthors("Nephos");
    SetDocSeeAlso("TrainPNN, ClassifyPNN");
    AddDocTag(Tags::Manip);

    add(ParameterType_InputImageList, "il", "Input images",
        "Files or products, such as bands, a DEM and an index.", kMandatory);
    add(ParameterType_OutputFilename, "out", "Stack", "A .vrt file.", kMandatory);
    add(ParameterType_StringList, "names", "Band names",
        "One for each band. Default: the bands' own names, or those of their files.");
    add_choice("interpolator", "Resampling", "For images on other grids.",
               {{"auto", "Nearest for classes and for pixels that divide evenly, else bilinear"},
                {"nearest", "Nearest"},
                {"bilinear", "Bilinear"},
                {"average", "Average"}});
    add_memory();

    SetDocExampleParameterValue("il", "b2.tif b3.tif dem.tif");
    SetDocExampleParameterValue("out", "scene.vrt");
  }

  void run() override {
    const std::vector<std::string> images = GetParameterStringList("il");
    if (std::ranges::count(images, "") > 0)
      nephos::fail("A stack refers to files, and cannot take an image in memory");
    nephos::team::leader_alone([&] {
      std::string names;
      for (const std::string& name :
           nephos::write_stack(images, GetParameterString("out"),
                               {GetParameterStringList("names"), GetParameterString("interpolator")}))
        names += nephos::text(names.empty() ? "" : ", ", name);
      log().info("Bands: " + names);
    });
  }
};

}  // namespace otb::Wrapper

OTB_APPLICATION_EXPORT(otb::Wrapper::StackBands)
