#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "softsim/sim/job.hpp"
#include "softsim/solver/q8_tally.hpp"

namespace softsim {

/// How each of many springs fared in the place of one point.
struct Variants {
  std::vector<q8::Tally> tallies;  ///< After the job's last tick.

  /// From the anchor's last move or the last kick, until it is still on its anchor. Nothing if that was not seen.
  std::vector<std::optional<std::int64_t>> ticks_to_rest;
};

/// Runs `job` for each of `springs` in the place of `point`, in memory that does not grow with the run. To see them
/// come to rest, the anchor is then held still for up to `hold_ticks` more.
Variants run_variants(const Job& job, std::size_t point, std::span<const q8::Spring> springs, std::int64_t hold_ticks,
                      const q8::Engine& engine, const Progress& progress);

}  // namespace softsim
