// The impulses that take a group toward its targets, within its budgets (spec 17.2).
#include <algorithm>
#include <cmath>

#include "softsim/vr/tick.hpp"

namespace softsim::vr {
namespace {

/// One chaser, or two hands taken as one.
struct Aim {
  double force_n = 0;
  double torque_n_m = 0;
  Vec3 here_m;
  Vec3 from_m;  ///< This and the next are its target and its new target.
  Vec3 to_m;
  Quat from;  ///< This and the next turn it onto those.
  Quat to;
  Vec3 line_m;       ///< From the left hand to the right.
  double share = 0;  ///< The right hand's, of the force.
};

struct Wish {
  Vec3 velocity_m_s;  ///< Of `Aim::here_m`.
  Vec3 spin_rad_s;
};

Aim aim_of(const Tick& tick, std::size_t chaser) {
  const Drive& drive = tick.model.bodies[chaser].drive;
  const auto& [position_m, rotation] = tick.state.bodies[chaser].pose;
  const Pose& from = tick.state.bodies[chaser].target;
  const Pose& to = tick.scratch.bodies[chaser].target;
  return {drive.force_n,
          drive.torque_n_m,
          position_m,
          from.position_m,
          to.position_m,
          multiply(from.rotation, inverse(rotation)),
          multiply(to.rotation, inverse(rotation))};
}

/// The mean of two wrists' turns, swung so that the line between the hands lies along that between their targets. Hands
/// that are within about 10 cm give no good line.
Quat joint_turn(const Quat& left, const Quat& right, const Vec3& line, const Vec3& apart) {
  const Quat first = shortened(left);
  const Quat mean = normalise(lerp(first, dot(right, first) < 0 ? -right : right, 0.5));
  const double span = length(line) * length(apart);
  return multiply(toward(between(rotate(mean, line), apart, {}), span / (span + 0.01)), mean);
}

Aim joined(const Aim& left, const Aim& right) {
  const double force_n = left.force_n + right.force_n;
  const double share = right.force_n / force_n;
  const Vec3 line = right.here_m - left.here_m;
  return {force_n,
          left.torque_n_m + right.torque_n_m,
          lerp(left.here_m, right.here_m, share),
          lerp(left.from_m, right.from_m, share),
          lerp(left.to_m, right.to_m, share),
          joint_turn(left.from, right.from, line, right.from_m - left.from_m),
          joint_turn(left.to, right.to, line, right.to_m - left.to_m),
          line,
          share};
}

/// The greatest velocity along `error` from which whole ticks of braking stop within it.
Vec3 brake(const Vec3& error, double deceleration, double h) {
  const double ticks = std::floor((std::sqrt(1 + (8 * length(error)) / ((deceleration * h) * h)) - 1) * 0.5);
  return error * (1 / ((ticks + 1) * h)) + unit(error, {}) * ((ticks * (deceleration * h)) * 0.5);
}

Wish wish_of(const Tick& tick, const Group& group, std::size_t chaser, const Aim& aim, const Vec3& weight_n) {
  const double h = tick.step_s;
  const Drive& drive = tick.model.bodies[chaser].drive;
  const Vec3 r = aim.here_m - group.center_m;
  const Vec3 gap = aim.from_m - aim.here_m;
  const Vec3 twist = angle_of(aim.from);
  Wish lead{(aim.to_m - aim.from_m) * (1 / h), angle_of(multiply(aim.to, inverse(aim.from))) * (1 / h)};
  if (drive.steering == Steering::spring) {
    if (drive.damping == Damping::world) lead = {};
    const Scratch::OfBody& spring = tick.scratch.bodies[chaser];
    return {(lead.velocity_m_s + (group.velocity_at(r) - lead.velocity_m_s) * spring.keep) + gap * spring.pull_per_s,
            (lead.spin_rad_s + (group.spin_rad_s - lead.spin_rad_s) * spring.keep) + twist * spring.pull_per_s};
  }
  // What is left to brake with, once the weight is borne.
  const double help = -dot(weight_n, unit(gap, {}));
  const double square = (aim.force_n * aim.force_n - dot(weight_n, weight_n)) + help * help;
  const double spare_n = std::max(help + std::sqrt(std::max(square, 0.0)), aim.force_n * 0.01);
  const double inertia = length(carry(group.tensor, unit(twist, up))) + group.mass_kg * dot(r, r);
  return {lead.velocity_m_s + brake(gap, spare_n * group.inverse_mass, h),
          lead.spin_rad_s + brake(twist, aim.torque_n_m / inertia, h)};
}

/// Euler's equations, by a midpoint rule that keeps the energy. An explicit one blows up for a long, thin prop.
void precess(Group& group, double h) {
  const Vec3 momentum = carry(group.tensor, group.spin_rad_s);
  const Vec3 half = momentum * (h * 0.5);
  group.spin_rad_s = back(matrix_of([&](const Vec3& e) { return carry(group.tensor, e) - wedge(half, e); }),
                          momentum + wedge(half, group.spin_rad_s));
}

struct Effort {
  Capped impulse;
  Capped angular;
  Vec3 couple;  ///< The impulse with which two hands push opposite ways.

