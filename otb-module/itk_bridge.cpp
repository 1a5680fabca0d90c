#include "otb-module/itk_bridge.h"

#include <otbGeometryMetadata.h>

#include "core/text.h"

namespace nephos {
namespace {

using Region = itk::ImageRegion<2>;

Georeference georeference_of(const otb::VectorImage<double>& image) {
  const otb::ImageMetadata& metadata = image.GetImageMetadata();
  const auto start = image.GetLargestPossibleRegion().GetIndex();
  Georeference found;
  found.crs = image.GetProjectionRef();
  if (found.crs.empty() && metadata.Has(otb::MDGeom::GCP)) {
    found.crs = metadata.GetGCPParam().GCPProjection;
    for (const otb::GCP& point : metadata.GetGCPParam().GCPs) {
      found.control_points.push_back(
          {point.m_GCPCol, point.m_GCPRow, point.m_GCPX, point.m_GCPY, point.m_GCPZ});
    }
    return found;
  }
  // OTB's origin is the centre of pixel 0.
  const auto origin = image.GetOrigin();
  const auto spacing = image.GetSignedSpacing();
  const std::array<double, 6> transform{
      origin[0] + (double(start[0]) - 0.5) * spacing[0], spacing[0], 0,
      origin[1] + (double(start[1]) - 0.5) * spacing[1], 0,          spacing[1]};
  if (transform != std::array<double, 6>{0, 1, 0, 0, 0, 1}) found.transform = transform;
  return found;
}

void place(otb::VectorImage<float>& image, const Georeference& georeference, otb::ImageMetadata& metadata) {
  const auto [x, xx, xy, y, yx, yy] =
      georeference.transform.value_or(std::array<double, 6>{0, 1, 0, 0, 0, 1});
  image.SetOrigin(std::array{x + (xx + xy) / 2, y + (yx + yy) / 2}.data());
  image.SetSignedSpacing(std::array{xx, yy}.data());
  if (georeference.control_points.empty()) {
    if (!georeference.crs.empty()) metadata.Add(otb::MDGeom::ProjectionWKT, georeference.crs);
    return;
  }
  otb::Projection::GCPParam points;
  points.GCPProjection = georeference.crs;
  for (const auto& point : georeference.control_points) {
    points.GCPs.emplace_back(text(points.GCPs.size() + 1), "", point.col, point.row, point.x, point.y,
                             point.z);
  }
  metadata.Add(otb::MDGeom::GCP, points);
}

class PipelineSource : public Source {
 public:
  explicit PipelineSource(otb::VectorImage<double>* image)
      : image_(image), producer_(image->GetSource().GetPointer()) {
    image->UpdateOutputInformation();
    const auto size = image->GetLargestPossibleRegion().GetSize();
    name = "the image in memory";
    bounds = {0, 0, int(size[0]), int(size[1])};
    bands.resize(image->GetNumberOfComponentsPerPixel());
    const auto& described = image->GetImageMetadata().Bands;
    for (size_t i = 0; i < lesser(bands.size(), described.size()); ++i) {
      if (described[i].Has(otb::MDStr::BandName)) bands[i].name = described[i][otb::MDStr::BandName];
    }
    georeference = georeference_of(*image);
  }

 private:
  // The pipeline's own copy of every band counts too.
  size_t bytes_of(const std::vector<int>& numbers) const override {
    return (numbers.size() + image_->GetNumberOfComponentsPerPixel()) * sizeof(double);
  }

  void read_bands(const std::vector<int>& numbers, Block& block) override {
    const Rect rect = block.rect;
    const ptrdiff_t band_count = image_->GetNumberOfComponentsPerPixel();
    const auto start = image_->GetLargestPossibleRegion().GetIndex();
    const Region region({start[0] + rect.x, start[1] + rect.y}, {size_t(rect.cols), size_t(rect.rows)});
    image_->SetRequestedRegion(region);
    image_->PropagateRequestedRegion();
    image_->UpdateOutputData();

    const auto& described = image_->GetImageMetadata().Bands;
    for (const int number : numbers) {
      Band& band = block.bands[number];
      auto& values = band.stored.emplace<std::vector<double>>(rect.area());
      for (int y = 0; y < rect.rows; ++y) {
        const auto first = image_->ComputeOffset({region.GetIndex(0), region.GetIndex(1) + y});
        const double* row = image_->GetBufferPointer() + first * band_count + (number - 1);
        for (ptrdiff_t x = 0; x < rect.cols; ++x) values[size_t(y) * rect.cols + x] = row[x * band_count];
      }
      band.mask.clear();
      if (size_t(number) <= described.size() && described[number - 1].Has(otb::MDNum::NoData)) {
        band.calibration.file_nodata = described[number - 1][otb::MDNum::NoData];
      }
    }
  }

