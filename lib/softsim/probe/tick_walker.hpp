#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "softsim/core/parallel.hpp"
#include "softsim/sim/q8_tick.hpp"
#include "softsim/sim/simulate.hpp"

namespace softsim {

/// The rest of a tick that has sub-steps or a speed cap (spec 5.5).
struct SplitTick {
  q8::Spring spring_before;  ///< Of a sub-step of the tick before.
  std::int64_t count_before = 1;
  q8::Q8Vec kicked{};  ///< The velocity after the kicks.
  std::vector<Q8Substep> substeps;
  Waypoints waypoints;
};

/// One tick of one q8 point: the two rows that a trajectory holds, and what the solver makes of the first.
struct TickView {
  std::int64_t tick = 0;
  q8::Motion before;  ///< The row before, against its own anchor.
  q8::Stages stages;  ///< Of the first sub-step, from `before`, the kicks and the new anchor. Never from `after`.
  q8::Motion after;   ///< This row.
  bool is_reseated = false;  ///< Then `stages` start from rest on the new anchor, not from `before`.
  Marks marks = 0;
  const SplitTick* split = nullptr;  ///< Null if the model is plain.
};

/// Turns the blocks of a trajectory into the ticks of its q8 points. The blocks of a plain model may be stored ones,
/// with no word beyond 2^47.
class TickWalker {
 public:
  TickWalker(const Model& model, std::size_t threads) : model_(&model), threads_(threads) {}

  /// Calls `visit(slot, spring, view)` for each row but the very first, with the spring of a sub-step. One point's
  /// ticks come in order; points may be on any thread.
  template <typename Visit>
  void walk(const Block& block, const Visit& visit) {
    constexpr std::size_t lot = 64;
    const std::size_t slots = model_->q8_points.size();
    const bool is_first = states_.empty();
    if (is_first) start(block);
    parallel_for((slots + lot - 1) / lot, threads_, [&](std::size_t index) {
      SplitTick split;
      for (std::size_t row = is_first ? 1 : 0; row < block.rows; ++row) {
        const std::span<const Kick> kicks = model_->kicks_in(block.tick_of(row), block.tick_of(row));
        for (std::size_t slot = index * lot; slot < std::min(slots, (index + 1) * lot); ++slot) {
          const TickView view = next_view(block, row, slot, kicks, split);
          visit(slot, springs_[slot], view);
        }
      }
    });
  }

 private:
  void start(const Block& block);
  TickView next_view(const Block& block, std::size_t row, std::size_t slot, std::span<const Kick> kicks,
                     SplitTick& split);

  const Model* model_;
  std::size_t threads_;
  std::vector<q8::State> states_;  ///< Each of these is of the last row seen.
  std::vector<q8::Q8Vec> anchors_;
  std::vector<q8::Spring> springs_;
  std::vector<std::int64_t> counts_;
};

}  // namespace softsim
