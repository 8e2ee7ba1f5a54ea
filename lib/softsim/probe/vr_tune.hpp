#pragma once

#include "softsim/probe/tune.hpp"

namespace softsim {

/// The least force budget of the hands, or of the part named, that keeps their lag on a recording under a limit.
/// docs/vr-probes.md gives the method. `options` has a scene.
Json vr_tune_report(const TuneOptions& options, const Progress& progress);

}  // namespace softsim
