// A level 1B granule as an image of reflectance and emitted radiance, in the swath's own rows and columns.
#pragma once

#include <map>

#include "geo/modis/array.h"
#include "geo/modis/geolocation.h"
#include "geo/scene/source.h"

namespace nephos::modis {

class Granule : public Source {
 public:
  // At that resolution in metres, or at any for 0.
  static bool is_in(const std::string& path, int metres = 0);

  // Its bands ascend by MODIS's numbers.
  explicit Granule(const std::string& path);

  // Divides reflectance by the cosine of the solar zenith angle in this granule's MOD03 or MYD03 file.
  void correct_for_sun(const std::string& geo_path);
  const std::optional<Geolocation>& geolocation() const { return geolocation_; }
  Sampling sampling() const { return sampling_; }
  std::string changed_since_format_1() override;

  // Keeps the scans that these rows touch, and no others.
  void hold(int band, int top, int bottom);
  // From the scans held; NaN is no-data. Threads may call this together.
  void fill(int band, const Rect& rect, float* out) const;

 private:
  struct Channel {
    std::string band, array;
    int plane;
    float scale, offset;
    bool emissive;
    std::optional<Array> counts, uncertainty;  // opened when first read
    std::map<int, std::vector<uint16_t>> scans;
  };

  void add_channels(const std::string& array_name, const Array& counts);
  void read_bands(const std::vector<int>& numbers, Block& block) override;
  size_t bytes_of(const std::vector<int>& numbers) const override {
    return numbers.size() * (sizeof(float) + sizeof(uint16_t));
  }
  void divide_by_sun(int y, const Rect& rect, float* row) const;

  Sampling sampling_;
  std::vector<Channel> channels_;
  std::optional<Geolocation> geolocation_;
  std::vector<float> sun_;  // the cosine at each node
};

}  // namespace nephos::modis
