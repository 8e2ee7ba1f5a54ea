// The torso's target and the arms, from a head and two hands (spec 16.5 and 16.7).
#include <algorithm>
#include <cmath>

#include "softsim/vr/tick.hpp"

namespace softsim::vr {
namespace {

/// `v` is the right arm's.
Vec3 for_arm(const Tick& tick, std::size_t hand, const Vec3& v) {
  return {tick.params().hands[hand].is_left() ? -v.x : v.x, v.y, v.z};
}

double wanted_yaw(const Tick& tick, const Pose& head) {
  const Torso& torso = tick.params().torso;
  const double heading = heading_of(head.rotation);
  if (tick.model.hands() < 2) return heading;
  const Vec3 middle = (tick.scratch.bodies[0].target.position_m + tick.scratch.bodies[1].target.position_m) * 0.5;
  const Vec3 m = rotate(yawed(-heading), middle - head.position_m);
  return heading + math::atan2(-m.x, -m.z) * (torso.hand_yaw_share * rig::within(-m.z / torso.hand_yaw_full_m, 0, 1));
}

/// `v` leads from the shoulder of an upright torso to the hand's target. Returns whether the torso leans for it.
bool keep_reaching(const Tick& tick, const Vec3& v, HandState& hand) {
  const Arms& arms = tick.params().arms;
  const double full_m = arms.upper_m + arms.lower_m;
  if (length(v) > full_m * arms.reach) {
    hand.waited_s = hand.waited_s + tick.step_s;
    if (hand.waited_s >= arms.lean_after_s - 1e-9) hand.is_reaching = 1;
  } else {
    hand.waited_s = 0;
    if (length(v) < full_m * arms.lean_until) hand.is_reaching = 0;
  }
  return hand.is_reaching == 1;
}

void lean(const Tick& tick, const Vec3& neck, const Vec3& half, const Quat& facing) {
  const Arms& arms = tick.params().arms;
  Vec3 sum;
  for (std::size_t hand = 0; hand < tick.model.arms(); ++hand) {
    const Vec3 shoulder = neck + rotate(facing, for_arm(tick, hand, arms.shoulder_m) - half);
    const Vec3 v = tick.scratch.bodies[hand].target.position_m - shoulder;
    if (!keep_reaching(tick, v, tick.state.hands[hand])) continue;
    sum = sum + unit({v.x, 0, v.z}, {}) * std::max(length(v) - (arms.upper_m + arms.lower_m) * arms.lean_until, 0.0);
  }
  tick.state.lean_m = lerp(tick.state.lean_m, cap(sum, arms.lean_m).value, tick.ease(arms.lean_per_s));
}

}  // namespace

Pose target_of_torso(const Tick& tick) {
  const Torso& torso = tick.params().torso;
  State& state = tick.state;
  const Pose& head = state.head;
  state.yaw_rad = wrapped(state.yaw_rad + wrapped(wanted_yaw(tick, head) - state.yaw_rad) * tick.ease(torso.yaw_per_s));
  const Vec3 neck = head.position_m + rotate(head.rotation, torso.neck_m);
  const Vec3 half{0, torso.trunk_m * 0.5, 0};
  const Quat facing = yawed(state.yaw_rad);
  if (tick.number > 0) lean(tick, neck, half, facing);
  const Quat rotation = normalise(multiply(between(up, {state.lean_m.x, torso.trunk_m, state.lean_m.z}, {}), facing));
  return {(neck - half * 2) + rotate(rotation, half), rotation};
}

Limb bend(const Vec3& shoulder, const Vec3& goal, const Vec3& pole, double upper_m, double lower_m, double reach) {
  const Vec3 axis = unit(goal - shoulder, up);
  const Vec3 out = unit(flat(pole, axis), side_of(axis));
  const double folded_m = std::max(std::abs(upper_m - lower_m), 1e-6);
  const double span_m = std::max(std::min(length(goal - shoulder), (upper_m + lower_m) * reach), folded_m);
  const double along_m = ((upper_m * upper_m - lower_m * lower_m) + span_m * span_m) / (2 * span_m);
  return {(shoulder + axis * along_m) + out * std::sqrt(std::max(upper_m * upper_m - along_m * along_m, 0.0)),
          shoulder + axis * span_m, wedge(axis, out)};
}

void pose_arms(const Tick& tick) {
  const Arms& arms = tick.params().arms;
  const auto& [center_m, q] = tick.state.bodies.back().pose;
  for (std::size_t index = 0; index < tick.model.arms(); ++index) {
    HandState& arm = tick.state.hands[index];
    const Pose& hand = tick.state.bodies[index].pose;
    const Vec3 pole = for_arm(tick, index, arms.pole);
    arm.shoulder_m = center_m + rotate(q, for_arm(tick, index, arms.shoulder_m));
    const Vec3 axis = unit(rotate(inverse(q), hand.position_m - arm.shoulder_m), up);
    const Vec3 of_hand = rotate(multiply(inverse(q), hand.rotation), pole);
    const Vec3 wanted = lerp(unit(flat(pole, axis), {}), unit(flat(of_hand, axis), {}), arms.pole_hand_share);
    arm.pole = lerp(arm.pole, wanted, tick.ease(arms.pole_per_s));
    const Limb limb =
        bend(arm.shoulder_m, hand.position_m, rotate(q, arm.pole), arms.upper_m, arms.lower_m, arms.reach);
    arm.elbow_m = limb.elbow_m;
    arm.wrist_m = limb.wrist_m;
  }
}

}  // namespace softsim::vr
