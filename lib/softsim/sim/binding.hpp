#pragma once

#include <memory>
#include <string>
#include <vector>

#include "softsim/rig/retarget.hpp"
#include "softsim/scene/scene.hpp"

namespace softsim {

/// Which tracker of a recording each part of a scene follows.
struct Binding {
  std::shared_ptr<const Trace> trace;
  rig::Retargeting fitted;
  std::vector<std::string> assumptions;

  /// By the name that the bound scene has for it.
  [[nodiscard]] const Tracker& tracker(const std::string& name) const;
};

/// Names a tracker in each part of `scene`, and fits the recording to its model if that is a humanoid. A part that
/// names none follows `hips`, or else `head`, or else the only tracker, or else the only one with a rotation; a node
/// takes `root` before those. Throws, naming `place`, for a tracker that the trace lacks. `animation`, which may be
/// null, plays under a VR body.
std::shared_ptr<const Binding> bind_to_trace(Scene& scene, std::shared_ptr<const Trace> trace, const Trace* animation,
                                             const std::string& place);

/// The one that a part follows. An empty `wanted` leaves the choice to the trace.
const Tracker& tracker_for(const std::string& wanted, const Trace& trace, const std::string& place);

/// For a run with no recording.
void bind_to_nothing(Scene& scene);

}  // namespace softsim
