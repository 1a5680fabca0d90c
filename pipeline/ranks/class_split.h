// The ranks classify every block together, each with some of the classes.
#pragma once

#include <functional>
#include <memory>

#include "core/pnn/network.h"
#include "pipeline/ranks/team.h"

namespace nephos {

using ShareMaker = std::function<std::unique_ptr<NetworkClassifier>(const Model& share)>;

// `make` is called once with this rank's share of the model, which may have no class and then needs no
// classifier. Only the leader's classify() fills its output.
std::unique_ptr<Classifier> make_class_split(const Model& model, const Rejection& rejection, const Team& team,
                                             const ShareMaker& make);

}  // namespace nephos
