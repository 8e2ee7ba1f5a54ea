// Spec 4.5.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "softsim/math/elementary.hpp"
#include "softsim/trace/recording.hpp"

namespace softsim {
namespace {

class Butterworth {
 public:
  /// `cutoff` is in cycles a sample.
  explicit Butterworth(double cutoff) {
    const double w = std::numbers::pi * cutoff;
    const double k = math::sin(w) / math::cos(w);
    const double kk = k * k;
    const double r = std::numbers::sqrt2 * k;
    const double g = (1 + r) + kk;
    b_ = kk / g;
    a1_ = (2 * (kk - 1)) / g;
    a2_ = ((1 - r) + kk) / g;
  }

  /// Taking the first value away starts it at rest there, and leaves a constant exactly as it is.
  void pass(std::vector<double>& values) const {
    const double first = values.front();
    double x1 = 0;
    double x2 = 0;
    double y1 = 0;
    double y2 = 0;
    for (double& value : values) {
      const double x = value - first;
      const double y = (b_ * ((x + 2 * x1) + x2) - a1_ * y1) - a2_ * y2;
      value = y + first;
      x2 = std::exchange(x1, x);
      y2 = std::exchange(y1, y);
    }
  }

 private:
  double b_;
  double a1_;
  double a2_;
};

double& component(Sample& sample, std::size_t index) {
  Quat& q = sample.pose.rotation;
  return index < 3 ? sample.pose.position_m[index] : *std::array{&q.x, &q.y, &q.z, &q.w}.at(index - 3);
}

/// `piece` is a copy of some of the tracker's samples. Returns false if it is left as it is.
bool filter_piece(const Tracker& tracker, std::span<Sample> piece, double cutoff_hz) {
  const std::size_t n = piece.size();
  if (n < 4) return false;
  const double first_s = piece.front().time_s;
  const double step_s = (piece.back().time_s - first_s) / static_cast<double>(n - 1);
  const double cutoff = cutoff_hz * step_s;
  if (!(cutoff < 0.45)) return false;
  for (std::size_t index = 0; index + 1 < n; ++index) {
    const double time_s = first_s + static_cast<double>(index) * step_s;
    piece[index] = {time_s, pose_at(tracker, time_s)};
  }
  const Butterworth filter(cutoff);
  const auto extra = static_cast<std::size_t>(std::min(static_cast<double>(n - 1), std::ceil(3 / cutoff)));
  std::vector<double> series(n + 2 * extra);
  for (std::size_t part = 0; part < (tracker.has_rotation ? 7U : 3U); ++part) {
    for (std::size_t index = 0; index < n; ++index) series[extra + index] = component(piece[index], part);
    const std::size_t last = extra + n - 1;
    for (std::size_t k = 1; k <= extra; ++k) {
      series[extra - k] = 2 * series[extra] - series[extra + k];
      series[last + k] = 2 * series[last] - series[last - k];
    }
    for (int way = 0; way < 2; ++way) {
      filter.pass(series);
      std::ranges::reverse(series);
    }
    for (std::size_t index = 0; index < n; ++index) component(piece[index], part) = series[extra + index];
  }
  return true;
}

}  // namespace

bool low_pass(Tracker& tracker, double cutoff_hz) {
  std::vector<Sample> filtered = tracker.samples;
  auto begin = filtered.begin();
  const auto filter_up_to = [&](std::vector<Sample>::iterator end) {
    if (!filter_piece(tracker, {begin, end}, cutoff_hz)) tracker.unfiltered += static_cast<std::size_t>(end - begin);
    begin = end;
  };
  for (const Break& each : tracker.breaks) {
    if (each.parts()) filter_up_to(std::ranges::lower_bound(begin, filtered.end(), each.end_s, {}, &Sample::time_s));
  }
  filter_up_to(filtered.end());
  if (std::ranges::any_of(filtered, [](const Sample& each) { return is_zero(each.pose.rotation); })) return false;
  if (Mends unreported; tracker.has_rotation) mend_rotations(filtered, unreported);
  tracker.samples = std::move(filtered);
  return true;
}

}  // namespace softsim
