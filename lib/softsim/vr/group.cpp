#include "softsim/vr/group.hpp"

namespace softsim::vr {

Matrix tensor_of(const Body& body, const rig::Frame& frame) {
  return matrix_of([&](const Vec3& e) {
    return carry(frame, rig::by_axis(body.moments, {dot(frame.x, e), dot(frame.y, e), dot(frame.z, e)}));
  });
}

double take_in(Group& group, double mass_kg, const Matrix& tensor, const BodyState& hand) {
  const double share = mass_kg / (group.mass_kg + mass_kg);
  const double reduced_kg = group.mass_kg * share;
  const Vec3 r = hand.pose.position_m - group.center_m;
  const Vec3 u = hand.velocity_m_s - group.velocity_m_s;
  const Vec3 own = carry(group.tensor, group.spin_rad_s);
  const Vec3 added = carry(tensor, hand.spin_rad_s);
  const Vec3 momentum = (own + added) + wedge(r, u) * reduced_kg;
  const double before = dot(own, group.spin_rad_s) + dot(added, hand.spin_rad_s) + reduced_kg * dot(u, u);
  group.tensor = matrix_of(
      [&](const Vec3& e) { return (carry(group.tensor, e) + carry(tensor, e)) + wedge(r, wedge(e, r)) * reduced_kg; });
  group.mass_kg = group.mass_kg + mass_kg;
  group.center_m = group.center_m + r * share;
  group.velocity_m_s = group.velocity_m_s + u * share;
  group.spin_rad_s = back(group.tensor, momentum);
  return 0.5 * (dot(momentum, group.spin_rad_s) - before);
}

Flight::Flight(const Group& group, double time_s)
    : turn(turned(group.sweep_rad_s * time_s)),
      from_m(group.center_m),
      center_m(group.center_m + (group.velocity_m_s + group.fall_m_s2 * (time_s * 0.5)) * time_s),
      velocity_m_s(group.velocity_m_s + group.fall_m_s2 * time_s) {}

Ledger::Entry totals_of(const Model& model, const State& state) {
  Ledger::Entry totals;
  for (std::size_t index = 0; index < model.bodies.size(); ++index) {
    const BodyState& body = state.bodies[index];
    const Vec3 momentum = body.velocity_m_s * model.parts[index].mass_kg;
    const Vec3 spin = rotate(inverse(body.pose.rotation), body.spin_rad_s);
    totals.impulse_n_s = totals.impulse_n_s + momentum;
    totals.work_j +=
        0.5 * (dot(momentum, body.velocity_m_s) + dot(rig::by_axis(model.bodies[index].moments, spin), spin));
  }
  return totals;
}

}  // namespace softsim::vr
