#include "core/tracking/linker.h"

#include <utility>

#include "core/tracking/motion.h"

namespace nephos {
namespace {

int64_t covered(const std::vector<Frame::Overlap>& overlaps) {
  int64_t sum = 0;
  for (const Frame::Overlap& each : overlaps) sum += each.pixels;
  return sum;
}

// In a merge or a split the centre jumps, and the expected shift covers far more than that of the match.
Point best_shift(const Region& region, const Motion& motion, const Frame& frame) {
  constexpr double kMargin = 1.25;
  if (!motion.matched) return motion.expected;
  const auto cover = [&](Point shift) { return double(covered(frame.overlaps(region, shift))); };
  return cover(motion.expected) > kMargin * cover(*motion.matched) ? motion.expected : *motion.matched;
}

}  // namespace

std::optional<Point> Linker::State::shift_by(double later) const {
  if (!velocity) return std::nullopt;
  return Point{velocity->x * (later - time), velocity->y * (later - time)};
}

// They are in the order of time, the latest first.
void Linker::expire(double time, std::vector<End>& ended) {
  for (; !states_.empty() && time - states_.back().time > options_.longest_wait();
       states_.pop_back(), regions_.pop_back())
    ended.push_back({states_.back().track, 0});
  latest_ = lesser(latest_, states_.size());
}

// The best first.
std::vector<Linker::Contact> Linker::contacts(const Frame& frame, double time,
                                              std::vector<Point>& shifts) const {
  constexpr double kLeastOverlap = 0.25;  // of the smaller
  std::vector<std::optional<Point>> past;
  for (const State& state : states_) past.push_back(state.shift_by(time));
  const std::vector<Motion> motions =
      estimate_motion(std::span(regions_).first(latest_), past, frame.regions,
                      options_.reach * (latest_ > 0 ? time - states_[0].time : 1));
  std::vector<Contact> all;
  std::vector<bool> is_explained(frame.regions.size());
  for (size_t i = 0; i < regions_.size(); ++i) {
    const Region& region = regions_[i];
    const bool was_lost = i >= latest_;
    shifts.push_back(was_lost ? past[i].value_or(Point{}) : best_shift(region, motions[i], frame));
    for (const auto [j, shared] : frame.overlaps(region, shifts.back())) {
      const int64_t other = frame.regions[j].pixels;
      // A lost region can only come back whole, as one that is otherwise new.
      if (was_lost && is_explained[j]) continue;
      if (double(shared) <
          kLeastOverlap * double(was_lost ? greater(region.pixels, other) : lesser(region.pixels, other)))
        continue;
      all.push_back({int(i), j, double(shared) / double(region.pixels + other - shared)});
      is_explained[j] = true;
    }
  }
  std::ranges::stable_sort(all, std::greater(), &Contact::jaccard);
  return all;
}

Linker::Step Linker::add(Frame frame, double time) {
  Step step{std::vector<Link>(frame.regions.size()), {}};
  expire(time, step.ended);
  if (frame.regions.empty()) return step;  // which may as well be a frame without data
  std::vector<Point> shifts;
  const std::vector<Contact> all = contacts(frame, time, shifts);

  // For each region on either side: its contacts, its best one, and the one in which its track goes on.
  struct Side {
    int contacts = 0, best = -1, same = -1;
  };
  std::vector<Side> old(regions_.size()), young(frame.regions.size());
  for (const auto& [from, to, jaccard] : all) {
    if (old[from].contacts++ == 0) old[from].best = to;
    if (young[to].contacts++ == 0) young[to].best = from;
    if (old[from].same < 0 && young[to].same < 0) old[from].same = to, young[to].same = from;
  }

  std::vector<State> states;
  for (size_t j = 0; j < young.size(); ++j) {
    Link& link = step.links[j];
    const int from = young[j].same >= 0 ? young[j].same : young[j].best;
    link.track = young[j].same >= 0 ? states_[from].track : ++tracks_;
    states.push_back({link.track, time, {}});
    if (from < 0) continue;
    const State& earlier = states_[from];
    link.split_from = young[j].same < 0 ? earlier.track : 0;
    link.plain = young[j].contacts == 1 && old[from].contacts == 1;
    const Point start = regions_[from].centre, end = frame.regions[j].centre;
    const Point shift = link.plain ? Point{end.x - start.x, end.y - start.y} : shifts[from];
    const Point seen{shift.x / (time - earlier.time), shift.y / (time - earlier.time)},
        known = earlier.velocity.value_or(seen);
    states.back().velocity = link.plain ? Point{(seen.x + known.x) / 2, (seen.y + known.y) / 2} : known;
  }

  latest_ = states.size();
  for (size_t i = 0; i < old.size(); ++i) {
    if (old[i].same >= 0) continue;
    if (old[i].best >= 0) {
      step.ended.push_back({states_[i].track, step.links[old[i].best].track});
      continue;
    }
    const double steps = time - states_[i].time;
    states.push_back({states_[i].track, states_[i].time, Point{shifts[i].x / steps, shifts[i].y / steps}});
    frame.regions.push_back(std::move(regions_[i]));
  }
  regions_ = std::move(frame.regions), states_ = std::move(states);
  return step;
}

std::vector<Linker::End> Linker::finish() {
  std::vector<End> ended;
  expire(HUGE_VAL, ended);
  return ended;
}

}  // namespace nephos
