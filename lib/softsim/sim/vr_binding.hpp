#pragma once

#include <string>
#include <vector>

#include "softsim/sim/binding.hpp"
#include "softsim/sim/events.hpp"

/// What a VR body takes from a recording.
namespace softsim {

/// Gives a humanoid a VR body if it has none and `binding.trace` is of a headset and hands. Then fits that body, and
/// the model, to the recording and to `animation`, which may be null. Returns false, and does nothing, if there is no
/// VR body.
bool bind_vr_body(Scene& scene, const Trace* animation, const std::string& place, Binding& binding);

/// Turns the recording's grip columns into grabs or pulls. Returns what it assumed.
std::vector<std::string> take_grips(vr::Params& params, const Trace& trace, const RowClock& time_of,
                                    std::int64_t ticks);

/// The input of a run with no recording: every tracker at the origin, but for the bones that a VR body holds at rest.
std::vector<Pose> idle_row(const Model& model);

}  // namespace softsim
