// What a VR body takes from a humanoid, and asks of its nodes.
#include <algorithm>

#include "softsim/rig/puppet.hpp"
#include "softsim/rig/retarget.hpp"
#include "softsim/scene/vr_scene.hpp"
#include "softsim/vr/turns.hpp"

namespace softsim {
namespace {

bool is_movable(const rig::Rig& rig, std::size_t node) { return node != rig::none && !rig::is_in_a_chain(rig, node); }

/// Takes the hand of a figure in a T-pose, facing -Z, to that of one who holds a controller: fingers ahead, thumb up.
Quat grip_of(bool is_left) {
  const double out = is_left ? -1 : 1;
  return rotation_of({Vec3{0, 0, -out}, Vec3{out, 0, 0}, Vec3{0, -1, 0}});
}

void fit_arm(const rig::Rig& rig, std::size_t side, vr::Params& params) {
  std::array<std::size_t, 3> nodes{};
  std::ranges::transform(vr::arm_bones.at(side), nodes.begin(),
                         [&](std::string_view bone) { return rig.node_of_bone(bone); });
  const auto [upper, lower, hand] = nodes;
  if (!std::ranges::all_of(nodes, [&](std::size_t node) { return is_movable(rig, node); }) ||
      !rig.is_under(lower, upper) || !rig.is_under(hand, lower)) {
    return;
  }
  const std::vector<rig::Frame> rest = rig.rest();
  const auto way = [&](std::size_t from, std::size_t to) {
    return rotate(params.avatar.facing, rest[to].origin - rest[from].origin);
  };
  const double out = side == 0 ? -1 : 1;
  const double upper_m = length(way(upper, lower));
  const double lower_m = length(way(lower, hand));
  if (!(std::min(upper_m, lower_m) > 1e-4 && upper_m + lower_m < 1e4)) return;
  params.avatar.hand_rotations.at(side) =
      normalise(vr::product(grip_of(side == 0), rig::turn_between(way(lower, hand), {out, 0, 0}), params.avatar.facing,
                            rig.rest_rotations()[hand]));
  params.arms.upper_m = upper_m;
  params.arms.lower_m = lower_m;
  params.arms.shoulder_m = way(rig.node_of_bone("head"), upper) + Vec3{0, params.torso.trunk_m / 2, 0};
  params.arms.shoulder_m.x *= out;
}

double trunk_of(const rig::Rig& rig) {
  const std::vector<rig::Frame> rest = rig.rest();
  return length(rest[rig.node_of_bone("head")].origin - rest[rig.node_of_bone("hips")].origin);
}

}  // namespace

bool suits_avatar(const Scene& scene) {
  const rig::Rig& rig = scene.rig;
  const std::size_t hips = rig.node_of_bone("hips");
  const std::size_t neck = rig.node_of_bone("neck");
  const std::size_t head = rig.node_of_bone("head");
  return is_movable(rig, hips) && is_movable(rig, head) && (neck == rig::none || is_movable(rig, neck)) &&
         rig.is_under(head, hips) && trunk_of(rig) > 1e-4 && trunk_of(rig) < 1e4;
}

void give_avatar(Scene& scene) {
  vr::Params& params = scene.vr;
  params.has_avatar = true;
  params.avatar.facing = rig::turn_to_face(scene.rig, scene.model && scene.model->faces_plus_z);
  params.torso.trunk_m = trunk_of(scene.rig);
  for (const std::size_t side : {0U, 1U}) fit_arm(scene.rig, side, params);
}

std::string own_tracker_of(const rig::Node& node) { return "rig." + (node.bone.empty() ? node.name : node.bone); }

void release_nodes(Scene& scene) {
  rig::Rig& rig = scene.rig;
  vr::Params& params = scene.vr;
  std::vector<std::size_t> moved;
  for (vr::Pad& pad : params.pads) {
    if (pad.node.empty()) continue;
    auto node = static_cast<std::size_t>(std::ranges::find(rig.nodes, pad.node, &rig::Node::name) - rig.nodes.begin());
    if (node == rig.nodes.size()) node = rig.node_of_bone(pad.node);
    if (node != rig::none) pad.node = rig.nodes[node].name;
    moved.push_back(node);
  }
  for (std::size_t side = 0; params.has_avatar && side < 2; ++side) {
    std::optional<Quat>& rotation = params.avatar.hand_rotations.at(side);
    const auto is_its = [&](const vr::Hand& hand) { return hand.is_left() == (side == 0); };
    if (std::ranges::none_of(params.hands, is_its)) rotation.reset();
    for (std::size_t bone = 0; rotation && bone < 3; ++bone)
      moved.push_back(rig.node_of_bone(vr::arm_bones.at(side).at(bone)));
  }
  if (params.has_avatar)
    moved.insert(moved.end(), {rig.node_of_bone("hips"), rig.node_of_bone("neck"), rig.node_of_bone("head")});
  std::erase(moved, rig::none);
  if (scene.model && !moved.empty() && rig.nodes[0].follow.empty()) rig.nodes[0].follows = false;
  for (const std::size_t index : moved) {
    rig::Node& node = rig.nodes[index];
    if (!std::exchange(node.follows, true)) node.follow = own_tracker_of(node);
  }
}

}  // namespace softsim
