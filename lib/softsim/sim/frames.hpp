#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "softsim/core/json.hpp"
#include "softsim/scene/scene.hpp"

namespace softsim {

inline constexpr std::int64_t usual_max_steps = 8;
inline constexpr Range max_steps_range{1, 1e6};
inline constexpr Range variable_step_range{1e-6, 60};

/// The ticks that an engine would take for a list of frames (spec 11.6 and 11.7).
class Frames {
 public:
  /// `max_steps` is 1 if the steps are variable. Throws, naming `place`, for what the spec does not allow.
  Frames(std::vector<double> time_s, bool is_variable, std::int64_t max_steps, double rate_hz,
         const std::string& place);

  [[nodiscard]] const std::vector<double>& time_s() const { return time_s_; }
  [[nodiscard]] bool is_variable() const { return is_variable_; }
  [[nodiscard]] std::string mode() const { return is_variable_ ? "variable" : "fixed"; }
  [[nodiscard]] std::int64_t max_steps() const { return max_steps_; }
  [[nodiscard]] std::int64_t ticks() const { return taken_.back(); }
  [[nodiscard]] std::int64_t dropped_ticks() const { return due_.back() - taken_.back(); }

  /// Each has one for each frame.
  [[nodiscard]] std::vector<std::int64_t> steps() const;
  [[nodiscard]] std::vector<std::int64_t> dropped() const;

  /// How far into the input a row is. That is ahead of the simulated time by what was dropped.
  [[nodiscard]] double input_time_s(std::int64_t row) const;

  /// Where the input's time went: `simulated_s`, `dropped_s` and `unspent_s` add up to `input_s`.
  [[nodiscard]] Json account() const;

 private:
  std::vector<double> time_s_;
  bool is_variable_;
  std::int64_t max_steps_;
  double rate_hz_;
  std::vector<std::int64_t> due_;    ///< By the end of each frame.
  std::vector<std::int64_t> taken_;  ///< Likewise.
};

}  // namespace softsim
