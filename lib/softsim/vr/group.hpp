#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "softsim/vr/state.hpp"
#include "softsim/vr/turns.hpp"

/// Bodies that move as one (spec 17.1 and 17.5).
namespace softsim::vr {

struct Impulse {
  Vec3 linear_n_s;
  Vec3 angular_n_m_s;
};

/// In world axes, and about its centre. The default is an obstacle's.
struct Group {
  std::array<std::size_t, 3> bodies{};  ///< Its own, and then the hands that hold it.
  std::size_t count = 0;
  bool is_free = false;
  double mass_kg = 0;
  double inverse_mass = 0;
  Vec3 center_m;
  Vec3 velocity_m_s;
  Vec3 spin_rad_s;
  Matrix tensor;
  Matrix inverse_tensor;
  Vec3 fall_m_s2;
  Vec3 sweep_rad_s;  ///< How its shapes turn. A free capsule also rolls about its axis.

  // For the ledger. A pass's impulses act together, so a hand that leans on a wall does no work.
  Vec3 start_m_s;  ///< This and the next are from before any of them.
  Vec3 start_rad_s;
  Impulse weight;
  Impulse drive;

  [[nodiscard]] std::span<const std::size_t> members() const { return std::span(bodies).first(count); }
  [[nodiscard]] Vec3 velocity_at(const Vec3& arm) const { return velocity_m_s + wedge(spin_rad_s, arm); }

  void kick(const Vec3& impulse, const Vec3& angular) {
    velocity_m_s = velocity_m_s + impulse * inverse_mass;
    spin_rad_s = spin_rad_s + carry(inverse_tensor, angular);
  }

  /// Of one of the impulses that it has taken in this pass.
  [[nodiscard]] double work_of(const Impulse& impulse) const {
    return 0.5 *
           (dot(impulse.linear_n_s, start_m_s + velocity_m_s) + dot(impulse.angular_n_m_s, start_rad_s + spin_rad_s));
  }
};

/// `frame` is the body's.
Matrix tensor_of(const Body& body, const rig::Frame& frame);

/// Takes in a hand, as a weld does. Returns the change of kinetic energy, which is zero if they already move as one.
double take_in(Group& group, double mass_kg, const Matrix& tensor, const BodyState& hand);

/// A group after some time with no impulse.
struct Flight {
  Flight(const Group& group, double time_s);

  [[nodiscard]] Vec3 arm_of(const Pose& pose) const { return rotate(turn, pose.position_m - from_m); }

  Quat turn;
  Vec3 from_m;
  Vec3 center_m;
  Vec3 velocity_m_s;
};

/// The momentum and the kinetic energy of all bodies.
Ledger::Entry totals_of(const Model& model, const State& state);

}  // namespace softsim::vr
