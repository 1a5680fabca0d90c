#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include <ogrsf_frmts.h>

namespace nephos {

// The geometry may be null. The value is the field's as text, and nothing if it is null or there is no field.
using FeatureVisitor =
    std::function<void(int64_t id, const OGRGeometry* geometry, std::optional<std::string_view> value)>;

// Reads only the geometries and the one field, which may be −1: in columns, where the driver is built for
// that.
void for_each_feature(OGRLayer& layer, int field, const FeatureVisitor& visit);

}  // namespace nephos
