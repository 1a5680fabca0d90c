// Parts that HTML pages are made of.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/model.h"

namespace nephos::html {

std::string escaped(std::string_view words);
// With two decimals, or a dash.
std::string decimal(std::optional<double> value);
// Its colour and its name.
std::string label(const MapClass& each);
std::string picture(const std::string& base64_png);

struct PlotPoint {
  double x, y;  // from 0 to 1
};
struct Tick {
  double at;
  std::string label;
};
// `guide` is a dashed line.
std::string plot(const std::vector<PlotPoint>& points, const std::vector<PlotPoint>& guide,
                 const std::vector<Tick>& ticks, std::string_view across, std::string_view up);

}  // namespace nephos::html