  /// `r` leads from the group's centre to where it is pushed.
  [[nodiscard]] Vec3 about_center(const Aim& aim, const Vec3& r) const {
    return (angular.value + wedge(r, impulse.value)) + wedge(aim.line_m, couple);
  }
};

Effort effort_for(const Group& group, const Aim& aim, const Wish& wish, double h) {
  const Vec3 r = aim.here_m - group.center_m;
  const auto swing = [&](const Vec3& spin) {
    return group.count > 1 ? (rotate(turned(spin * h), r) - r) * (1 / h) : Vec3{};
  };
  Effort effort{
      cap(((wish.velocity_m_s - swing(wish.spin_rad_s)) - group.velocity_m_s) * group.mass_kg, aim.force_n * h)};
  const Vec3 need = carry(group.tensor, wish.spin_rad_s - group.spin_rad_s) - wedge(r, effort.impulse.value);
  effort.angular = cap(need, aim.torque_n_m * h);
  const Vec3 lever = wedge(need - effort.angular.value, aim.line_m) * (1 / std::max(dot(aim.line_m, aim.line_m), 1e-6));
  const auto fit_couple = [&] {
    const double spare = std::max(aim.force_n * h - length(effort.impulse.value), 0.0);
    effort.couple = cap(lever, spare * std::min(aim.share, 1 - aim.share)).value;
  };
  fit_couple();
  if (group.count == 1 || !effort.angular.is_capped) return effort;

  // The force is found again for the turn that can really be made. Any error in it would spin a fast prop up.
  const Matrix give = matrix_of(
      [&](const Vec3& e) { return e * group.inverse_mass + wedge(carry(group.inverse_tensor, wedge(r, e)), r); });
  for (int round = 0; round < 16; ++round) {
    const Vec3 p = effort.impulse.value;
    const Vec3 spin = group.spin_rad_s + carry(group.inverse_tensor, effort.about_center(aim, r));
    const Vec3 miss = wish.velocity_m_s - ((group.velocity_m_s + p * group.inverse_mass) + swing(spin));
    effort.impulse = cap(p + back(give, miss), aim.force_n * h);
    fit_couple();
    if (length(effort.impulse.value - p) * group.inverse_mass < 1e-6) break;
  }
  return effort;
}

void record(const Tick& tick, std::size_t chaser, const Effort& effort, const Vec3& impulse, const Vec3& angular) {
  BodyState& body = tick.state.bodies[chaser];
  body.force_n = impulse * (1 / tick.step_s);
  body.torque_n_m = angular * (1 / tick.step_s);
  body.is_at_force_budget = effort.impulse.is_capped;
  body.is_at_torque_budget = effort.angular.is_capped;
}

void share_out(const Tick& tick, const Aim& aim, const Effort& effort) {
  const Vec3& p = effort.impulse.value;
  const auto wrist = [&](std::size_t hand) {
    return effort.angular.value * (tick.model.bodies[hand].drive.torque_n_m / aim.torque_n_m);
  };
  record(tick, 0, effort, p * (1 - aim.share) - effort.couple, wrist(0));
  record(tick, 1, effort, p * aim.share + effort.couple, wrist(1));
}

/// Its spring acts on its offset alone, so a pad that nothing touches stays on its animation.
void steer_pad(const Tick& tick, Group& group) {
  const std::size_t pad = group.bodies[0];
  const BodyState& body = tick.state.bodies[pad];
  const Scratch::OfBody& spring = tick.scratch.bodies[pad];
  const Vec3 wanted = (tick.drift_of(pad) + (group.velocity_m_s - body.drift_m_s) * spring.keep) +
                      (body.target.position_m - body.pose.position_m) * spring.pull_per_s;
  const Vec3 impulse = (wanted - group.velocity_m_s) * group.mass_kg;
  group.drive = {impulse};
  group.kick(impulse, {});
  record(tick, pad, {}, impulse, {});
}

}  // namespace

void steer(const Tick& tick, Group& group) {
  const std::size_t own = group.bodies[0];
  if (tick.model.bodies[own].role == Role::pad) {
    steer_pad(tick, group);
    return;
  }
  const double h = tick.step_s;
  const bool has_prop = group.count > 1;
  const std::size_t chaser = group.bodies[has_prop ? 1 : 0];
  const Aim aim = group.count == 3 ? joined(aim_of(tick, 0), aim_of(tick, 1)) : aim_of(tick, chaser);
  const Vec3 weight_n = has_prop ? tick.params().gravity_m_s2 * tick.model.parts[own].mass_kg : Vec3{};
  const Wish wish = wish_of(tick, group, chaser, aim, weight_n);
  precess(group, h);
  group.start_rad_s = group.spin_rad_s;
  if (has_prop) {
    const Vec3 arm = tick.state.bodies[own].pose.position_m - group.center_m;
    group.weight = {weight_n * h, wedge(arm, weight_n * h)};
    group.kick(group.weight.linear_n_s, group.weight.angular_n_m_s);
  }
  const Effort effort = effort_for(group, aim, wish, h);
  const Vec3& p = effort.impulse.value;
  if (group.count == 3) {
    share_out(tick, aim, effort);
  } else {
    record(tick, chaser, effort, p, effort.angular.value);
  }
  group.drive = {p, effort.about_center(aim, aim.here_m - group.center_m)};
  group.kick(p, group.drive.angular_n_m_s);
  if (has_prop && effort.angular.is_capped && length(group.spin_rad_s) * h > 1) tick.state.is_unswept = true;
}

}  // namespace softsim::vr