  otb::VectorImage<double>::Pointer image_;
  itk::ProcessObject::Pointer producer_;  // an image does not keep its source alive
};

template <class T>
void interleave(std::span<T> values, size_t bands, float* out) {
  const size_t pixels = values.size() / bands;
  for (size_t pixel = 0; pixel < pixels; ++pixel) {
    for (size_t band = 0; band < bands; ++band) *out++ = values[band * pixels + pixel];
  }
}

}  // namespace

std::shared_ptr<Source> pipeline_source(otb::VectorImage<double>* image) {
  return std::make_shared<PipelineSource>(image);
}

OperationFilter::Pointer OperationFilter::New(std::shared_ptr<const Operation> operation,
                                              std::shared_ptr<Source> source, size_t layer) {
  Pointer filter = new OperationFilter;
  filter->UnRegister();  // an ITK object starts with one reference
  filter->operation_ = std::move(operation);
  filter->source_ = std::move(source);
  filter->layer_ = layer;
  return filter;
}

void OperationFilter::GenerateOutputInformation() {
  const Layer& layer = operation_->layers[layer_];
  const Grid grid = operation_->grid(source_->bounds);
  OutputImageType& image = *GetOutput();
  image.SetLargestPossibleRegion(Region({0, 0}, {size_t(grid.cols), size_t(grid.rows)}));
  image.SetNumberOfComponentsPerPixel(layer.band_names.size());

  otb::ImageMetadata metadata;
  place(image, source_->georeference.sampled(grid), metadata);
  for (const auto& [key, value] : layer.metadata) metadata.Add(key, value);
  for (const std::string& name : layer.band_names) {
    otb::ImageMetadataBase& band = metadata.Bands.emplace_back();
    band.Add(otb::MDStr::BandName, name);
    band.Add(otb::MDNum::NoData, layer.nodata);
  }
  image.SetImageMetadata(metadata);
}

void OperationFilter::GenerateData() {
  AllocateOutputs();
  const Layer& layer = operation_->layers[layer_];
  const Region region = GetOutput()->GetRequestedRegion();
  const Rect cells{int(region.GetIndex(0)), int(region.GetIndex(1)), int(region.GetSize(0)),
                   int(region.GetSize(1))};
  const size_t bands = layer.band_names.size();
  // OTB sized the region for the output alone, so the work on it must stay small.
  constexpr size_t kStripBytes = size_t{32} << 20;
  const size_t pixel_bytes = source_->bytes_per_pixel(operation_->bands) + 4 * operation_->bands.size();
  const size_t row_bytes =
      cells.cols * (layer.bytes_per_pixel() + pixel_bytes * operation_->step * operation_->step);
  LayerBuffer buffer;
  for (const Rect& strip : cells.tiles(cells.cols, int(greater<size_t>(kStripBytes / row_bytes, 1)))) {
    const Grid grid = operation_->grid(source_->bounds).part(strip);
    source_->read(grid.extent().padded(operation_->reach), operation_->bands, block_);
    std::vector<LayerPixels> layers(operation_->layers.size());
    const LayerPixels& pixels = layers[layer_] = buffer.reserve(layer, strip.area());
    operation_->engines.front()(block_, grid, layers);
    float* out = GetOutput()->GetBufferPointer() + cells.index(strip.x, strip.y) * bands;
    layer.is_class_map() ? interleave(pixels.codes, bands, out) : interleave(pixels.values, bands, out);
  }
}

}  // namespace nephos
