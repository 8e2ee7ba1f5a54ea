#pragma once

#include "softsim/core/progress.hpp"
#include "softsim/probe/ringdown.hpp"
#include "softsim/trace/signal.hpp"

namespace softsim {

/// The object that `ringdown --signal --json` prints. Of the options, only `modes` and an empty `amplitudes_q8` apply.
/// If one fit describes the decay, `fitted` receives its value at each sample, and NaN outside its span.
Json ringdown_report(const Signal& signal, const RingdownOptions& options, const Progress& progress,
                     std::vector<double>* fitted = nullptr);

}  // namespace softsim
