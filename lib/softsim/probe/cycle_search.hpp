#pragma once

#include <cstdint>
#include <vector>

#include "softsim/core/progress.hpp"
#include "softsim/probe/axis.hpp"

namespace softsim {

/// Motion that repeats for ever.
struct Cycle {
  std::int64_t period_ticks = 0;  ///< 2 or more.
  q8::Q8 min_q8 = 0;
  q8::Q8 max_q8 = 0;
  AxisState start;  ///< The state on it with the greatest offset.
  bool hits_clamp = false;
};

/// Where the motion on one axis can end, other than at rest on the anchor.
struct Endings {
  std::vector<Cycle> cycles;             ///< Widest first.
  std::vector<q8::Q8> stuck_offsets_q8;  ///< Where it can stand still for ever, in rising order.
  bool complete = false;                 ///< There is no other ending. If false, the search was cut short.
};

/// Finds every ending. The states are finite, so all motion ends in a cycle, and a cycle is of one of two kinds:
///  - It never hits the clamp. Then only rounding sustains it, which bounds its size. Each state within is tried.
///  - It hits the clamp. Every state on the clamp is tried.
/// Each half may use `most_states` bytes and about as many steps.
Endings find_endings(const Axis& axis, std::int64_t most_states, const Progress& progress = no_progress);

/// The same, but it stops soon after it finds a cycle.
Endings find_first_cycle(const Axis& axis, std::int64_t most_states);

/// Each half stops soon after it finds a cycle. If none hits the clamp, `complete` says only that none does.
Endings find_first_of_each_kind(const Axis& axis, std::int64_t most_states, const Progress& progress);

/// Where kicks from rest lead.
struct KickEndings {
  q8::Q8 count = 0;  ///< The kicks 1 to this were followed to their ends.

  /// Each kick that never rests, with its cycle. A stuck offset is one of period 1.
  std::vector<std::pair<q8::Q8, Cycle>> restless;
};

/// Stops early if the kicks together take more than `most_steps`.
KickEndings follow_kicks(const Axis& axis, q8::Q8 most_kick, std::int64_t most_steps, const Progress& progress);

}  // namespace softsim
