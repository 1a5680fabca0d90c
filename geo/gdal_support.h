// GDAL's global state, scoped: its errors become exceptions that carry their cause, and its cache is bounded.
#pragma once

#include <algorithm>
#include <atomic>
#include <string>
#include <utility>
#include <vector>

#include <gdal_priv.h>
#include <ogrsf_frmts.h>

#include "core/text.h"

namespace nephos {

// While one exists, GDAL prints nothing on this thread, and its first failure is kept.
class GdalErrors {
 public:
  GdalErrors() {
    static const bool registered = (GDALAllRegister(), true);
    static_cast<void>(registered);
    CPLPushErrorHandlerEx(record, this);
  }
  GdalErrors(const GdalErrors&) = delete;
  GdalErrors& operator=(const GdalErrors&) = delete;
  ~GdalErrors() { CPLPopErrorHandler(); }

  bool failed() const { return !failure_.empty(); }
  const std::string& warning() const { return warning_; }

  template <class... Parts>
  void require(bool succeeded, const Parts&... doing) const {
    if (!succeeded) fail(doing..., ": ", failed() ? failure_ : "GDAL gave no reason");
  }

 private:
  static void CPL_STDCALL record(CPLErr level, CPLErrorNum /*number*/, const char* message) {
    auto* self = static_cast<GdalErrors*>(CPLGetErrorHandlerUserData());
    std::string& kept = level == CE_Warning ? self->warning_ : self->failure_;
    if (level < CE_Warning || !kept.empty()) return;
    kept = message;
    std::ranges::replace(kept, '\n', ' ');
  }

  std::string failure_, warning_;
};

// GDAL's cache would otherwise grow to a twentieth of the machine's memory.
class CacheLimit {
 public:
  // A quarter of the memory allowed; the rest is for buffers.
  explicit CacheLimit(size_t memory) : CacheLimit(memory, std::max(memory / 4, size_t{24} << 20)) {}
  // Less, for rasters that are each read once from top to bottom, so many at a time.
  static CacheLimit for_streaming(int rasters) {
    return {ceiling_, size_t(std::max(rasters, 2)) * (8 << 20)};
  }
  CacheLimit(const CacheLimit&) = delete;
  CacheLimit& operator=(const CacheLimit&) = delete;
  ~CacheLimit() { GDALSetCacheMax64(previous_); }

  // Blocks that leave the cache too early are decoded again and again. So it grows to `wanted` as far as the
  // memory allowed, and to `needed` regardless.
  static void make_room(size_t wanted, size_t needed) {
    const auto bytes = GIntBig(std::max(std::min<size_t>(wanted, ceiling_), needed));
    if (bytes > GDALGetCacheMax64()) GDALSetCacheMax64(bytes);
  }

  // For a process that reads the same image again and again: no later limit is lower.
  static void never_below(size_t bytes) { GDALSetCacheMax64(GIntBig(floor_ = bytes)); }

 private:
  CacheLimit(size_t memory, size_t cache) {
    ceiling_ = memory;
    GDALSetCacheMax64(std::min(previous_, GIntBig(std::max<size_t>(cache, floor_))));
  }

  static inline std::atomic<size_t> ceiling_ = 0, floor_ = 0;
  GIntBig previous_ = GDALGetCacheMax64();
};

// `kinds` is GDAL_OF_RASTER, GDAL_OF_VECTOR or both.
inline GDALDatasetUniquePtr open_dataset(const std::string& name, unsigned kinds,
                                         CSLConstList options = nullptr) {
  const GdalErrors errors;
  GDALDatasetUniquePtr dataset(
      GDALDataset::Open(name.c_str(), kinds | GDAL_OF_VERBOSE_ERROR, nullptr, options));
  errors.require(dataset != nullptr, "Cannot open ", name);
  return dataset;
}

inline bool is_of_driver(GDALDataset& dataset, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, dataset.GetDriverName()) > 0;
}

// Empty if there is no such item.
inline std::string metadata(GDALMajorObject& object, const char* key, const char* domain = "") {
  const char* value = object.GetMetadataItem(key, domain);
  return value ? value : "";
}

inline std::vector<std::string> subdatasets_of(GDALDataset& container) {
  std::vector<std::string> names;
  while (const char* name = CSLFetchNameValue(container.GetMetadata("SUBDATASETS"),
                                              text("SUBDATASET_", names.size() + 1, "_NAME").c_str()))
    names.emplace_back(name);
  return names;
}

inline std::vector<std::string> first_column(GDALDataset& dataset, const std::string& statement) {
  std::vector<std::string> column;
  if (OGRLayer* rows = dataset.ExecuteSQL(statement.c_str(), nullptr, nullptr)) {
    for (const auto& row : *rows) column.emplace_back(row->GetFieldAsString(0));
    dataset.ReleaseResultSet(rows);
  }
  return column;
}

inline std::vector<std::string> files_of(GDALDataset& dataset) {
  const CPLStringList list(dataset.GetFileList());
  return {list.List(), list.List() + list.size()};
}

}  // namespace nephos
