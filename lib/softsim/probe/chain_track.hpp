#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "softsim/sim/job.hpp"
#include "softsim/sim/state.hpp"

/// Runs of one rig at different tick rates, compared in simulated time.
namespace softsim {

/// `scene` at another rate, for the same time, with its chains alone.
Job chain_job_at(Scene scene, InputOptions input, double rate_hz);

/// Calls `visit` with the time and the posture of each row.
void play_chains(const Job& job, q8::Kernel kernel, const std::function<void(double, const rig::Posture&)>& visit);

/// Where a bone's tail is against where it would be if its chain were rigid, in world axes.
Vec3 tail_offset(const rig::Layout& layout, const rig::Posture& posture, std::size_t chain, std::size_t level);

/// The start of a run, which comparisons leave out.
inline double settle_s_of(const Job& job) { return std::min(2.0, job.time_s(job.ticks) / 4); }

/// Whether a tip that swings by so much, as an RMS about its mean, moves at all.
inline bool is_moving(double swing_m, const rig::Strand& strand) { return swing_m > 1e-4 * strand.length_m; }

/// The RMS of a vector about its mean, so that a sag does not hide a change in the motion.
class Scatter {
 public:
  void add(const Vec3& value) {
    count_ += 1;
    sum_ = sum_ + value;
    squares_ += dot(value, value);
  }

  [[nodiscard]] double variance() const {
    return std::max(0.0, squares_ / count_ - dot(sum_, sum_) / (count_ * count_));
  }

 private:
  double count_ = 0;
  Vec3 sum_;
  double squares_ = 0;
};

/// Some tails' offsets through a whole run, at any time.
class Track {
 public:
  /// Each chain's last tail, or with `has_every_tail` all of them in order. Throws if they could not fit in memory.
  Track(const Job& job, q8::Kernel kernel, bool has_every_tail);

  /// On a cubic through the four nearest rows.
  [[nodiscard]] Vec3 at(double time_s, std::size_t tail) const;

  [[nodiscard]] double duration_s() const { return static_cast<double>(last_row_) / rate_hz_; }

 private:
  double rate_hz_;
  std::int64_t last_row_;
  std::size_t tails_;
  std::vector<Vec3> offsets_m_;  ///< (row, tail)
};

}  // namespace softsim
