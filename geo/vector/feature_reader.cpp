#include "geo/vector/feature_reader.h"

#include <ogr_recordbatch.h>

#include "geo/gdal_support.h"

namespace nephos {
namespace {

// Owns one of the structs of Arrow's C interface.
template <class Struct>
struct Released : Struct {
  Released() : Struct{} {}
  Released(const Released&) = delete;
  ~Released() {
    if (this->release) this->release(this);
  }
};

struct ArrowColumn {
  const ArrowArray& array;

  bool is_null(int64_t row) const {
    const auto* valid = static_cast<const uint8_t*>(array.buffers[0]);
    return valid && !(valid[(array.offset + row) / 8] >> (array.offset + row) % 8 & 1);
  }
  template <class T>
  T number(int64_t row) const {
    return static_cast<const T*>(array.buffers[1])[array.offset + row];
  }
  std::string_view bytes(int64_t row) const {
    return {static_cast<const char*>(array.buffers[2]) + number<int32_t>(row),
            size_t(number<int32_t>(row + 1) - number<int32_t>(row))};
  }
};

// Plain points, the bulk of large layers, need no allocation.
const OGRGeometry* parse(std::string_view wkb, OGRPoint& point, std::unique_ptr<OGRGeometry>& other) {
  const auto* data = reinterpret_cast<const unsigned char*>(wkb.data());
  if (wkb.size() == 21 && wkb.starts_with("\1\1"))
    return static_cast<OGRGeometry&>(point).importFromWkb(data, wkb.size()) == OGRERR_NONE ? &point : nullptr;
  OGRGeometry* made = nullptr;
  OGRGeometryFactory::createFromWkb(data, nullptr, &made, wkb.size());
  other.reset(made);
  return made;
}

// Returns false, having read nothing, unless the columns are the id, a plain integer or text if any, and WKB.
bool read_columns(OGRLayer& layer, int field, const FeatureVisitor& visit) {
  const GdalErrors errors;
  Released<ArrowArrayStream> stream;
  Released<ArrowSchema> schema;
  if (!layer.GetArrowStream(&stream) || stream.get_schema(&stream, &schema) != 0) return false;
  std::string formats;
  for (int64_t i = 0; i < schema.n_children; ++i)
    formats += schema.children[i]->dictionary ? "?" : schema.children[i]->format;
  if (field < 0 ? formats != "lz" : formats != "liz" && formats != "llz" && formats != "luz") return false;

  OGRPoint point;
  std::unique_ptr<OGRGeometry> other;
  std::string digits;
  while (true) {
    Released<ArrowArray> batch;
    errors.require(stream.get_next(&stream, &batch) == 0 && !errors.failed(), "Cannot read the layer ",
                   layer.GetName());
    if (!batch.release) return true;
    const ArrowColumn ids{*batch.children[0]}, values{*batch.children[1]},
        shapes{*batch.children[batch.n_children - 1]};
    for (int64_t row = 0; row < batch.length; ++row) {
      std::optional<std::string_view> value;
      if (field >= 0 && !values.is_null(row)) {
        value = formats[1] == 'u'
                    ? values.bytes(row)
                    : (digits = std::to_string(formats[1] == 'i' ? values.number<int32_t>(row)
                                                                 : values.number<int64_t>(row)));
      }
      visit(ids.number<int64_t>(row), shapes.is_null(row) ? nullptr : parse(shapes.bytes(row), point, other),
            value);
    }
  }
}

}  // namespace

void for_each_feature(OGRLayer& layer, int field, const FeatureVisitor& visit) {
  const OGRFeatureDefn& fields = *layer.GetLayerDefn();
  // Drivers without columns may build the geometry from any field.
  if (layer.TestCapability(OLCFastGetArrowStream)) {
    CPLStringList ignored;
    for (int i = 0; i < fields.GetFieldCount(); ++i) {
      if (i != field) ignored.AddString(fields.GetFieldDefn(i)->GetNameRef());
    }
    layer.SetIgnoredFields(const_cast<const char**>(ignored.List()));
    if (read_columns(layer, field, visit)) return;
  }

  const GdalErrors errors;
  for (const auto& feature : layer) {
    std::optional<std::string> value;
    if (field >= 0 && feature->IsFieldSetAndNotNull(field)) {
      value = fields.GetFieldDefn(field)->GetType() == OFTReal ? exact_text(feature->GetFieldAsDouble(field))
                                                               : feature->GetFieldAsString(field);
    }
    visit(feature->GetFID(), feature->GetGeometryRef(), value);
  }
  errors.require(!errors.failed(), "Cannot read the layer ", layer.GetName());
}

}  // namespace nephos
