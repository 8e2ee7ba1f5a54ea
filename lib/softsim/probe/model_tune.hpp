#pragma once

#include "softsim/probe/tune.hpp"

namespace softsim {

/// The object that `tune --json` prints for a model file: the values that best keep its look at another rate or scale.
/// It writes them into a copy of the file, if there is an output. docs/chain-probes.md gives the method.
Json model_tune_report(const TuneOptions& options, const Progress& progress);

}  // namespace softsim
