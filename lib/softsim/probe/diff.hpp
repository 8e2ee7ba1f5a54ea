#pragma once

#include <cstdint>
#include <string>

#include "softsim/core/json.hpp"
#include "softsim/core/progress.hpp"
#include "softsim/probe/trajectory.hpp"

namespace softsim {

struct DiffOptions {
  std::string tolerance;         ///< A number of Q8, or one that ends in "mm" or "m". Empty means exact.
  std::string part;              ///< Compare only this one.
  bool common = false;           ///< Ticks and parts that only one side has are no fault.
  std::int64_t tick_offset = 0;  ///< Added to each of the second trajectory's ticks.
};

/// The object that `diff --json` prints. It reads both trajectories to their ends. Throws if they have no value in
/// common, so that nothing passes for want of a comparison, and if a damaged run would pass.
Json diff_report(Trajectory a, Trajectory b, const DiffOptions& options, const Progress& progress);

}  // namespace softsim
