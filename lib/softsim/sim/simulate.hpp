#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "softsim/core/progress.hpp"
#include "softsim/sim/job.hpp"
#include "softsim/sim/state.hpp"
#include "softsim/solver/q8_batch.hpp"

namespace softsim {

/// Consecutive rows of a run. The spans are valid only while a sink has the block.
struct Block {
  std::int64_t first_tick = 0;
  std::size_t rows = 0;
  std::span<const Pose> poses;                    ///< (row, tracker), as points and chains see them.
  std::span<const q8::Q8Vec> anchors;             ///< (row, q8 slot)
  std::span<const q8::State> states;              ///< (row, q8 slot)
  std::span<const std::uint64_t> hashes;          ///< (row)
  std::span<const matched::State> matched;        ///< (row, matched slot)
  std::span<const Arc> arcs;                      ///< (row, tracker), if the model has paths.
  std::span<const std::int64_t> adaptive_counts;  ///< (row), likewise.
  const State* last = nullptr;                    ///< After the last row. Null if the rows were read from a file.
  std::span<const rig::Posture> postures;         ///< (row), if the model has a rig.
  std::span<const Pose> input;                    ///< (row, tracker)
  std::span<const vr::State> vr;                  ///< (row), if the model has a VR body.
  std::span<const bulk::Row> bulk;                ///< (row), if it has particles, tissues or detail levels.

  [[nodiscard]] std::int64_t tick_of(std::size_t row) const { return first_tick + static_cast<std::int64_t>(row); }
};

/// Takes every row of a run, in order from row 0, on the calling thread.
using Sink = std::function<void(const Block&)>;

/// How many rows of `model` make a block of a few megabytes.
std::size_t block_rows(const Model& model);

/// Row 0.
State seated(const Job& job);

/// Runs `job` into `sink`, holding one block at a time. It calls `step` for each tick, unless the model is plain and
/// there is a kernel for the tuned path. Throws, naming the tick, where the arithmetic would overflow.
void simulate(const Job& job, const q8::Engine& engine, const Sink& sink, const Progress& progress = no_progress);

/// The same from a state that the run has been in. The first block is that state's row.
void simulate_from(const State& state, const Job& job, const q8::Engine& engine, const Sink& sink,
                   const Progress& progress);

}  // namespace softsim
