#pragma once

#include <cstddef>

#include "softsim/probe/deadzone.hpp"

namespace softsim {

/// The object that `deadzone --atlas --json` prints: the one-axis verdict of each pair (K, C), or "unstable".
///
/// The plant's `k` and `c` are ranges: one value; first and last; or those and a step. With no step there are as many
/// values as a terminal has room for, and with no range they span the caps. Besides those, only its clamp and its snap
/// may be set.
Json atlas_report(const PlantOptions& plant, const DeadzoneChoices& choices, std::size_t threads,
                  const Progress& progress);

/// One cell of `sweep atlas`: the worst `ending` of the plant on one axis, and a state that stays in it for ever.
///
/// From best to worst they are "rests", "unproved", "sticks", "cycles" off the clamp, and "bounces" on it. An
/// "unstable" axis is not searched. Throws for a matched plant, and for one whose branches differ.
Json atlas_cell(const Plant& plant, std::int64_t most_states, const Progress& progress);

}  // namespace softsim
