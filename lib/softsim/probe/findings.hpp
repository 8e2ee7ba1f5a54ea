#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "softsim/probe/books.hpp"
#include "softsim/probe/bulk_tally.hpp"
#include "softsim/probe/chain_tally.hpp"
#include "softsim/probe/deadzone.hpp"
#include "softsim/probe/ringdown.hpp"
#include "softsim/probe/vr_tally.hpp"

/// The probes that every run gets.
namespace softsim {

/// What the trajectory shows. It is exact, so a replay reproduces it.
struct Measurements {
  Books books;
  std::vector<Summary> summaries;  ///< One for each point.
  std::uint64_t final_hash = 0;
  std::int64_t final_checksum = 0;
  std::vector<ChainTally> chains;
  double teleports = 0;  ///< That carried the chains.
  VrTally vr;
  BulkTally bulk;
};

/// A run and its measuring, between two blocks.
struct Midpoint {
  /// At row 0.
  explicit Midpoint(const Job& job)
      : state(seated(job)), books(job.model, {}), chains(job.scene.rig.chains.size()), vr(job.model), bulk(job.model) {}

  State state;
  Books books;
  std::vector<ChainTally> chains;
  VrTally vr;
  BulkTally bulk;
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
Json findings(const Job& job, std::int64_t every, const Measurements& measurements, const Analysis& analysis,
              const q8::Engine& engine, const Progress& progress);

}  // namespace softsim
