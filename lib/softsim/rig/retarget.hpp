#pragma once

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
};

/// Makes the bones of `rig` follow the result. Node 0 is the one that moves the whole model. It leaves alone a rig that
/// has no hips and head, or whose node 0 has been given a tracker, and a recording that has no head.
Retargeting retarget(Rig& rig, bool faces_plus_z, const Trace& trace, const std::string& place);

}  // namespace softsim::rig
