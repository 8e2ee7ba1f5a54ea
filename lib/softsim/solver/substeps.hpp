#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

/// How many sub-steps a tick has (spec 11.3).
namespace softsim {

inline constexpr std::int64_t most_substeps = 64;

/// What a part asks for in the place of a count.
inline constexpr std::int64_t adaptive_substeps = 0;

/// One count for all the parts that ask, chosen each tick from their motion. No clock has a say.
struct Adaptive {
  std::int64_t least = 2;
  std::int64_t most = 8;
  double travel_m = 0.005;     ///< How far the fastest part may move in a sub-step.
  std::int64_t budget = 4096;  ///< Sub-steps a tick, over all active parts. It never takes the count under `least`.

  bool operator==(const Adaptive&) const = default;

  /// The ends of the range of counts that a part gets, if it asks for `asked`.
  [[nodiscard]] std::int64_t least_for(std::int64_t asked) const { return asked == adaptive_substeps ? least : asked; }
  [[nodiscard]] std::int64_t most_for(std::int64_t asked) const { return asked == adaptive_substeps ? most : asked; }

  /// When `active` parts are awake, and the fastest moves by `move_m` in the tick.
  [[nodiscard]] std::int64_t count(std::int64_t active, double move_m) const {
    if (active == 0) return least;
    const auto wanted = static_cast<std::int64_t>(std::min(std::ceil(move_m / travel_m), static_cast<double>(most)));
    return std::max(least, std::min(wanted, budget / active));
  }
};

}  // namespace softsim
