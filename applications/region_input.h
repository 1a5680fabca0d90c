// What the applications that find regions read: a class raster, or an image with a threshold.
#pragma once

#include "applications/invocation.h"
#include "applications/shared_parameters.h"
#include "pipeline/regions/region_outlines.h"

namespace nephos {

Parameter region_raster_parameter();
// -below, -above, -band, -neighbours and -classes, and those that make pixels invalid.
Parameters region_parameters();

class RegionInput {
 public:
  RegionInput(Invocation& call, std::string key);

  size_t size() const { return options.threshold ? scenes_.size() : call_.list(key_).size(); }
  std::shared_ptr<Source> open(size_t index) const;

  std::shared_ptr<Source> first;
  OutlineOptions options;  // with -minsize as the least size

 private:
  Invocation& call_;
  std::string key_;
  std::vector<Invocation::Opener> scenes_;
};

}  // namespace nephos
