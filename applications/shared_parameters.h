// Parameters that several applications have. Invocation reads them.
#pragma once

#include "applications/application.h"

namespace nephos {

using Parameters = std::vector<Parameter>;

Parameters texture_parameters();
Parameter class_raster_parameter();
Parameter keep_fill_parameter();
// -mask and -nodata, which class maps have too; and with -force and -keepfill, for scenes.
Parameters validity_parameters();
Parameters scene_parameters();
Parameter device_parameter(
    const std::string& help = "Where to compute. Features and labels are the same on both.");
Parameter memory_parameter();

Parameters joined(const std::vector<Parameters>& lists);

}  // namespace nephos
