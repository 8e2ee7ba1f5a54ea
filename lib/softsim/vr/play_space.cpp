// Where the tracked room stands in the world (spec 16.3).
#include <algorithm>

#include "softsim/vr/tick.hpp"

namespace softsim::vr {
namespace {

Pose in_world(const Tick& tick, const Pose& tracked) {
  return put(tick.state.play_space, {tracked.position_m * tick.params().play_space.scale, tracked.rotation});
}

Pose turned_about(const Vec3& center, const Quat& turn, const Pose& pose) {
  return {center + rotate(turn, pose.position_m - center), normalise(multiply(turn, pose.rotation))};
}

void pivot(const Tick& tick, const Quat& turn) {
  tick.state.play_space = turned_about(head_of(tick).position_m, turn, tick.state.play_space);
}

void turn_torso(State& state, double angle_rad) {
  state.lean_m = rotate(yawed(angle_rad), state.lean_m);
  state.yaw_rad = wrapped(state.yaw_rad + angle_rad);
}

/// The hands, the torso and what they hold go along.
void jump(const Tick& tick, double angle_rad, const Vec3& shift_m) {
  State& state = tick.state;
  const Vec3 center = head_of(tick).position_m;
  const Quat turn = yawed(angle_rad);
  const auto take = [&](Pose& pose) {
    pose = turned_about(center, turn, pose);
    pose.position_m = pose.position_m + shift_m;
  };
  const auto take_body = [&](BodyState& body) {
    take(body.pose);
    body.velocity_m_s = rotate(turn, body.velocity_m_s);
    body.spin_rad_s = rotate(turn, body.spin_rad_s);
  };
  take(state.play_space);
  turn_torso(state, angle_rad);
  tick.put_by_hand([&] {
    for (const std::size_t body : tick.model.steered) {
      take_body(state.bodies[body]);
      take(state.bodies[body].target);
      tick.scratch.bodies[body].is_fresh = true;
    }
    for (const std::size_t prop : tick.model.props) {
      if (held_by(tick.model, state, 0) == prop || held_by(tick.model, state, 1) == prop) take_body(state.bodies[prop]);
    }
  });
}

void take_move(const Tick& tick, const Move& move) {
  State& state = tick.state;
  if (move.kind == Move::Kind::travel) {
    state.play_space.position_m = state.play_space.position_m + move.vector * tick.step_s;
  } else if (move.kind == Move::Kind::turn) {
    pivot(tick, yawed(move.angle * tick.step_s));
    turn_torso(state, move.angle * tick.step_s);
  } else if (move.kind == Move::Kind::snap_turn) {
    jump(tick, move.angle, {});
  } else {
    const Vec3 head_m = head_of(tick).position_m;
    jump(tick, 0, move.vector - Vec3{head_m.x, state.floor_m, head_m.z});
    state.floor_m = move.vector.y;
  }
}

}  // namespace

Pose head_of(const Tick& tick) {
  return in_world(tick, tick.model.head_tracker == none ? Pose{} : tick.input[tick.model.head_tracker]);
}

Pose target_of_hand(const Tick& tick, std::size_t hand) {
  const auto [position_m, rotation] = in_world(tick, tick.input[tick.model.bodies[hand].tracker]);
  return {position_m + rotate(rotation, tick.params().hands[hand].offset_m), rotation};
}

const TimedHold& latest_of(std::span<const TimedHold> holds, std::int64_t number) {
  static constexpr TimedHold never;
  const auto later = std::ranges::upper_bound(holds, number, {}, &TimedHold::tick);
  return later == holds.begin() ? never : later[-1];
}

void seat_play_space(const Tick& tick) {
  const PlaySpace& params = tick.params().play_space;
  Pose& space = tick.state.play_space = {params.origin_m, yawed(params.yaw_rad)};
  tick.state.floor_m = params.origin_m.y;
  const Vec3 right = rotate(yawed(heading_of(head_of(tick).rotation)), rig::identity.x);
  pivot(tick, turned(right * -params.lean_back_rad));
  space.position_m = space.position_m + params.lean_back_m;
}

void move_play_space(const Tick& tick) {
  for (const Move& move : tick.params().play_space.moves) {
    if (tick.number >= move.when.tick && tick.number < move.when.end_tick) take_move(tick, move);
  }
  for (std::size_t hand = 0; hand < tick.model.hands(); ++hand) {
    if (tick.number >= latest_of(tick.model.schedules[hand].pulls, tick.number).end_tick) continue;
    Vec3& origin_m = tick.state.play_space.position_m;
    origin_m = origin_m + (tick.state.bodies[hand].target.position_m - target_of_hand(tick, hand).position_m);
  }
}

}  // namespace softsim::vr
