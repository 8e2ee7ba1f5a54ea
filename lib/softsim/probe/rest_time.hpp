#pragma once

#include <cstdint>
#include <optional>

#include "softsim/core/progress.hpp"
#include "softsim/probe/axis.hpp"

namespace softsim {

/// Spec 8.3.
struct RestTime {
  std::int64_t states = 0;
  std::int64_t restless_states = 0;
  std::int64_t worst_ticks = 0;
  AxisState start;  ///< Takes that long.
};

/// No bound gives the slowest state, so this visits them all. Nothing if that needs more than `most_bytes`.
std::optional<RestTime> time_to_rest(const Axis& axis, std::int64_t most_bytes, const Progress& progress = no_progress);

}  // namespace softsim
