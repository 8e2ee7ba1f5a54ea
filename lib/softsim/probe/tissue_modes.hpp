#pragma once

#include <vector>

#include "softsim/bulk/tissue.hpp"
#include "softsim/probe/mode.hpp"

namespace softsim {

/// A mode of a tissue's mesh, in the limit of small motions. It owes nothing to the solver.
struct TissueMode {
  Pole pole;    ///< Its frequency is the undamped mode's, and its damping is what that shape would have.
  Vec3 shares;  ///< Of the tissue's mass, that a shake along each of the tracker's axes sets going in it.
};

/// The lowest twelve, or as many as there are.
std::vector<TissueMode> modes_of(const bulk::tissue::Model& model);

}  // namespace softsim
