#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "softsim/core/parallel.hpp"
#include "softsim/sim/simulate.hpp"

namespace softsim {

/// One tick of one point: the two rows that a trajectory holds, and what the solver makes of the first.
struct TickView {
  std::int64_t tick = 0;
  q8::Motion before;         ///< The row before, against its own anchor.
  q8::Stages stages;         ///< Worked out from `before`, the kicks and the new anchor. Never from `after`.
  q8::Motion after;          ///< This row.
  bool is_reseated = false;  ///< Then `stages` start from rest on the new anchor, not from `before`.
};

/// Turns the blocks of a trajectory, simulated or stored, into ticks. No word in them may exceed 2^47.
class TickWalker {
 public:
  TickWalker(const Model& model, std::size_t threads) : model_(&model), threads_(threads) {}

  /// Calls `visit(point, view)` for each row but the very first. One point's ticks come in order; points may be on any
  /// thread.
  template <typename Visit>
  void walk(const Block& block, const Visit& visit) {
    constexpr std::size_t lot = 64;
    const std::size_t points = model_->points.size();
    const bool is_first = states_.empty();
    if (is_first) {
      states_.assign(block.states.begin(), block.states.begin() + static_cast<std::ptrdiff_t>(points));
      anchors_.assign(block.anchors.begin(), block.anchors.begin() + static_cast<std::ptrdiff_t>(points));
    }
    parallel_for((points + lot - 1) / lot, threads_, [&](std::size_t index) {
      for (std::size_t row = is_first ? 1 : 0; row < block.rows; ++row) {
        const std::span<const Kick> kicks = model_->kicks_in(block.tick_of(row), block.tick_of(row));
        for (std::size_t point = index * lot; point < std::min(points, (index + 1) * lot); ++point) {
          visit(point, next_view(point, block.tick_of(row), kicks, block.states[row * points + point],
                                 block.anchors[row * points + point]));
        }
      }
    });
  }

 private:
  TickView next_view(std::size_t point, std::int64_t tick, std::span<const Kick> kicks, const q8::State& state,
                     const q8::Q8Vec& anchor);

  const Model* model_;
  std::size_t threads_;
  std::vector<q8::State> states_;   ///< The last row seen.
  std::vector<q8::Q8Vec> anchors_;  ///< Likewise.
};

}  // namespace softsim
