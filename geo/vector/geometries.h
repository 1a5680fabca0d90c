// Geometries as well-known binary, which a GeoPackage stores as it is. Any thread can make them, without
// GDAL.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <ogr_core.h>

#include "core/regions/polygons.h"

namespace nephos {

struct Wkb {
  std::span<const uint8_t> bytes;  // none for a row without a geometry
  Point low, high;                 // its box

  OGRwkbGeometryType type() const;
};

class Geometries {
 public:
  // One vertex makes a point, two a line, and more a polygon.
  void add(std::span<const Point> vertices);
  void add_line(std::span<const Point> vertices);
  // As a multipolygon.
  void add(const Polygons& polygons);
  void clear() { bytes_.clear(), entries_.clear(); }

  Wkb operator[](size_t i) const;

  template <class Visit>
  void members(Visit visit) {
    visit(bytes_, entries_);
  }

 private:
  struct Entry {
    size_t start;
    Point low, high;
  };

  void begin(std::span<const Point> vertices);
  void put_header(OGRwkbGeometryType type);
  void put_ring(std::span<const Point> ring);
  void put_count(size_t count);
  void put(std::span<const std::byte> bytes);

  std::vector<uint8_t> bytes_;
  std::vector<Entry> entries_;
};

}  // namespace nephos
