// Takes the place of the back end where there is no CUDA compiler.
#include "core/text.h"
#include "gpu/backend.h"
#include "gpu/hulls.h"

namespace nephos::gpu {

Availability availability() { return {0, "this Nephos was built without CUDA"}; }
std::string device_name(int /*device*/) { fail(availability().reason); }
std::unique_ptr<Extractor> make_extractor(const Recipe& /*recipe*/, const Options& /*options*/) {
  fail(availability().reason);
}
std::unique_ptr<NetworkClassifier> make_classifier(const Model& /*model*/, const Rejection& /*rejection*/,
                                                   const Options& /*options*/) {
  fail(availability().reason);
}

std::unique_ptr<Classifier> make_predictor(const Model& /*model*/, const Rejection& /*rejection*/,
                                           const Options& /*options*/) {
  fail(availability().reason);
}
std::unique_ptr<Extractor> make_extractor(const Model& /*model*/, const Options& /*options*/) {
  fail(availability().reason);
}

PointGroups convex_hulls(const PointGroups& /*groups*/, double* /*resident_ms*/) {
  fail(availability().reason);
}

}  // namespace nephos::gpu
