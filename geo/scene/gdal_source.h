// OTB's own reader converts every pixel, and drops scale, offset, masks and rotation.
#pragma once

#include <gdal_priv.h>

#include "geo/scene/source.h"

namespace nephos {

// `changed` is as for Source::changed_since_format_1(), if the caller knows of a change.
std::shared_ptr<Source> gdal_source(const std::string& name, GDALDatasetUniquePtr dataset,
                                    const std::string& changed = "");

}  // namespace nephos
