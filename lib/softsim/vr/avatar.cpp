// Poses a rig by changing the trackers that its bones follow (spec 16.8).
#include <algorithm>

#include "softsim/vr/tick.hpp"

namespace softsim::vr {
namespace {

class Poser {
 public:
  explicit Poser(const Tick& tick)
      : tick_(&tick), bones_(&tick.model.skeleton), world_(tick.scratch.world), rotations_(tick.scratch.rotations) {}

  /// Brings the nodes from `first` on up to date with the row.
  void pose_from(std::size_t first) const {
    const rig::Layout& layout = tick_->layout;
    for (const std::size_t index : std::span(std::ranges::lower_bound(bones_->nodes, first), bones_->nodes.end())) {
      const rig::Node& node = layout.rig.nodes[index];
      const rig::Mount& mount = layout.mounts[index];
      const auto [t, q] = mount.tracker == none ? Pose{node.translation_m, node.rotation} : tracker_of(index);
      world_[index] = rig::compose(world_[mount.parent], rig::scaled(rig::frame_of(q, t), node.scale));
      rotations_[index] = normalise(multiply(rotations_[mount.parent], q));
    }
  }

  [[nodiscard]] const Vec3& place_of(std::size_t node) const { return world_[node].origin; }
  [[nodiscard]] const Quat& rotation_of(std::size_t node) const { return rotations_[node]; }
  [[nodiscard]] std::size_t parent_of(std::size_t node) const { return tick_->layout.mounts[node].parent; }

  /// Takes the axes of a figure that faces -Z to where the node now carries them.
  [[nodiscard]] Quat stance_of(std::size_t node) const {
    return product(rotations_[node], inverse(bones_->rest_rotations[node]), inverse(bones_->facing));
  }

  void turn(std::size_t node, const Quat& rotation) const {
    tracker_of(node).rotation = normalise(multiply(inverse(rotations_[parent_of(node)]), rotation));
    pose_from(node);
  }

  void put_at(std::size_t node, const Pose& pose) const {
    tracker_of(node).position_m = rig::into(world_[parent_of(node)], pose.position_m);
    turn(node, pose.rotation);
  }

  void shift(std::size_t node, const Vec3& by_m) const {
    tracker_of(node).position_m = tracker_of(node).position_m + back(world_[parent_of(node)], by_m);
    pose_from(node);
  }

  /// Turns the head further, in the world. The neck takes its share.
  void look(const Quat& further) const {
    const Quat head = multiply(further, rotations_[bones_->head]);
    if (const std::size_t neck = bones_->neck; neck != none) {
      turn(neck, multiply(toward(further, tick_->params().avatar.neck_share), rotations_[neck]));
    }
    turn(bones_->head, head);
  }

  /// The bone is also rolled so that its elbow bends about `hinge`, which leaves nothing to the path that it took.
  void point(std::size_t node, std::size_t child, const Vec3& goal, const Vec3& hinge) const {
    const Vec3 from = place_of(child) - place_of(node);
    const Vec3 to = unit(goal - place_of(node), up);
    const Vec3 side = side_of(from);
    const Quat swing = between(from, to, {side.x, side.y, side.z, 0});
    const Vec3 own = rotate(swing, wedge(from, rotate(stance_of(node), rig::identity.z)));
    turn(node, product(between(own, hinge, {to.x, to.y, to.z, 0}), swing, rotations_[node]));
  }

 private:
  [[nodiscard]] Pose& tracker_of(std::size_t node) const {
    return tick_->state.row[tick_->layout.mounts[node].tracker];
  }

