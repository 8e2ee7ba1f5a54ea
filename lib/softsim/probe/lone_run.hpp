#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "softsim/core/progress.hpp"
#include "softsim/probe/summary.hpp"
#include "softsim/sim/job.hpp"

namespace softsim {

/// What a sweep keeps of a run that cannot share the q8 kernel's lanes with others.
struct LoneRun {
  std::vector<Summary> summaries;                          ///< For each point.
  std::vector<std::optional<std::int64_t>> ticks_to_rest;  ///< Likewise, and as `Variants` has them.
  std::uint64_t final_hash = 0;
};

/// To see the points come to rest, the trackers are then held still for up to `hold_ticks` more.
LoneRun run_alone(const Job& job, std::int64_t hold_ticks, q8::Kernel kernel, const Progress& progress);

}  // namespace softsim
