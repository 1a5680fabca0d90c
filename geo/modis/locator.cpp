#include "geo/modis/locator.h"

#include <algorithm>
#include <cmath>

#include "core/parallel.h"

namespace nephos::modis {
namespace {

constexpr float kMiddle = (kScanNodes - 1) / 2.F;

// Towards minus infinity, by at most `stride`, and 0 for NaN.
int step_of(float distance, int stride) {
  if (!(std::abs(distance) < float(stride))) return distance > 0 ? stride : distance < 0 ? -stride : 0;
  return int(distance) - int(distance < 0);
}

}  // namespace

Locator::Locator(const Geolocation& geolocation)
    : sampling_(geolocation.sampling),
      cols_(geolocation.cols),
      scans_(geolocation.scans),
      nodes_(scans_.size() * kScanNodes * cols_) {
  parallel_for(scans_.size() * kScanNodes, [&](size_t row) {
    for (int col = 0; col < cols_; ++col)
      nodes_[row * cols_ + col] = geolocation.direction(scans_[row / kScanNodes], int(row % kScanNodes), col);
  });
}

Locator::Walker::Walker(const Locator& locator) : locator_(&locator) {
  enter(int(locator.scans_.size()) / 2, int(kMiddle), (locator.cols_ - 1) / 2);
}

void Locator::Walker::enter(int scan, int row, int col) {
  scan_ = scan, row_ = row, col_ = col;
  origin_ = locator_->node(scan, row, col);
  const Direction u = locator_->node(scan, row, col + 1) - origin_,
                  v = locator_->node(scan, row + 1, col) - origin_;
  const float uu = u.dot(u), uv = u.dot(v), vv = v.dot(v), inverse = 1 / (uu * vv - uv * uv);
  across_ = (u * vv - v * uv) * inverse;
  along_ = (v * uu - u * uv) * inverse;
  const auto rows_to = [&](int other) { return along_.dot(locator_->node(other, row, col) - origin_); };
  ahead_ = scan + 1 < int(locator_->scans_.size()) ? rows_to(scan + 1) : INFINITY;
  behind_ = scan > 0 ? -rows_to(scan - 1) : INFINITY;
}

Point Locator::Walker::pixel_at(Direction place) {
  Direction offset{};
  float x = 0, y = 0;  // in nodes: from the cell, and from the scan's middle
  // Newton's method. Strides shrink, since terrain can fold the lattice, and two scans can each point to the
  // other.
  for (int stride = 4096;; stride = stride * 2 / 3) {
    offset = place - origin_;
    x = across_.dot(offset), y = along_.dot(offset) + float(row_) - kMiddle;
    const int scans = 2 * y > ahead_     ? step_of(y / ahead_ + 0.5F, stride)
                      : -2 * y > behind_ ? -step_of(-y / behind_ + 0.5F, stride)
                                         : 0;
    const int scan = std::clamp(scan_ + scans, 0, int(locator_->scans_.size()) - 1);
    const int row =
        scans != 0 ? int(kMiddle) : std::clamp(step_of(y + kMiddle, kScanNodes), 0, kScanNodes - 2);
    const int col = std::clamp(col_ + step_of(x, stride), 0, locator_->cols_ - 2);
    if (stride == 0 || (scan == scan_ && row == row_ && col == col_)) break;
    enter(scan, row, col);
  }

  // At nadir, scans can fall a little short of meeting.
  const float gap = y > 0 ? ahead_ : behind_, reach = gap < kScanNodes + 2 ? kMiddle + 2 : kMiddle + 0.5F;
  constexpr float kNear = 30 / 6371.F;  // the far side of the Earth projects onto the cell too
  const Sampling sampling = locator_->sampling_;
  const double col = sampling.pixel_col(double(x) + col_);
  if (!(std::abs(y) <= reach && offset.dot(offset) < kNear * kNear && col >= 0 &&
        col < locator_->cols_ * sampling.node_pixels))
    return {NAN, NAN};
  return {col, locator_->scans_[scan_] * sampling.scan_rows() +
                   std::clamp(sampling.pixel_row(y + kMiddle), 0.5, sampling.scan_rows() - 0.5)};
}

}  // namespace nephos::modis
