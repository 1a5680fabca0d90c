// Gives each region of a series its track. It holds the latest frame, and the regions that were lost just
// before.
#pragma once

#include <optional>

#include "core/tracking/frame.h"

namespace nephos {

// Time is counted in the usual steps between frames.
class Linker {
 public:
  struct Options {
    double reach = 50;  // the pixels that a region may move in a step
    int gap = 1;        // the frames that a region may miss

    double longest_wait() const { return gap + 1.5; }
  };
  // Tracks are numbered from 1, so 0 is none.
  struct Link {
    int64_t track = 0, split_from = 0;
    bool plain = false;  // whether it goes on from one region, with no merge or split
  };
  struct End {
    int64_t track, merged_into;
  };
  struct Step {
    std::vector<Link> links;  // one for each region
    std::vector<End> ended;
  };

  explicit Linker(const Options& options) : options_(options) {}

  Step add(Frame frame, double time);
  std::vector<End> finish();

 private:
  struct State {
    int64_t track;
    double time;
    std::optional<Point> velocity;

    std::optional<Point> shift_by(double later) const;
  };
  // A region that overlaps one of the new frame, once it is moved.
  struct Contact {
    int from, to;
    double jaccard;
  };

  void expire(double time, std::vector<End>& ended);
  std::vector<Contact> contacts(const Frame& frame, double time, std::vector<Point>& shifts) const;

  Options options_;
  std::vector<Region> regions_;
  std::vector<State> states_;  // of those
  size_t latest_ = 0;          // how many of them are of the latest frame; the lost ones follow
  int64_t tracks_ = 0;
};

}  // namespace nephos
