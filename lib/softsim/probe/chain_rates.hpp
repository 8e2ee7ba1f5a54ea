#pragma once

#include "softsim/probe/rates.hpp"

namespace softsim {

/// The object that `rates --json` prints for chains: how each swings at each rate. docs/chain-probes.md gives the
/// method.
Json chain_rates_report(const Scene& scene, const InputOptions& input, const RatesOptions& options,
                        const Progress& progress);

}  // namespace softsim
