#pragma once

#include <cstddef>
#include <string>

#include "softsim/core/json.hpp"
#include "softsim/core/progress.hpp"
#include "softsim/probe/ringdown.hpp"

namespace softsim {

/// How one chain rings after a small step of its root, alone, in its rest pose and with no collider.
/// docs/chain-probes.md gives the method and the keys.
Json ring_chain(const rig::Rig& rig, std::size_t chain, double rate_hz);

/// Whether a probe that is given `part` is of the scene's chains: it names one, or the scene has nothing else.
bool is_of_chains(const Scene& scene, const std::string& part);

/// The chains that `part` names: one, or all if it is empty. Throws for an unknown one.
std::vector<std::size_t> chains_named(const Scene& scene, const std::string& part);

/// `scene`, `solver`, `profile` and `profile_checked`, with which every report on chains starts.
Json chain_report_head(const Scene& scene);

/// The object that `ringdown --json` prints for chains.
Json chain_ringdown_report(const PlantOptions& plant, const RingdownOptions& options, const Progress& progress);

}  // namespace softsim
