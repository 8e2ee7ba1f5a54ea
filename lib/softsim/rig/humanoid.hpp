#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "softsim/trace/trace.hpp"

/// The bones of a person, by the names that VRM gives them.
namespace softsim::rig {

/// Those that a recording drives. Fingers, eyes and the jaw stay at rest.
inline constexpr std::array<std::string_view, 22> body_bones{
    "hips",          "spine",         "chest",        "upperChest",   "neck",          "head",
    "leftShoulder",  "leftUpperArm",  "leftLowerArm", "leftHand",     "rightShoulder", "rightUpperArm",
    "rightLowerArm", "rightHand",     "leftUpperLeg", "leftLowerLeg", "leftFoot",      "leftToes",
    "rightUpperLeg", "rightLowerLeg", "rightFoot",    "rightToes"};

/// The tracker of a skeleton that stands for each bone. Only the hips, head, hands and feet are found by name, and the
/// rest by where they lie between those. `spine` names the model's bones between its hips and its neck, from below.
/// Empty unless the trace is a skeleton with a head above its hips.
std::map<std::string, std::size_t> find_body_joints(const Trace& trace, std::span<const std::string> spine);

}  // namespace softsim::rig
