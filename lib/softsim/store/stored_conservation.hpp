#pragma once

#include <string>

#include "softsim/probe/conservation.hpp"

namespace softsim {

/// The object that `conservation --json` prints. `target` is a run file, a scene file or a preset.
/// A run's ledgers come from its stored trajectory. One that lacks whole rows is verified and replayed.
Json conservation_of(const std::string& target, const SceneOptions& settings, const InputOptions& input,
                     const ConservationOptions& options, const Progress& progress);

}  // namespace softsim
