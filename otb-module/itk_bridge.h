// Joins Nephos to an ITK pipeline at either end, for applications that are chained in memory.
#pragma once

#include <memory>

#include <itkImageSource.h>
#include <otbVectorImage.h>

#include "geo/scene/source.h"
#include "pipeline/raster/operation.h"

namespace nephos {

// Asks the pipeline only for the regions that are read.
std::shared_ptr<Source> pipeline_source(otb::VectorImage<double>* image);

// A streaming filter whose output is one layer of an operation.
class OperationFilter : public itk::ImageSource<otb::VectorImage<float>> {
 public:
  using Self = OperationFilter;
  using Pointer = itk::SmartPointer<Self>;
  itkTypeMacro(OperationFilter, itk::ImageSource);

  static Pointer New(std::shared_ptr<const Operation> operation, std::shared_ptr<Source> source,
                     size_t layer);

 protected:
  void GenerateOutputInformation() override;
  void GenerateData() override;

 private:
  std::shared_ptr<const Operation> operation_;
  std::shared_ptr<Source> source_;
  size_t layer_ = 0;
  Block block_;
};

}  // namespace nephos
