#pragma once

#include <span>
#include <string>
#include <vector>

#include "softsim/rig/rig.hpp"
#include "softsim/trace/trace.hpp"

namespace softsim::rig {

/// A recording, fitted to a humanoid. docs/avatars.md gives the method.
struct Retargeting {
  /// One for each bone that is driven, in its parent's frame, and one for each of the recording's own that a node
  /// follows, at the model's scale. All are named "rig.NAME". Empty if nothing was fitted.
  std::vector<Tracker> trackers;
  std::vector<std::string> sources;  ///< The recording's trackers that they were made from.
  std::vector<std::string> warnings;
  std::string account;  ///< What was assumed, in words.
  double scale = 1;     ///< A position of the recording is scaled by this, and then lifted.
  double lift_m = 0;
};

/// What a VR body keeps for itself.
struct Leeway {
  bool drives_bones = true;
  std::span<const std::string> kept;  ///< Trackers that a node is to follow as they are.
};

/// Makes the bones of `rig` follow the result. Node 0 is the one that moves the whole model. It leaves alone a rig that
/// has no hips and head, or whose node 0 has been given a tracker, and a recording that has no head.
Retargeting retarget(Rig& rig, bool faces_plus_z, const Trace& trace, const std::string& place,
                     const Leeway& leeway = {});

/// The turn about +Y that makes a humanoid at rest face -Z.
Quat turn_to_face(const Rig& rig, bool faces_plus_z);

/// Whether a node is a joint of a chain, or lies between two.
bool is_in_a_chain(const Rig& rig, std::size_t node);

}  // namespace softsim::rig
