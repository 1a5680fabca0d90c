// What training found, for people and for programs. docs/training.md describes both.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/training/training.h"

namespace nephos {

struct ClassFacts {
  double labelled_pixels = 0;
  std::vector<std::string> patches;  // PNG files in base64
};

struct SuspectFacts {
  Findings::Suspect found;
  double x, y;  // in the image's CRS
  std::vector<std::string> patches;
};

struct PlaceFacts {
  DoubtfulPlace found;
  double x, y;  // likewise
};

// Of a part of one image.
struct MapPicture {
  int image = 0;
  Rect window;
  std::string image_png, classes_png;
};

struct Report {
  const Training& training;
  std::map<int, ClassFacts> facts;  // by code
  std::vector<std::string> images, labels, validation_images, validation_labels;
  std::vector<std::string> dropped_classes;
  std::vector<std::string> warnings;  // all that the log was given
  size_t unused_labels = 0;           // shapes that gave no pixel
  bool tuned = true;                  // whether the bandwidths were

  std::vector<SuspectFacts> suspects;
  std::vector<PlaceFacts> doubtful = {};
  std::optional<double> changed = {};  // the share of the map, since an earlier model
  MapPicture map = {};

  // How the samples were held out, as a phrase.
  std::string method() const;
  // The mean recall, which classes it is for, the kappa and the method. Some sample must have been tested.
  std::string headline() const;
  // Why it does little better than chance, or nothing if it does well enough.
  std::string near_chance() const;
  // The groups that a class's samples come from.
  int groups(int c) const;
  // Why a class needs more labels, or nothing.
  std::string advice(int c) const;
  // Of a single network: along each feature with the others fixed, in its standard deviations.
  std::vector<double> bandwidths() const;
};

// Such as "the pixel" or "40 pixels".
std::string name_of(const Scale& scale);

// A section of a page.
std::string to_html(const MapPicture& map, const std::string& image, const std::vector<MapClass>& classes);

std::string to_json(const Report& report);
std::string to_html(const Report& report);

}  // namespace nephos
