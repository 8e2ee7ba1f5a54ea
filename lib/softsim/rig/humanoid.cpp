#include "softsim/rig/humanoid.hpp"

#include <algorithm>
#include <vector>

#include "softsim/core/text.hpp"
#include "softsim/rig/rig.hpp"

namespace softsim::rig {
namespace {

using BodyJoints = std::map<std::string, std::size_t>;

std::size_t joint_named(const Trace& trace, std::string_view name) {
  const auto found = std::ranges::find(trace.trackers, name, &Tracker::name);
  return found == trace.trackers.end() ? none : static_cast<std::size_t>(found - trace.trackers.begin());
}

/// Less what it shares with the head's and the hips', which is the name of a character.
std::string own_name(const Trace& trace, std::size_t joint) {
  const std::string& name = trace.trackers[joint].name_in_file;
  auto start = name.end();
  for (const char* other : {"head", "hips"}) {
    start = std::min(start, std::ranges::mismatch(name, trace.trackers[joint_named(trace, other)].name_in_file).in1);
  }
  return squash(std::string(start, name.end()));
}

std::size_t foot_of(const Trace& trace, const std::string& side) {
  for (std::size_t joint = 0; joint < trace.trackers.size(); ++joint) {
    const std::string name = squash(trace.trackers[joint].name);
    for (const std::string word : {"foot", "ankle"}) {
      for (const std::string& ending : {side + word, side[0] + word, word + side, word + side[0]}) {
        if (name.ends_with(ending) && own_name(trace, joint).find("ik") == nowhere) return joint;
      }
    }
  }
  return none;
}

/// From the top joint down to `joint`.
std::vector<std::size_t> line_to(const Trace& trace, std::size_t joint) {
  std::vector<std::size_t> line;
  for (; joint != none; joint = trace.skeleton[joint].parent.value_or(none)) line.push_back(joint);
  std::ranges::reverse(line);
  return line;
}

/// Gives `bones`, which start at the limb's end, to the joints that bend. Returns how many joints the limb shares
/// with the trunk, or 0 if it is too short to be one.
std::size_t add_limb(const Trace& trace, std::span<const std::size_t> trunk, std::size_t end, const std::string& side,
                     std::span<const std::string_view> bones, BodyJoints& joints) {
  std::vector<std::size_t> limb = line_to(trace, end);
  const auto shared = std::ranges::mismatch(limb, trunk).in1 - limb.begin();
  limb.erase(limb.begin(), limb.begin() + shared);
  std::erase_if(limb, [&](std::size_t joint) {
    const std::string name = own_name(trace, joint);
    return name.find("twist") != nowhere || name.find("roll") != nowhere || name.find("dummy") != nowhere;
  });
  // Where a hand hangs from a wrist, as in SMPL's and the Kinect's skeletons, the wrist is the humanoid's hand.
  if (limb.size() > 3 && own_name(trace, limb[limb.size() - 2]).find("wrist") != nowhere) limb.pop_back();
  if (limb.size() < 3) return 0;
  for (std::size_t index = 0; index < std::min(limb.size(), bones.size()); ++index) {
    joints[side + std::string(bones[index])] = limb[limb.size() - 1 - index];
  }
  return static_cast<std::size_t>(shared);
}

}  // namespace

BodyJoints find_body_joints(const Trace& trace, std::span<const std::string> spine) {
  if (trace.skeleton.empty()) return {};
  const std::vector<std::size_t> trunk = line_to(trace, joint_named(trace, "head"));
  const auto hips = static_cast<std::size_t>(std::ranges::find(trunk, joint_named(trace, "hips")) - trunk.begin());
  if (hips + 1 >= trunk.size()) return {};
  BodyJoints joints{{"hips", trunk[hips]}, {"head", trunk.back()}};
  constexpr std::array<std::string_view, 4> arm{"Hand", "LowerArm", "UpperArm", "Shoulder"};
  constexpr std::array<std::string_view, 3> leg{"Foot", "LowerLeg", "UpperLeg"};
  std::size_t up_to_arms = 0;
  for (const std::string side : {"left", "right"}) {
    up_to_arms = std::max(up_to_arms, add_limb(trace, trunk, joint_named(trace, side + "_hand"), side, arm, joints));
    const std::size_t foot = foot_of(trace, side);
    if (add_limb(trace, trunk, foot, side, leg, joints) == 0) continue;
    const auto toes = std::ranges::find(trace.skeleton, std::optional(foot), &RestJoint::parent);
    if (toes != trace.skeleton.end()) joints[side + "Toes"] = static_cast<std::size_t>(toes - trace.skeleton.begin());
  }
  // The joint that carries the arms is the top of the chest, unless it is the neck, as in 3ds Max's skeletons.
  std::size_t top = std::clamp(up_to_arms == 0 ? trunk.size() - 2 : up_to_arms - 1, hips, trunk.size() - 2);
  if (top > hips && own_name(trace, trunk[top]).find("neck") != nowhere) --top;
  if (top + 2 < trunk.size()) joints["neck"] = trunk[top + 1];
  for (std::size_t index = 0; index < spine.size(); ++index) {
    joints[spine[index]] = trunk[hips + (2 * (top - hips) * (index + 1) + spine.size()) / (2 * spine.size())];
  }
  return joints;
}

}  // namespace softsim::rig
