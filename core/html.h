// Parts that HTML pages are made of.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/map_class.h"

namespace nephos::html {

// A whole page that needs no other file. Both are HTML.
std::string page(std::string_view title, std::string_view body);

std::string escaped(std::string_view words);
// With two decimals, or a dash.
std::string decimal(std::optional<double> value);
// With commas between the thousands.
std::string grouped(double value, int decimals = 0);
// Nothing if there is none.
std::string warnings(const std::vector<std::string>& all);
// Its colour and its name.
std::string label(const MapClass& each);
std::string legend(const std::vector<MapClass>& classes);
std::string picture(const std::string& base64_png);

struct PlotPoint {
  double x, y;  // x from 0 to 1
};
struct Tick {
  double at;
  std::string label;
};
struct Plot {
  struct Curve {
    std::vector<PlotPoint> points;
    Colour colour{0x28, 0x78, 0xc8};
  };

  std::vector<Curve> curves;
  std::vector<PlotPoint> guide;  // a dashed line
  std::vector<Tick> ticks;
  std::string across, up;
  double top = 1;  // of y
  int width = 400, height = 255;
};
std::string plot(const Plot& shown);

}  // namespace nephos::html
