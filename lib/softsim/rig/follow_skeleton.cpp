// Each bone turns from its rest as the skeleton's joint does from its own, so the two need share no axes or pose.
#include <fmt/format.h>

#include <algorithm>

#include "softsim/core/error.hpp"
#include "softsim/rig/humanoid.hpp"
#include "softsim/rig/puppet.hpp"

namespace softsim::rig {
namespace {

struct Performer {
  const Trace* trace;
  std::map<std::string, std::size_t> joints;

  [[nodiscard]] bool has(const std::string& bone) const { return joints.contains(bone); }
  [[nodiscard]] Vec3 place_of(const std::string& bone) const {
    return trace->skeleton[joints.at(bone)].rest.position_m;
  }
};

Vec3 nearest_axis(const Vec3& v) {
  const std::size_t axis = std::ranges::max({0U, 1U, 2U}, {}, [&](std::size_t each) { return std::abs(v[each]); });
  Vec3 result;
  result[axis] = v[axis] < 0 ? -1 : 1;
  return result;
}

/// The turn that makes the figure stand and face as the performer does at rest.
Quat facing_of(const Figure& figure, const Performer& performer, const std::string& place) {
  const Vec3 upward = nearest_axis(performer.place_of("head") - performer.place_of("hips"));
  Vec3 across;
  bool stands = true;
  for (const std::string bone : {"UpperLeg", "UpperArm", "Hand"}) {
    if (!performer.has("left" + bone) || !performer.has("right" + bone)) continue;
    across = across + (performer.place_of("right" + bone) - performer.place_of("left" + bone));
  }
  if (performer.has("leftFoot")) stands = dot(performer.place_of("leftFoot") - performer.place_of("hips"), upward) < 0;
  across = across - upward * dot(across, upward);
  if (!stands || !(length(across) > 0.1 * length(performer.place_of("head") - performer.place_of("hips")))) {
    throw Error(place,
                "its skeleton at rest is not a standing figure with a left and a right, so it cannot be retargeted",
                "Export it with a T-pose or an A-pose as its rest pose, or move the whole model with --follow hips");
  }
  across = unit(across, {});
  return multiply(rotation_of({across, upward, cross(across, upward)}),
                  inverse(rotation_of({figure.right, up, cross(figure.right, up)})));
}

/// What points a limb's bone the way that the performer's does at rest, as from a T-pose to an A-pose.
Quat alignment_of(const std::string& bone, const Figure& figure, const Performer& performer, const Quat& facing) {
  constexpr std::array<std::array<std::string_view, 3>, 5> limbs{{{"UpperArm", "UpperArm", "LowerArm"},
                                                                  {"LowerArm", "LowerArm", "Hand"},
                                                                  {"Hand", "LowerArm", "Hand"},
                                                                  {"UpperLeg", "UpperLeg", "LowerLeg"},
                                                                  {"LowerLeg", "LowerLeg", "Foot"}}};
  for (const auto& [ending, from, to] : limbs) {
    if (!bone.ends_with(ending)) continue;
    const std::string side = bone.substr(0, bone.size() - ending.size());
    const std::string head = side + std::string(from);
    const std::string tail = side + std::string(to);
    if (!figure.has(head) || !figure.has(tail)) break;
    return multiply(turn_between(rotate(facing, figure.place_of(tail) - figure.place_of(head)),
                                 performer.place_of(tail) - performer.place_of(head)),
                    facing);
  }
  return facing;
}

/// Of the top of the leg above the floor. A skeleton that is not built on the floor gets ankles of the usual height.
template <typename Body>
double standing_height(const Body& body) {
  const Vec3 top = body.place_of("leftUpperLeg");
  const Vec3 knee = body.place_of("leftLowerLeg");
  const Vec3 foot = body.place_of("leftFoot");
  const double leg_m = length(knee - top) + length(foot - knee);
  const bool is_on_floor = foot.y > 0 && foot.y < 0.3 * leg_m && top.y - foot.y > 0.8 * leg_m;
  return leg_m + (is_on_floor ? foot.y : 0.1 * leg_m);
}

}  // namespace

Puppetry follow_skeleton(const Figure& figure, const Trace& trace, const std::string& place) {
  std::vector<std::string> spine{"spine", "chest", "upperChest"};
  std::erase_if(spine, [&](const std::string& bone) { return !figure.has(bone); });
  const Performer performer{&trace, find_body_joints(trace, spine)};
  if (performer.joints.empty()) return {};
  const Quat facing = facing_of(figure, performer, place);

  Puppetry puppetry{.lead = &trace.trackers[performer.joints.at("hips")]};
  std::vector<std::pair<const Tracker*, Quat>> sources;
  for (const std::string_view name : body_bones) {
    const std::string bone(name);
    if (!figure.has(bone) || !performer.has(bone)) continue;
    const std::size_t joint = performer.joints.at(bone);
    puppetry.bones.push_back(bone);
    puppetry.trackers.push_back(trace.trackers[joint].name);
    sources.emplace_back(&trace.trackers[joint], multiply(inverse(trace.skeleton[joint].rest.rotation),
                                                          alignment_of(bone, figure, performer, facing)));
  }
  for (const auto& [bone, limb] : {std::pair("leftUpperArm", "left arm"),
                                   {"rightUpperArm", "right arm"},
                                   {"leftUpperLeg", "left leg"},
                                   {"rightUpperLeg", "right leg"}}) {
    if (!figure.has(bone) || performer.has(bone)) continue;
    puppetry.warnings.push_back(fmt::format("no {} was found in its skeleton, so the model's stays at rest", limb));
  }
  const bool has_legs = std::ranges::all_of(std::array{"leftUpperLeg", "leftLowerLeg", "leftFoot", "rightUpperLeg"},
                                            [&](const char* bone) { return figure.has(bone) && performer.has(bone); });
  const auto trunk_m = [](const auto& body) { return length(body.place_of("head") - body.place_of("hips")); };
  puppetry.scale =
      has_legs ? standing_height(figure) / standing_height(performer) : trunk_m(figure) / trunk_m(performer);
  if (!(puppetry.scale > 1e-6 && puppetry.scale < 1e6)) {
    throw Error(place, "its skeleton or the model's has no size, so it cannot be retargeted", "Check both at rest");
  }
  puppetry.pinned =
      has_legs ? std::vector<std::string>{"leftUpperLeg", "rightUpperLeg"} : std::vector<std::string>{"hips"};
  std::vector<const Tracker*> pins;
  pins.reserve(puppetry.pinned.size());
  for (const std::string& bone : puppetry.pinned) pins.push_back(&trace.trackers[performer.joints.at(bone)]);
  puppetry.move = [sources, pins, lead = puppetry.lead](std::size_t sample, std::span<Quat> turns) {
    const double time_s = lead->samples[sample].time_s;
    for (std::size_t index = 0; index < sources.size(); ++index) {
      turns[index] = multiply(pose_at(*sources[index].first, time_s).rotation, sources[index].second);
    }
    return lerp(pose_at(*pins.front(), time_s).position_m, pose_at(*pins.back(), time_s).position_m, 0.5);
  };
  puppetry.account =
      fmt::format("its skeleton drives {} of the model's bones, and its travel is scaled by {:.3g} to the {}",
                  sources.size(), puppetry.scale, has_legs ? "model's legs" : "model's trunk");
  return puppetry;
}

}  // namespace softsim::rig
