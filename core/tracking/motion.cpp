#include "core/tracking/motion.h"

#include <cmath>
#include <numbers>

#include "core/tracking/point_tree.h"

namespace nephos {
namespace {

constexpr size_t kCandidates = 32, kNeighbours = 8;
constexpr int kRounds = 10;
constexpr double kLeastTurnover = 0.02;  // or a few steady regions would seem unable to end

double squared_distance(Point a, Point b) { return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y); }

// Student's t in the plane, with four degrees of freedom: its long tails forgive an odd step.
double density(Point shift, Point mean, double variance) {
  const double base = 1 + squared_distance(shift, mean) / (4 * variance);
  return 1 / (2 * std::numbers::pi * variance * base * base * base);
}

PointTree tree_of(std::span<const Region> regions) {
  std::vector<Point> centres;
  for (const Region& region : regions) centres.push_back(region.centre);
  return PointTree(centres);
}

struct Candidate {
  int region;
  Point shift;
  double likeness;  // of the shapes, 1 on average
  double jitter;    // the variance that the change of shape gives to the shift
  double weight = 0, unexplained = 0, claim = 0, freedom = 1, probability = 0;
};

// What a region tells its neighbours.
struct Vote {
  Point shift{};
  double jitter = 0, probability = 0;
};

struct Seeker {
  std::optional<Point> past;
  std::vector<Candidate> candidates;
  std::vector<PointTree::Near> neighbours;
  std::vector<Vote> votes;  // its likeliest few shifts
};

class Relaxation {
 public:
  Relaxation(std::span<const Region> before, std::span<const std::optional<Point>> past,
             const std::vector<Region>& after, double reach)
      : seekers_(before.size()), targets_(after.size()), reach_(reach) {
    const PointTree own = tree_of(before), next = tree_of(after);
    double likenesses = 0.3, count = 1;  // as if one usual pair had been seen
    for (int i = 0; i < int(before.size()); ++i) {
      Seeker& seeker = seekers_[i];
      seeker.past = past[i];
      seeker.neighbours =
          own.nearest(before[i].centre, kNeighbours, HUGE_VAL, [i](int other) { return other != i; });
      find_candidates(before[i], after, next, seeker);
      for (const Candidate& each : seeker.candidates) likenesses += each.likeness, ++count;
    }
    for (Seeker& seeker : seekers_) {
      for (Candidate& each : seeker.candidates) each.likeness *= count / likenesses;
    }
  }

  void improve() {
    for (Seeker& seeker : seekers_) weigh(seeker);
    for (int pass = 0; pass < 3; ++pass) compete();
    double matched = 0, unexplained = 0;
    for (Seeker& seeker : seekers_) {
      seeker.votes.clear();
      for (const Candidate& each : seeker.candidates) {
        matched += each.probability, unexplained += each.probability * each.unexplained;
        if (each.probability > 0.08) seeker.votes.push_back({each.shift, each.jitter, each.probability});
      }
    }
    // Expectation-maximisation, with weak priors for frames of few regions.
    erratic_ = (unexplained + 0.3) / (matched + 1);
    const double deaths = double(seekers_.size()) - matched + 0.2, births = double(targets_) - matched + 0.2;
    turnover_ = greater(deaths / (matched + 1) * births / (double(targets_) + 1), kLeastTurnover);
  }

  std::vector<Motion> result() const {
    std::vector<Motion> motions;
    for (const Seeker& seeker : seekers_) {
      Motion& motion = motions.emplace_back(Motion{seeker.past ? *seeker.past : consensus(seeker), {}});
      for (const Vote& vote : seeker.votes)
        motion.matched = vote.probability > 0.5 ? vote.shift : motion.matched;
    }
    return motions;
  }

