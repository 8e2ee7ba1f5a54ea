#pragma once

#include <cmath>
#include <random>
#include <vector>

#include "plain_loop.hpp"

namespace softsim::bench {

/// Each branch has coefficients of its own, so neighbouring points reach their clamps at different ticks.
class Workload {
 public:
  static constexpr std::size_t points = 4096;
  static constexpr std::size_t ticks = 3600;
  static constexpr double point_ticks = points * ticks;

  /// The path is scaled until about `clamp_share` of all ticks are clamped.
  Workload(double clamp_share, unsigned seed) {
    std::mt19937 random(seed);
    const auto between = [&](std::int64_t least, std::int64_t most) {
      return least + static_cast<std::int64_t>(random()) % (most - least + 1);
    };
    for (std::size_t point = 0; point < points; ++point) {
      k_.push_back({between(50, 1200), between(50, 1200), between(50, 1200), between(50, 1200)});
      c_.push_back({between(20, 900), between(20, 900), between(20, 900), between(20, 900)});
      clamp_units_.push_back(between(1, 6));
    }
    double scale = 1000;
    for (int step = 500; step > 4; step /= 2) {
      set_path(scale);
      scale += clamp_share_ < clamp_share ? step : -step;
    }
  }

  [[nodiscard]] q8::Batch batch() const { return {k_, c_, clamp_units_, anchors_}; }
  [[nodiscard]] const std::vector<q8::State>& expected() const { return expected_; }
  [[nodiscard]] double clamp_share() const { return clamp_share_; }

 private:
  void set_path(double scale) {
    anchors_.clear();
    for (std::size_t tick = 0; tick <= ticks; ++tick) {
      const auto t = static_cast<double>(tick);
      const auto wave = [&](double slow, double fast) {
        return std::llround(scale * (std::sin(slow * t) + 0.3 * std::sin(fast * t)));
      };
      anchors_.push_back({wave(0.071, 0.33), wave(0.113, 0.27), wave(0.053, 0.41)});
    }
    clamp_share_ = static_cast<double>(plain_point_by_point(batch(), expected_)) / point_ticks;
  }

  std::vector<q8::Branches> k_;
  std::vector<q8::Branches> c_;
  std::vector<std::int64_t> clamp_units_;
  std::vector<q8::Q8Vec> anchors_;
  std::vector<q8::State> expected_ = std::vector<q8::State>(points);
  double clamp_share_ = 0;
};

inline const Workload& workload() {
  static const Workload shared(0.1, 1);
  return shared;
}

}  // namespace softsim::bench
