// The PNN as an OTB MachineLearningModel. With this library on ITK_AUTOLOAD_PATH, the stock ImageClassifier
// and VectorClassifier run a Nephos model on a stack of its features.
#include <omp.h>

#include <fstream>

#include <itkObjectFactoryBase.h>
#include <itkVersion.h>
#include <otbMachineLearningModel.h>

#include "core/committee/voting.h"
#include "core/cpu_backend.h"
#include "core/text.h"
#include "pipeline/model_file.h"

namespace nephos {
namespace {

template <class Label>
class LearningModel : public otb::MachineLearningModel<float, Label> {
  using Base = otb::MachineLearningModel<float, Label>;
  using Sample = typename Base::InputSampleType;
  using Probabilities = typename Base::ProbaSampleType;

 public:
  LearningModel() {
    this->m_ConfidenceIndex = this->m_ProbaIndex = this->m_IsDoPredictBatchMultiThreaded = true;
  }

  void Train() override { fail("Nephos models are trained with TrainPNN"); }
  void Save(const std::string& /*path*/, const std::string& /*name*/) override { Train(); }
  bool CanWriteFile(const std::string& /*path*/) override { return false; }

  // A damaged model is claimed too, so that Load() can say what is wrong with it.
  bool CanReadFile(const std::string& path) override {
    std::string start(256, '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    return start.find("\"nephos-pnn\"") != std::string::npos;
  }

  void Load(const std::string& path, const std::string& /*name*/) override {
    model_ = read_model(path);
    if (model_.committee()) return;
    for (int d = 0; d < model_.dimensions(); ++d) model_.recipe.features[d] = Feature::pixel(d + 1);
    network_.emplace(model_);
  }

 private:
  void require_size(size_t size) const {
    if (int(size) != model_.dimensions()) {
      itkGenericExceptionMacro("The model takes " << model_.dimensions() << " features, not " << size
                                                  << ": TextureFeatures -model makes the stack");
    }
  }

  // OTB's probability maps are in thousandths.
  Probabilities thousandths(const float* first, size_t pitch) const {
    Probabilities scaled(model_.classes.size());
    for (unsigned c = 0; c < scaled.Size(); ++c)
      scaled[c] = std::isnan(first[c * pitch]) ? 0 : std::round(1000 * first[c * pitch]);
    return scaled;
  }

  typename Base::TargetSampleType DoPredict(const Sample& sample, double* confidence,
                                            Probabilities* probabilities) const override {
    require_size(sample.Size());
    uint16_t label = 0;
    float share = 0;
    std::vector<float> shares(model_.classes.size()), features(sample.Size());
    std::transform(sample.GetDataPointer(), sample.GetDataPointer() + sample.Size(), features.begin(),
                   pixel_feature);
    const Classification out{&label, &share, shares.data()};
    model_.committee() ? classify_coordinates(model_, features, out)
                       : network_->classify_exactly(
                             model_.pnn().projection.apply(features, model_.dimensions()), {out}, 0, 1);
    if (confidence) *confidence = share;
    if (probabilities) *probabilities = thousandths(shares.data(), 1);
    return typename Base::TargetSampleType(Label(label));
  }

  // For a single network, rows of features are folded into an image of `pixel` features.
  void classify_as_image(const std::vector<float>& rows, const Rect& rect, const Classification& out) const {
    Block block{rect, {}};
    const size_t width = model_.dimensions();
    for (size_t d = 0; d < width; ++d) {
      float* values = block.bands[int(d) + 1].resize<float>(rect.area());
      for (size_t i = 0; i < rect.area(); ++i) values[i] = rows[i * width + d];
    }
    cpu::make_classifier(model_)->classify(block, rect, out);
  }

  void DoPredictBatch(const typename Base::InputListSampleType* samples, const unsigned& first,
                      const unsigned& count, typename Base::TargetListSampleType* labels,
                      typename Base::ConfidenceListSampleType* confidences,
                      typename Base::ProbaListSampleType* probabilities) const override {
    if (count == 0) return;
    require_size(samples->GetMeasurementVector(first).Size());
    constexpr int kWidth = 512;
    const Rect rect{0, 0, kWidth, divide_up(int(count), kWidth)};
    const size_t area = rect.area(), width = model_.dimensions();
    std::vector<float> rows(area * width, NAN);
    for (unsigned i = 0; i < count; ++i) {
      const float* values = samples->GetMeasurementVector(first + i).GetDataPointer();
      std::transform(values, values + width, &rows[i * width], pixel_feature);
    }
    std::vector<uint16_t> codes(area);
    std::vector<float> share(area), shares(probabilities ? area * model_.classes.size() : 0);
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1);  // OTB calls this from each of its own threads
    const Classification out{codes.data(), confidences ? share.data() : nullptr,
                             probabilities ? shares.data() : nullptr};
    model_.committee() ? classify_coordinates(model_, rows, out) : classify_as_image(rows, rect, out);
    omp_set_num_threads(threads);
    for (unsigned i = 0; i < count; ++i) {
      labels->SetMeasurementVector(first + i, typename Base::TargetSampleType(Label(codes[i])));
      if (confidences)
        confidences->SetMeasurementVector(first + i, typename Base::ConfidenceSampleType(double(share[i])));
      if (probabilities) probabilities->SetMeasurementVector(first + i, thousandths(&shares[i], area));
    }
  }

  Model model_;
  std::optional<Network> network_;
};

// ImageClassifier wants int labels and VectorClassifier unsigned ones, and each complains of any model of the
// other kind. So one object is both, with one count of references.
class EitherModel : public LearningModel<int>, public LearningModel<unsigned> {
 public:
  void Register() const override { LearningModel<int>::Register(); }
  void UnRegister() const noexcept override {
    if (LearningModel<int>::GetReferenceCount() == 1) LearningModel<unsigned>::m_ReferenceCount = 0;
    LearningModel<int>::UnRegister();
  }
};

class ModelFactory : public itk::ObjectFactoryBase {
 public:
  const char* GetITKSourceVersion() const override { return ITK_SOURCE_VERSION; }
  const char* GetDescription() const override { return "Nephos probabilistic neural networks"; }

 private:
  std::list<itk::LightObject::Pointer> CreateAllObject(const char* class_name) override {
    if (std::string_view(class_name) != "otbMachineLearningModel") return {};
    const itk::LightObject::Pointer model = static_cast<LearningModel<int>*>(new EitherModel);
    model->UnRegister();  // an ITK object starts with one reference
    return {model};
  }
};

}  // namespace
}  // namespace nephos

extern "C" itk::ObjectFactoryBase* itkLoad() { return new nephos::ModelFactory; }
