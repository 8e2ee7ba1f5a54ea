#pragma once

#include "softsim/probe/tune.hpp"

namespace softsim {

/// The one-point spring that best stands in for a tissue on one recording, and its error on another. docs/tissue.md
/// gives the method and the keys.
Json tissue_tune_report(const TuneOptions& options, const Progress& progress);

}  // namespace softsim
