#pragma once

#include <optional>

#include "softsim/core/progress.hpp"
#include "softsim/probe/deadzone.hpp"
#include "softsim/trace/signal.hpp"

namespace softsim {

/// Both are in the signal's own unit.
struct SignalRestOptions {
  std::optional<double> rest;       ///< Where it should end. By default 0.
  std::optional<double> tolerance;  ///< How far from there still counts as rest. By default, what noise could hide.
};

/// Throws if options for a plant come with a signal, or the other way about.
void require_one_kind(bool has_signal, const DeadzoneChoices& for_plant, const SignalRestOptions& for_signal);

/// The object that `deadzone --signal --json` prints: how the signal ends. It judges the last quarter, or all of it if
/// the user chose where it starts. That is evidence of one motion, and no proof about others.
Json deadzone_report(const Signal& signal, const SignalRestOptions& options, const Progress& progress);

}  // namespace softsim
