#pragma once

#include <span>
#include <string>

#include "softsim/probe/chain_tally.hpp"
#include "softsim/probe/evidence.hpp"

namespace softsim {

/// The key `rig` of a run's findings: the lint, and for each chain its tally, its ringdown and its motion at rest.
Json rig_findings(const Job& job, std::span<const ChainTally> tallies, double teleports, const q8::Engine& engine,
                  const Progress& progress);

/// The same from a run of its own. With `has_rates`, each chain also has `rates`, as `chain_rates_report` gives it.
Json rig_evidence(const Scene& scene, const InputOptions& input, const Job& job, bool has_rates,
                  const q8::Engine& engine, const Progress& progress);

/// One metric of one of those chains.
Finding chain_finding(const Json& chain, std::string_view metric);

}  // namespace softsim
