#pragma once

#include <cstdint>
#include <span>

#include "softsim/vr/tick.hpp"

/// The VR body's tick (spec 16.2). Each leaves in `State::row` the poses that points and chains are to follow.
namespace softsim::vr {

/// `layout` is the scene's rig, which may be empty. `input` has a pose for each of the scene's trackers.
void seat(const Model& model, const rig::Layout& layout, State& state, Scratch& scratch, std::span<const Pose> input);

/// `scratch` has been through `seat`. It allocates only for more contacts or events than any tick before had.
void step(Tick tick);

}  // namespace softsim::vr
