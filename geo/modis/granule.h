// A MOD02QKM or MYD02QKM file as an image of reflectance, in the swath's own rows and columns.
#pragma once

#include <map>

#include "geo/modis/array.h"
#include "geo/modis/geolocation.h"
#include "geo/scene/source.h"

namespace nephos::modis {

class Granule : public Source {
 public:
  static bool is_in(const std::string& path);

  // `planes` are those of the file's bands, from 0, that become this image's.
  explicit Granule(const std::string& path, const std::vector<unsigned>& planes = {0, 1});

  // Divides by the cosine of the solar zenith angle in this granule's MOD03 or MYD03 file.
  void correct_for_sun(const std::string& geo_path);
  const std::optional<Geolocation>& geolocation() const { return geolocation_; }

  // Keeps the scans that these rows touch, and no others.
  void hold(int band, int top, int bottom);
  // From the scans held; NaN is no-data. Threads may call this together.
  void fill(int band, const Rect& rect, float* out) const;

  size_t bytes_per_pixel(const std::vector<int>& bands) const override {
    return bands.size() * (sizeof(float) + sizeof(uint16_t));
  }

 private:
  struct Channel {
    int plane;
    float scale, offset;
    Array counts;
    std::optional<Array> uncertainty;
    std::map<int, std::vector<uint16_t>> scans;
  };

  void read_bands(const std::vector<int>& bands, Block& block) override;
  void divide_by_sun(int y, const Rect& rect, float* row) const;

  std::vector<Channel> channels_;
  std::optional<Geolocation> geolocation_;
  std::vector<float> sun_;  // the cosine at each node
};

}  // namespace nephos::modis
