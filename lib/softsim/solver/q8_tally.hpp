#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "softsim/solver/q8_batch.hpp"

/// Many points on one path, measured inside the kernel so that no trajectory is kept. Every figure is an exact integer,
/// and the same for every kernel and thread count.
namespace softsim::q8 {

/// One point, and what its ticks have added up to. The squares are of its offset after each tick.
struct Tally {
  State state;
  Int128 sum_of_squares = 0;
  std::int64_t peak_square = 0;
  std::int64_t clamp_ticks = 0;
  std::int64_t restless_ticks =
      0;                      ///< Those in `Phase::still` or `Phase::held` that it began off its anchor or moving.
  Fault fault = Fault::none;  ///< If there is one, the point stopped there and its figures mean nothing.
  std::int64_t fault_tick = 0;

  bool operator==(const Tally&) const = default;
};

enum class Phase : std::uint8_t {
  driven,
  still,  ///< The anchor does not move. A point that is at rest costs nothing.
  held,   ///< The same, after the run's end: only the state and `restless_ticks` change.
};

/// Row 0 of `anchors` is where the points were last stepped or seated, at `first_tick`; each later row is a tick.
/// A fault stops only the point that has it.
void advance_and_tally(std::span<const Spring> springs, std::span<Tally> tallies, std::span<const Q8Vec> anchors,
                       std::int64_t first_tick, Phase phase, const Engine& engine,
                       const Progress& progress = no_progress);

}  // namespace softsim::q8
