// Prints any OTB application's description as `nephos describe` prints Nephos's, so that jobs can run it.
#include <iostream>

#include <otbWrapperApplicationRegistry.h>

#include "applications/description.h"
#include "otb-module/parameter_types.h"

int main(int count, char** words) {
  using namespace nephos;
  wrapper::ApplicationRegistry::AddApplicationPath(OTB_APPLICATIONS);
  const auto found = count == 2 ? wrapper::ApplicationRegistry::CreateApplication(words[1]) : nullptr;
  if (!found) return std::cerr << "ERROR: Name an OTB application that is on OTB_APPLICATION_PATH\n", 1;
  Application described{};
  described.name = found->GetName(), described.brief = found->GetDescription();
  for (const std::string& key : found->GetParametersKeys(true)) {
    if (found->GetParameterRole(key) == wrapper::Role_Output) continue;  // a figure that it reports
    const auto* type = std::ranges::find(kParameterTypes, found->GetParameterType(key),
                                         [](auto pair) { return pair.second; });
    // OTB does not say whether it reads a folder or writes in it.
    if (type != std::end(kParameterTypes) && type->first == Kind::kFolderOutput &&
        key.find("out") == std::string::npos)
      type = std::end(kParameterTypes);
    described.parameters.push_back({type == std::end(kParameterTypes) ? Kind::kWords : type->first, key,
                                    found->GetParameterName(key), found->GetParameterDescription(key),
                                    found->IsParameterMissing(key)});
  }
  std::cout << to_json({&described, 1});
}
