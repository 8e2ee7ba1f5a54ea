#pragma once

#include <numbers>

#include "softsim/scene/scene.hpp"

/// The keys of a VR body's objects (spec 16.1). Each list is written once, for both a reader and a writer. An `Io`
/// takes a key and the member that it stands for.
namespace softsim::vr_keys {

inline constexpr Range amount{1e-6, 1e6};
inline constexpr Range size{0, 1e6};
inline constexpr Range share{0, 1};
inline constexpr Range any{-1e6, 1e6};

/// `most` is the last of the shapes, in the order sphere, capsule, box, plane, that it may have.
void of_part(auto& io, auto& part, vr::Shape most) {
  io.shape(part, most);
  if (part.shape <= vr::Shape::capsule) io.real("radius_m", part.radius_m, amount);
  if (part.shape == vr::Shape::capsule) {
    io.real("length_m", part.length_m, amount);
    io.choice("axis", part.axis, axis_names);
  }
  if (part.shape == vr::Shape::box) io.vector("size_m", part.size_m, amount);
  if (part.shape == vr::Shape::plane) io.direction("normal", part.normal);
  io.real("friction", part.friction, size);
  io.real("restitution", part.restitution, share);
  io.integer("layers", part.layers, 0xFFFFFFFF);
  io.integer("mask", part.mask, 0xFFFFFFFF);
}

void of_named_part(auto& io, auto& part, vr::Shape most) {
  io.name("name", part.name);
  of_part(io, part, most);
  io.vector("position_m", part.pose.position_m, any);
  io.rotation("rotation", part.pose.rotation);
}

void of_spring(auto& io, auto& drive) {
  io.real("frequency_hz", drive.frequency_hz, frequency_range);
  io.real("zeta", drive.zeta, zeta_range);
}

void of_chaser(auto& io, auto& chaser, vr::Shape most) {
  of_part(io, chaser.part, most);
  io.real("mass_kg", chaser.part.mass_kg, amount);
  io.real("force_n", chaser.drive.force_n, amount);
  io.real("torque_n_m", chaser.drive.torque_n_m, amount);
  io.choice("steering", chaser.drive.steering, vr::steering_names);
  of_spring(io, chaser.drive);
  io.choice("damping", chaser.drive.damping, vr::damping_names);
  io.real("ghost_m", chaser.drive.ghost_m, size);
  io.real("snap_m", chaser.drive.snap_m, size);
}

void of_hand(auto& io, auto& hand) {
  io.name("follow", hand.follow);
  io.vector("offset_m", hand.offset_m, any);
  of_chaser(io, hand, vr::Shape::capsule);
}

void of_torso(auto& io, auto& torso) {
  of_chaser(io, torso, vr::Shape::box);
  io.vector("neck_m", torso.neck_m, any);
  io.real("trunk_m", torso.trunk_m, amount);
  io.real("hand_yaw_share", torso.hand_yaw_share, share);
  io.real("hand_yaw_full_m", torso.hand_yaw_full_m, amount);
  io.real("yaw_per_s", torso.yaw_per_s, size);
}

void of_arms(auto& io, auto& arms) {
  io.vector("shoulder_m", arms.shoulder_m, any);
  io.real("upper_m", arms.upper_m, amount);
  io.real("lower_m", arms.lower_m, amount);
  io.real("reach", arms.reach, share);
  io.direction("pole", arms.pole);
  io.real("pole_hand_share", arms.pole_hand_share, share);
  io.real("pole_per_s", arms.pole_per_s, size);
  io.real("lean_after_s", arms.lean_after_s, size);
  io.real("lean_until", arms.lean_until, share);
  io.real("lean_m", arms.lean_m, size);
  io.real("lean_per_s", arms.lean_per_s, size);
}

void of_grip(auto& io, auto& grip) {
  io.real("reach_m", grip.reach_m, size);
  io.real("break_m", grip.break_m, size);
  io.real("two_hand_break_m", grip.two_hand_break_m, size);
  io.real("strain_m", grip.strain_m, size);
  io.real("strain_s", grip.strain_s, size);
  io.choice("button", grip.button, vr::button_names);
}

void of_prop(auto& io, auto& prop) {
  of_named_part(io, prop.part, vr::Shape::capsule);
  io.real("mass_kg", prop.part.mass_kg, amount);
  io.vector("velocity_m_s", prop.velocity_m_s, any);
  io.vector("spin_rad_s", prop.spin_rad_s, any);
  io.name_or_null("held_by", prop.held_by);
}

void of_pad(auto& io, auto& pad) {
  of_named_part(io, pad.part, vr::Shape::capsule);
  io.real("mass_kg", pad.part.mass_kg, amount);
  of_spring(io, pad.drive);
  io.name_or_null("follow", pad.follow);
  io.name_or_null("node", pad.node);
}

void of_obstacle(auto& io, auto& part) {
  of_named_part(io, part, vr::Shape::plane);
  io.flag("solid", part.is_solid);
}

void of_pull(auto& io, auto& hold) {
  io.require("hand", R"(Give "left_hand" or "right_hand")");
  io.name("hand", hold.hand);
  io.span(hold.when, "release_tick");
}

void of_grab(auto& io, auto& hold) {
  of_pull(io, hold);
  io.name_or_null("prop", hold.prop);
}

void of_move(auto& io, auto& move) {
  constexpr std::array amounts{"velocity_m_s", "rate_rad_s", "angle_rad", "to_m"};
  io.require("kind", "Give travel, turn, snap_turn or teleport");
  io.choice("kind", move.kind, vr::move_names);
  const char* const key = amounts.at(static_cast<std::size_t>(move.kind));
  io.require(key, "Say how it moves the play space");
  if (move.kind == vr::Move::Kind::travel || move.kind == vr::Move::Kind::teleport) {
    io.vector(key, move.vector, any);
  } else {
    io.real(key, move.angle, {-1e4, 1e4});
  }
  io.span(move.when, move.lasts() ? "end_tick" : nullptr);
}

void of_play_space(auto& io, auto& space) {
  io.vector("origin_m", space.origin_m, any);
  io.real("yaw_rad", space.yaw_rad, {-1e4, 1e4});
  io.real("scale", space.scale, amount);
  io.real("lean_back_rad", space.lean_back_rad, {-std::numbers::pi, std::numbers::pi});
  io.vector("lean_back_m", space.lean_back_m, any);
  io.list("moves", space.moves, [](auto& inner, auto& move) { of_move(inner, move); });
  io.list("pulls", space.pulls, [](auto& inner, auto& pull) { of_pull(inner, pull); });
}

void of_avatar(auto& io, auto& avatar) {
  io.choice("hips", avatar.hips, vr::hips_names);
  io.name_or_null("controller", avatar.controller);
  io.choice("head", avatar.head, vr::head_names);
  io.real("neck_share", avatar.neck_share, share);
  io.integer("calibrate_tick", avatar.calibrate_tick, INT64_MAX);
  io.rotation("facing", avatar.facing);
  io.rotation("left_hand_rotation", avatar.hand_rotations[0]);
  io.rotation("right_hand_rotation", avatar.hand_rotations[1]);
}

/// All but the hands, the torso and the avatar, which may be null.
void of_body(auto& io, auto& body) {
  io.name_or_null("head", body.head);
  io.object("arms", body.arms, [](auto& inner, auto& arms) { of_arms(inner, arms); });
  io.object("grip", body.grip, [](auto& inner, auto& grip) { of_grip(inner, grip); });
  io.object("play_space", body.play_space, [](auto& inner, auto& space) { of_play_space(inner, space); });
  io.list("props", body.props, [](auto& inner, auto& prop) { of_prop(inner, prop); });
  io.list("pads", body.pads, [](auto& inner, auto& pad) { of_pad(inner, pad); });
  io.list("obstacles", body.obstacles, [](auto& inner, auto& part) { of_obstacle(inner, part); });
  io.list("grabs", body.grabs, [](auto& inner, auto& grab) { of_grab(inner, grab); });
  io.vector("gravity_m_s2", body.gravity_m_s2, any);
  io.real("bounce_m_s", body.bounce_m_s, size);
  io.real("step_m", body.step_m, {1e-6, 1000});
  io.real("display_hz", body.display_hz, {1, 1000});
}

}  // namespace softsim::vr_keys
