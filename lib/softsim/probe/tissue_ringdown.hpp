#pragma once

#include <cstddef>
#include <string>

#include "softsim/probe/ringdown.hpp"
#include "softsim/scene/plant.hpp"

namespace softsim {

/// Whether a probe that is given `plant` is of a tissue: that is its preset, its part, or all that its scene can ring.
bool is_of_tissue(const PlantOptions& plant);

/// The scene of such a plant, with that tissue alone in it.
Scene tissue_scene_of(const PlantOptions& plant);

/// How a tissue rings along an axis after a kick that is small enough to be linear, with gravity off.
Reading ring_tissue(const bulk::tissue::Params& tissue, std::size_t axis, double rate_hz);

/// The object that `ringdown --json` prints for a tissue. docs/tissue.md gives the method and the keys.
Json tissue_ringdown_report(const PlantOptions& plant, const RingdownOptions& options, const Progress& progress);

}  // namespace softsim
