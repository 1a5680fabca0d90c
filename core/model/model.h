// All that turns an image into a map: which images fit, the features, the classes, and what predicts one from
// the other. docs/model.md describes the file.
#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/committee/committee.h"
#include "core/map_class.h"
#include "core/model/model_input.h"
#include "core/pnn/pnn.h"
#include "core/texture/recipe.h"

namespace nephos {

constexpr int kMaxModelFeatures = 256;
constexpr size_t kMaxModelBytes = size_t{512} << 20;

struct Model {
  ModelInput input;
  Recipe recipe;                  // the features of a single network; a committee holds its own
  std::vector<MapClass> classes;  // by ascending code
  std::variant<Pnn, Committee> predictor;

  Pnn& pnn() { return std::get<Pnn>(predictor); }
  const Pnn& pnn() const { return std::get<Pnn>(predictor); }
  // Null for a single network.
  Committee* committee() { return std::get_if<Committee>(&predictor); }
  const Committee* committee() const { return std::get_if<Committee>(&predictor); }

  // The bands that it reads, ascending.
  std::vector<int> bands() const;
  // How far from a pixel another can change its class.
  Radius reach() const;
  bool has_texture() const;
  // Those of TextureFeatures -model.
  std::vector<std::string> feature_names() const;
  int dimensions() const { return committee() ? committee()->coordinates() : int(recipe.features.size()); }
  int pattern_count(size_t of_class) const;
  // Where a code is among the classes.
  std::optional<int> index_of(int code) const;
  // The label of unclassified pixels: 0, unless that is a class.
  int nodata_code() const;
  void validate() const;
};

std::string to_json(const Model& model);
Model model_from_json(std::string_view json);

}  // namespace nephos
