#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "softsim/core/progress.hpp"
#include "softsim/solver/q8.hpp"
#include "softsim/solver/q8_lanes.hpp"

/// Many points over many ticks: the tuned path. It gives the bits of `step` for every kernel, thread count and input.
namespace softsim::q8 {

/// How to do the work. It never changes a result.
struct Engine {
  Kernel kernel = find_kernel("auto");
  std::size_t threads = 1;
};

/// The first fault: the earliest tick, and there the first point.
struct Refusal {
  std::size_t row = 0;  ///< In the anchors that were passed.
  std::size_t point = 0;
  Fault fault = Fault::none;

  auto operator<=>(const Refusal&) const = default;
};

/// Steps every point along one shared path, and keeps only the last state.
/// Row 0 of `anchors` is where the states were last stepped or seated; each later row is a tick.
/// After a refusal the states mean nothing.
[[nodiscard]] std::optional<Refusal> advance(std::span<const Spring> springs, std::span<State> states,
                                             std::span<const Q8Vec> anchors, const Engine& engine,
                                             const Progress& progress = no_progress);

/// As `advance`, but each point has a path of its own, and every state is kept.
/// `anchors` is (1 + ticks, point) and `record` is (ticks, point).
[[nodiscard]] std::optional<Refusal> advance_and_record(std::span<const Spring> springs, std::span<State> states,
                                                        std::span<const Q8Vec> anchors, std::span<State> record,
                                                        const Engine& engine);

}  // namespace softsim::q8
