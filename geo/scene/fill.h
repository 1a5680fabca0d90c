// Fill that the file does not declare: the usual fill values, and flat collars and gaps. What counts as fill
// is decided from a fixed sample of the image, and so does not depend on the blocks in which it is read.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "core/block.h"

namespace nephos {

class Fill {
 public:
  struct Image {
    // With only the file's own idea of what is valid.
    std::function<void(const Rect&, const std::vector<int>& bands, Block&)> read;
    Rect bounds;
    std::vector<Rect> sample;
    int bands;
    bool colour;
  };

  // Flat areas of one stored value in all bands at once.
  struct Collar {
    double value;
    bool lossy;  // whether compression has roughened it
  };

  explicit Fill(Image image);

  // Masks the fill in those bands of a block. The sample is read only once a block holds a suspect value.
  void leave_out(const std::vector<int>& bands, Block& block);
  bool has_collar() { return collar(0).has_value(); }
  bool met() const { return met_; }

 private:
  const std::vector<double>& fill_values(int band, const std::vector<int>& bands_read);
  const std::optional<Collar>& collar(double value);
  void leave_out(const Collar& collar, const std::vector<int>& bands, Block& block);

  Image image_;
  std::vector<int> probed_;  // the bands that show a collar
  std::map<int, std::vector<double>> fill_values_;
  std::map<double, std::optional<Collar>> collars_;
  Block scratch_;
  bool met_ = false;
};

}  // namespace nephos