  const Tick* tick_;
  const Skeleton* bones_;
  std::span<rig::Frame> world_;
  std::span<Quat> rotations_;
};

void stand_on_torso(const Tick& tick, const Poser& poser) {
  const Skeleton& bones = tick.model.skeleton;
  const auto& [center_m, q] = tick.state.bodies.back().pose;
  const Quat turn = multiply(q, bones.facing);
  const Vec3 neck = center_m + rotate(q, {0, tick.params().torso.trunk_m * 0.5, 0});
  poser.put_at(bones.hips, {neck + rotate(turn, bones.rest[bones.hips].origin - bones.rest[bones.head].origin),
                            multiply(turn, bones.rest_rotations[bones.hips])});
}

void reach_for_hand(const Tick& tick, const Poser& poser, std::size_t hand) {
  const std::optional<Quat>& grip = tick.params().avatar.hand_rotations[tick.params().hands[hand].is_left() ? 0 : 1];
  if (!grip) return;
  const auto [upper, lower, end] = tick.model.skeleton.arms[hand];
  const Pose& goal = tick.state.bodies[hand].pose;
  const Limb limb = bend(poser.place_of(upper), goal.position_m,
                         rotate(tick.state.bodies.back().pose.rotation, tick.state.hands[hand].pole),
                         length(poser.place_of(lower) - poser.place_of(upper)),
                         length(poser.place_of(end) - poser.place_of(lower)), tick.params().arms.reach);
  poser.point(upper, lower, limb.elbow_m, limb.hinge);
  poser.point(lower, end, limb.wrist_m, limb.hinge);
  poser.turn(end, multiply(goal.rotation, *grip));
}

void displace(const Tick& tick, const Poser& poser, std::size_t pad) {
  const Body& body = tick.model.bodies[pad];
  const Vec3 offset_m = tick.state.bodies[pad].pose.position_m - tick.state.bodies[pad].target.position_m;
  if (body.node != none) poser.shift(body.node, offset_m);
  if (body.tracker == none) return;
  tick.state.row[body.tracker].position_m = tick.state.row[body.tracker].position_m + offset_m;
  poser.pose_from(0);
}

}  // namespace

void override_avatar(const Tick& tick) {
  const Poser poser(tick);
  poser.pose_from(0);
  if (!tick.params().has_avatar) return;
  const Avatar& avatar = tick.params().avatar;
  const Skeleton& bones = tick.model.skeleton;
  State& state = tick.state;
  const bool is_calibrating = tick.number <= avatar.calibrate_tick;
  const Quat& headset = tick.input[tick.model.head_tracker].rotation;
  if (is_calibrating) state.view = headset;
  if (avatar.hips == Hips::controller) {
    const Pose& controller = tick.input[tick.model.controller];
    if (is_calibrating) state.base = controller;
    const Quat& space = state.play_space.rotation;
    const Vec3 travel_m = (controller.position_m - state.base.position_m) * tick.params().play_space.scale;
    poser.put_at(bones.hips, {poser.place_of(bones.hips) + rotate(space, travel_m),
                              product(space, controller.rotation, inverse(state.base.rotation), inverse(space),
                                      poser.rotation_of(bones.hips))});
  }
  if (avatar.head == Head::view) {
    const Quat chest = poser.stance_of(poser.parent_of(bones.neck == none ? bones.head : bones.neck));
    poser.look(product(chest, inverse(state.view), headset, inverse(chest)));
  }
}

Pose target_of_pad(const Tick& tick, std::size_t pad) {
  const Body& body = tick.model.bodies[pad];
  const Pose& own = tick.model.parts[pad].pose;
  if (body.tracker != none) return put(tick.state.row[body.tracker], own);
  if (body.node == none) return own;
  return {rig::at(tick.scratch.world[body.node], own.position_m),
          normalise(multiply(tick.scratch.rotations[body.node], own.rotation))};
}

void pose_avatar(const Tick& tick) {
  const Poser poser(tick);
  const Avatar& avatar = tick.params().avatar;
  const Skeleton& bones = tick.model.skeleton;
  if (tick.params().has_avatar) {
    if (avatar.hips == Hips::torso) stand_on_torso(tick, poser);
    if (avatar.head == Head::headset) {
      poser.look(product(tick.state.head.rotation, bones.facing, bones.rest_rotations[bones.head],
                         inverse(poser.rotation_of(bones.head))));
    }
  }
  for (const std::size_t pad : tick.model.pads) displace(tick, poser, pad);
  for (std::size_t hand = 0; hand < tick.model.arms(); ++hand) reach_for_hand(tick, poser, hand);
}

}  // namespace softsim::vr
