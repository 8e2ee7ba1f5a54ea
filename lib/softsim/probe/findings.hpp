#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "softsim/probe/deadzone.hpp"
#include "softsim/probe/ledger.hpp"
#include "softsim/probe/ringdown.hpp"
#include "softsim/probe/summary.hpp"

/// The probes that every run gets.
namespace softsim {

/// What the trajectory shows. It is exact, so a replay reproduces it.
struct Measurements {
  std::vector<Summary> summaries;  ///< One for each point.
  std::vector<Balance> balances;   ///< One for each point.
  std::uint64_t final_hash = 0;
  std::int64_t final_checksum = 0;
};

/// A run and its measuring, between two blocks.
struct Midpoint {
  explicit Midpoint(std::size_t points)
      : state{0, std::vector<q8::State>(points)}, excursions(points), ledgers(points) {}

  State state;  ///< At tick 0, the points are yet to be seated.
  std::vector<Excursion> excursions;
  std::vector<Ledger> ledgers;
};

/// How a run is saved as it goes, and taken up again. Either may be empty.
struct Relay {
  std::function<Midpoint()> start;                     ///< Past tick 0, the sink gets only the rows after it.
  std::function<void(const Block&, Midpoint&)> reach;  ///< After the sink has had each block.
};

/// Simulates `job` into `sink`, measuring as it goes.
Measurements simulate_and_measure(const Job& job, const q8::Engine& engine, const Sink& sink, const Progress& progress,
                                  const Relay& relay = {});

/// What the springs do alone, whatever drives them.
struct Analysis : DistinctPlants {
  std::vector<std::array<Ringdown, 3>> ringdowns;  ///< For each plant and axis.
  std::vector<Deadzone> deadzones;                 ///< For each plant.
};

/// Throws if the analysis and the findings could not fit in memory.
void require_memory_for_findings(const Job& job);

/// The search for cycles has one budget for the whole scene, so among hundreds of plants some may be left "unproved".
Analysis analyse(const Model& model, std::size_t threads, const Progress& progress);

/// The object that `run --json` prints and a run file keeps.
Json findings(const Job& job, std::int64_t every, const Measurements& measurements, const Analysis& analysis);

}  // namespace softsim
