#pragma once

#include <vector>

#include "softsim/sim/simulate.hpp"

namespace softsim {

/// How a chain's joints still move when the rig has been held in one pose for up to ten seconds.
struct Residual {
  double motion_m = 0;  ///< Across the box that a joint stays in over the last second.
  double jitter_m = 0;  ///< As much of that as it goes back and forth, and does not creep.
  double time_s = 0;    ///< Of the pose, in the run.
};

/// For each chain, the worst of eight poses that are evenly spaced through the run. No grab acts.
std::vector<Residual> residual_motion(const Job& job, const q8::Engine& engine, const Progress& progress);

}  // namespace softsim
