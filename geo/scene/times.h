// When a scene was taken, as text that sorts by time: 2018-06-01, or 2018-06-01T07:15:00Z.
#pragma once

#include <string>

class GDALDataset;

namespace nephos {

// The metadata item in which outputs carry their scene's time.
constexpr const char* kTime = "NEPHOS_TIME";

// The first date in a text, with its time of day if that follows: as in ISO 8601, with or without separators,
// or by the day of the year, as in the names of MODIS, VIIRS, GOES and old Landsat files. Empty if it has
// none.
std::string time_in(const std::string& words);

// Since 1970, of a time as these give it.
double seconds_of(const std::string& time);

// As a GeoPackage stores it: 2018-06-01T07:15:00.000Z.
std::string timestamp(double seconds);

// From the metadata of its acquisition, or else its file's name, or else TIFF's own tag.
std::string time_of(GDALDataset& dataset, const std::string& stem);

}  // namespace nephos
