#include "geo/vector/geometries.h"

#include <bit>
#include <cstring>

namespace nephos {

OGRwkbGeometryType Wkb::type() const {
  uint32_t code = 0;
  std::memcpy(&code, &bytes[1], sizeof code);
  return OGRwkbGeometryType(code);
}

void Geometries::add(std::span<const Point> vertices) {
  if (vertices.size() == 2) return add_line(vertices);
  begin(vertices);
  if (vertices.size() == 1) return put_header(wkbPoint), put(std::as_bytes(vertices));
  put_header(wkbPolygon), put_count(1), put_ring(vertices);
}

void Geometries::add_line(std::span<const Point> vertices) {
  begin(vertices);
  put_header(wkbLineString), put_count(vertices.size()), put(std::as_bytes(vertices));
}

void Geometries::add(const Polygons& polygons) {
  begin(polygons.rings.points);
  put_header(wkbMultiPolygon), put_count(polygons.size());
  for (size_t polygon = 0; polygon < polygons.size(); ++polygon) {
    const size_t shell = polygons.shells[polygon], end = polygons.shells[polygon + 1];
    put_header(wkbPolygon), put_count(end - shell);
    for (size_t ring = shell; ring < end; ++ring) put_ring(polygons.rings[ring]);
  }
}

Wkb Geometries::operator[](size_t i) const {
  const auto& [start, low, high] = entries_[i];
  const size_t end = i + 1 < entries_.size() ? entries_[i + 1].start : bytes_.size();
  return {std::span(bytes_).subspan(start, end - start), low, high};
}

void Geometries::begin(std::span<const Point> vertices) {
  Point low = vertices[0], high = low;
  for (const Point point : vertices) {
    low = {lesser(low.x, point.x), lesser(low.y, point.y)};
    high = {greater(high.x, point.x), greater(high.y, point.y)};
  }
  entries_.push_back({bytes_.size(), low, high});
}

void Geometries::put_header(OGRwkbGeometryType type) {
  bytes_.push_back(std::endian::native == std::endian::little ? wkbNDR : wkbXDR);
  put_count(type);
}

void Geometries::put_ring(std::span<const Point> ring) {
  put_count(ring.size() + 1), put(std::as_bytes(ring)), put(std::as_bytes(ring.first(1)));
}

void Geometries::put_count(size_t count) {
  const auto word = uint32_t(count);
  put(std::as_bytes(std::span(&word, 1)));
}

void Geometries::put(std::span<const std::byte> bytes) {
  const auto* first = reinterpret_cast<const uint8_t*>(bytes.data());
  bytes_.insert(bytes_.end(), first, first + bytes.size());
}

}  // namespace nephos
