#pragma once

#include <cstdint>
#include <vector>

#include "softsim/core/progress.hpp"
#include "softsim/solver/q8.hpp"

/// Off the clamp the axes are independent, so what is proved of each holds for all three. On it they are not, and the
/// states are far too many to try. This is a search for what that can add, and proves nothing.
namespace softsim {

/// A cycle that hits the clamp and moves on more than one axis.
struct CoupledCycle {
  std::int64_t period_ticks = 0;
  q8::Q8Vec min_q8{};
  q8::Q8Vec max_q8{};
  q8::State start;  ///< Its greatest state, with the anchor at the origin.
};

struct CoupledSearch {
  std::uint64_t seed = 0;
  std::int64_t starts = 0;           ///< Fewer than were asked for if the steps ran out.
  std::int64_t unsettled = 0;        ///< Starts that were still on their way when their own steps ran out.
  std::int64_t cycling = 0;          ///< Starts that ended in a coupled cycle.
  std::vector<CoupledCycle> cycles;  ///< The first eight different ones.
};

/// Follows random states, in or on the clamp and at any speed that can last, to their ends. The same seed gives the
/// same result on any machine.
CoupledSearch search_coupled(const q8::Spring& spring, std::int64_t starts, std::uint64_t seed,
                             const Progress& progress = no_progress);

}  // namespace softsim
