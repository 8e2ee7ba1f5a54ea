#pragma once

#include <span>
#include <string>
#include <vector>

#include "softsim/solver/q8_batch.hpp"

namespace softsim::q8 {

/// Many springs as a user gives them, on one path. The first three spans have one entry for each point.
struct Batch {
  std::span<const Branches> k;  ///< Before the caps.
  std::span<const Branches> c;  ///< Before the caps.
  std::span<const std::int64_t> clamp_units;
  std::span<const Q8Vec> anchors;  ///< At least one. Row 0 seats the points, and each later row is a tick.
  bool snap = true;
  Rounding rounding = Rounding::truncate;
};

/// Leaves each point's last state in `states`, and returns warnings about caps and unstable springs.
/// Throws, naming the tick and the point, where the arithmetic would overflow.
std::vector<std::string> step_batch(const Batch& batch, std::span<State> states, const Engine& engine,
                                    const Progress& progress = no_progress);

}  // namespace softsim::q8
