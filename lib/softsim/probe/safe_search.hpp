#pragma once

#include <array>
#include <optional>

#include "softsim/probe/aim.hpp"
#include "softsim/probe/deadzone.hpp"

namespace softsim {

/// The q8 spring nearest to `aims`, one for each branch, whose `deadzone` verdict is "rests". It has the clamp, the
/// snap and the rounding of `like`, and is for ticks at `rate_hz`. Nothing if none is found among those that are tried.
///
/// Each axis takes stable pairs of K and C in order of the distance of their predicted mode, and the first that is
/// proved to rest. A pair whose proof is cut short by `options.max_states` is passed over.
std::optional<q8::Spring> nearest_safe_spring(const std::array<Aim, 4>& aims, const q8::Spring& like, double rate_hz,
                                              const DeadzoneOptions& options, const Progress& progress);

}  // namespace softsim
