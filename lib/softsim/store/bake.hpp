#pragma once

#include <optional>
#include <string>

#include "softsim/sim/simulate.hpp"

namespace softsim {

/// A GLB of the run's rig, with its motion at every tick as the first animation. `model` is what `pack_model` gave for
/// the rig's model. Without it, the file has the rig's nodes alone. Throws, naming `place`, if the model is not the
/// rig's.
std::string bake(const Job& job, const std::optional<std::string>& model, const std::string& place,
                 const Progress& progress);

}  // namespace softsim
