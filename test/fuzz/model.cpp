// Any text is refused with a message, or is a model that classifies and is saved as it was read.
#include <cstdlib>
#include <stdexcept>

#include "core/pnn/network.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  nephos::Model model;
  try {
    model = nephos::model_from_json({data, size});
  } catch (const std::runtime_error&) {
    return 0;
  }
  if (to_json(nephos::model_from_json(to_json(model))) != to_json(model)) std::abort();
  const std::vector<float> features(model.dimensions(), 1);
  uint16_t label = 0;
  nephos::Network(model).classify_exactly(model.pnn().projection.apply(features, model.dimensions()),
                                          {{&label}}, 0, 1);
  for (const nephos::MapClass& each : model.classes) {
    if (each.code == label) return 0;
  }
  std::abort();
}
