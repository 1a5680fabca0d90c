// A Nephos filter in an ITK pipeline: prints the entropy around an image's pixel (20, 10).
#include <iostream>

#include "geo/scene/open_source.h"
#include "otb-module/itk_bridge.h"
#include "pipeline/operations.h"
#include "pipeline/ranges.h"

int main(int /*count*/, char** words) try {
  using namespace nephos;
  const std::shared_ptr<Source> image = open_source(words[1]);
  Recipe recipe;
  recipe.features = parse_features({"stats.entropy:r5"});
  find_levels(recipe, *image, {});
  const auto print = [](const std::string& line) { std::cerr << line << '\n'; };
  const auto operation = std::make_shared<Operation>(
      texture_operation(recipe, 1, *image, {Device::kAuto, Team(), {print, print}}));
  const auto filter = OperationFilter::New(operation, image, 0);
  filter->Update();
  std::cout << filter->GetOutput()->GetPixel({20, 10})[0] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
