#pragma once

#include <cstdint>
#include <string_view>

#include "softsim/scene/plant.hpp"

namespace softsim {

/// Whether a matched plant falls asleep with a still anchor, under its own gravity and clamp. Its energy only falls,
/// so it has no cycle to search for. The trials show that it gets there, and how soon.
struct SleepTrials {
  /// "rests" if every trial ended asleep. "cycles" if a branch has no damping, "decays" if it is damped but never
  /// put to sleep, and "unproved" if the steps ran out.
  std::string_view verdict;
  std::int64_t trials = 0;
  std::int64_t slept = 0;
  std::int64_t worst_ticks = 0;  ///< Of those that slept.
  double start_m = 0;            ///< How far out the releases start.
};

SleepTrials try_sleep(const Plant& plant, std::int64_t most_steps);

Json to_json(const SleepTrials& trials);

}  // namespace softsim
