#pragma once

#include <optional>
#include <string>
#include <vector>

#include "softsim/probe/reference.hpp"

namespace softsim {

/// One job, run beside a reference and compared with it at each of its own rows.
class RateTrial {
 public:
  /// Of one point.
  struct Tally {
    double squared_errors = 0;
    double peak_error_m = 0;
    double peak_acceleration_m_s2 = 0;
    std::int64_t clamp_ticks = 0;
    std::int64_t cap_ticks = 0;
    Vec3 position_m;
    std::optional<Vec3> move_m;  ///< In the last tick. None after a seating.
  };

  /// `job` outlives it.
  RateTrial(const Job& job, q8::Kernel kernel);

  /// Takes every tick that ends within the reference's present stretch. A refusal ends the trial, and is kept.
  void follow(const Reference& reference);

  [[nodiscard]] const std::vector<Tally>& tallies() const { return tallies_; }
  [[nodiscard]] const std::string& refusal() const { return refusal_; }
  [[nodiscard]] std::int64_t ticks() const { return ticks_; }
  [[nodiscard]] double rms_error_m(std::size_t point) const;

 private:
  void take_tick(Player& player, const Reference& reference);

  const Job* job_;
  q8::Kernel kernel_;
  std::optional<Player> player_;
  std::vector<Tally> tallies_;
  std::int64_t ticks_ = 0;
  std::string refusal_;
};

/// The mean over a job's points of the sub-steps that each takes in a tick. Their counts are fixed.
double mean_substeps(const Job& job);

/// By the clock, for one sub-step of one point: the best of three passes over the job's start. It decides nothing.
double cost_ns(const Job& job, q8::Kernel kernel);

}  // namespace softsim