 private:
  void find_candidates(const Region& region, const std::vector<Region>& after, const PointTree& tree,
                       Seeker& seeker) const {
    constexpr int kMostGrowth = 4;
    const Point from = region.centre, ahead = seeker.past.value_or(Point{});
    const auto is_possible = [&](int j) {
      const Region& other = after[j];
      return other.code() == region.code() && squared_distance(other.centre, from) <= reach_ * reach_ &&
             greater(other.pixels, region.pixels) <= kMostGrowth * lesser(other.pixels, region.pixels);
    };
    for (const PointTree::Near near : tree.nearest({from.x + ahead.x, from.y + ahead.y}, kCandidates,
                                                   reach_ + std::hypot(ahead.x, ahead.y), is_possible)) {
      const Region& other = after[near.index];
      const Point shift{other.centre.x - from.x, other.centre.y - from.y};
      const auto shared = double(region.overlap(other, shift)),
                 either = double(region.pixels + other.pixels) - shared;
      const double jaccard = (shared + 0.5) / (either + 0.5);
      seeker.candidates.push_back(
          {near.index, shift, std::pow(jaccard, 4), 0.05 * either * (1 - jaccard) * (1 - jaccard)});
    }
  }

  // The motion of two regions differs more, the farther apart they are.
  static double variance_at(const PointTree::Near& neighbour) {
    const double deviation = 1 + 0.04 * std::sqrt(neighbour.squared_distance);
    return deviation * deviation;
  }

  // The density of the neighbours' shifts, in which the nearest count most.
  double support(const Seeker& seeker, Point shift, double jitter) const {
    double sum = 0, weights = 1e-30;
    for (const PointTree::Near& neighbour : seeker.neighbours) {
      const double variance = variance_at(neighbour);
      for (const Vote& vote : seekers_[neighbour.index].votes)
        sum += vote.probability / variance * density(shift, vote.shift, variance + jitter + vote.jitter);
      weights += 1 / variance;
    }
    return sum / weights;
  }

  void weigh(Seeker& seeker) const {
    for (Candidate& each : seeker.candidates) {
      double explained = support(seeker, each.shift, each.jitter);
      double any = erratic_ * density(each.shift, {}, reach_ * reach_ / 8);
      if (seeker.past) {
        const double variance = 1 + each.jitter + 0.01 * squared_distance(*seeker.past, {});
        explained = 0.95 * density(each.shift, *seeker.past, variance) + 0.05 * explained, any *= 0.03;
      }
      each.weight = each.likeness * (explained + any);
      each.unexplained = any / (explained + any);
    }
  }

  // One pass of belief propagation: no two regions have the same match.
  void compete() {
    std::vector<double> claims(targets_);
    // The weight of its having ended, and of a candidate's being new.
    const auto ending = [&](const Seeker& seeker) {
      return turnover_ * double(seeker.candidates.size()) / (std::numbers::pi * reach_ * reach_);
    };
    const auto total = [](const Seeker& seeker) {
      double sum = 0;
      for (const Candidate& each : seeker.candidates) sum += each.weight * each.freedom;
      return sum;
    };
    for (Seeker& seeker : seekers_) {
      const double all = total(seeker);
      for (Candidate& each : seeker.candidates)
        claims[each.region] += each.claim =
            each.weight / (ending(seeker) + greater(all - each.weight * each.freedom, 0.0));
    }
    for (Seeker& seeker : seekers_) {
      for (Candidate& each : seeker.candidates)
        each.freedom = 1 / (1 + greater(claims[each.region] - each.claim, 0.0));
      const double all = total(seeker) + ending(seeker);
      for (Candidate& each : seeker.candidates) each.probability = each.weight * each.freedom / all;
    }
  }

  // The neighbours' shift that the others agree with best.
  Point consensus(const Seeker& seeker) const {
    std::pair<double, Point> best{};
    for (const PointTree::Near& neighbour : seeker.neighbours) {
      for (const Vote& vote : seekers_[neighbour.index].votes) {
        if (vote.probability > 0.5) best = greater(best, {support(seeker, vote.shift, 0), vote.shift});
      }
    }
    return best.second;
  }

  std::vector<Seeker> seekers_;
  size_t targets_;
  double reach_;
  double erratic_ = 0.3;              // the share of shifts that neither past nor neighbours explain
  double turnover_ = kLeastTurnover;  // the odds that a region ends, times the share of regions that are new
};

}  // namespace

std::vector<Motion> estimate_motion(std::span<const Region> before,
                                    std::span<const std::optional<Point>> past,
                                    const std::vector<Region>& after, double reach) {
  Relaxation relaxation(before, past, after, reach);
  for (int round = 0; round < kRounds; ++round) relaxation.improve();
  return relaxation.result();
}

}  // namespace nephos
