// Any text is refused with a message, or is a model that classifies and is saved as it was read.
#include <cstdlib>
#include <stdexcept>

#include "core/cpu_backend.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  nephos::Model model;
  try {
    model = nephos::model_from_json({data, size});
  } catch (const std::runtime_error&) {
    return 0;
  }
  if (to_json(nephos::model_from_json(to_json(model))) != to_json(model)) std::abort();
  uint16_t label = 0;
  if (model.committee()) {
    nephos::Block pixel{{0, 0, 1, 1}, {}};
    for (const int band : model.bands()) *pixel.bands[band].resize<float>(1) = 1;
    nephos::cpu::make_predictor(model, {}, 0)->classify(pixel, pixel.rect, {&label});
  } else {
    const std::vector<float> features(model.dimensions(), 1);
    nephos::Network(model).classify_exactly(model.pnn().projection.apply(features, model.dimensions()),
                                            {{&label}}, 0, 1);
  }
  for (const nephos::MapClass& each : model.classes) {
    if (each.code == label) return 0;
  }
  std::abort();
}
