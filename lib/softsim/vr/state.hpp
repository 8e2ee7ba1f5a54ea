#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "softsim/vr/model.hpp"

namespace softsim::vr {

/// In world axes.
struct BodyState {
  Pose pose;
  Vec3 velocity_m_s;
  Vec3 spin_rad_s;
  Pose target;  ///< This and the next are a chaser's.
  Vec3 drift_m_s;

  // What the last tick found.
  Vec3 force_n;
  Vec3 torque_n_m;
  Vec3 contact_force_n;
  bool is_at_force_budget = false;
  bool is_at_torque_budget = false;

  [[nodiscard]] double lag_m() const { return length(target.position_m - pose.position_m); }
};

/// Each number is a real, as the state hash has it.
struct HandState {
  double holds = -1;  ///< Among the props.
  double strain_s = 0;
  double is_reaching = 0;
  double waited_s = 0;  ///< Out of reach.
  Vec3 pole;            ///< In the torso's frame.

  // What the last tick found.
  Vec3 shoulder_m;
  Vec3 elbow_m;
  Vec3 wrist_m;
};

/// Of a pair.
namespace standing {
inline constexpr double apart = 0;
inline constexpr double in_contact = 1;
inline constexpr double touching = 2;  ///< They overlap, and do not push.
}  // namespace standing

struct Event {
  enum class Kind : std::uint8_t {
    contact_begin,
    contact_end,
    touch_begin,
    touch_end,
    grab,
    miss,
    release,
    snap,
    break_far,
    break_two_hands,
    break_snap,
    break_strain
  };

  std::int64_t tick = 0;
  Kind kind = Kind::grab;
  std::size_t part = 0;
  std::size_t other = none;
  Vec3 position_m;
  double speed_m_s = 0;
  double impulse_n_s = 0;

  [[nodiscard]] bool is_break() const { return kind >= Kind::break_far; }
};

inline constexpr std::array<std::string_view, 12> event_names{
    "contact_begin", "contact_end", "touch_begin", "touch_end",       "grab",       "miss",
    "release",       "snap",        "break_far",   "break_two_hands", "break_snap", "break_strain"};

/// What changed the momentum and the kinetic energy of all bodies in a tick. Each term but `placing` is worked out from
/// its own impulses, so their sum is a check on the state. The specification does not fix them.
struct Ledger {
  enum Term : std::uint8_t { actuators, pads, gravity, contacts, welds, placing };

  struct Entry {
    Vec3 impulse_n_s;
    double work_j = 0;
  };

  std::array<Entry, 6> terms;

  void book(Term term, const Vec3& impulse_n_s, double work_j) {
    terms[term] = {terms[term].impulse_n_s + impulse_n_s, terms[term].work_j + work_j};
  }
};

inline constexpr std::array<std::string_view, 6> ledger_terms{"actuators", "pads",  "gravity",
                                                              "contacts",  "welds", "placing"};

/// Spec 16.2.
struct State {
  std::vector<BodyState> bodies;
  std::array<HandState, 2> hands;
  Pose play_space;
  double floor_m = 0;
  double yaw_rad = 0;
  Vec3 lean_m;
  Quat view;
  Pose base;
  std::vector<double> standings;

  // What the last tick found.
  std::vector<Pose> row;  ///< As points and chains see it (spec 16.9).
  Pose head;
  std::vector<Event> events;
  Ledger ledger;
  bool is_unswept = false;
};

/// The body that a hand holds, or `none`.
inline std::size_t held_by(const Model& model, const State& state, std::size_t hand) {
  const double prop = state.hands[hand].holds;
  return prop < 0 ? none : model.hands() + static_cast<std::size_t>(prop);
}

/// Calls `visit` with each real that a later tick depends on, in the order of the state hash.
template <typename SomeState, typename Visit>
void for_each_real(const Model& model, SomeState& state, const Visit& visit) {
  const auto each = [&](auto&... reals) { (visit(reals), ...); };
  const auto vectors = [&](auto&... v) { (each(v.x, v.y, v.z), ...); };
  const auto pose = [&](auto& of) {
    vectors(of.position_m, of.rotation);
    visit(of.rotation.w);
  };
  for (auto& body : state.bodies) {
    pose(body.pose);
    vectors(body.velocity_m_s, body.spin_rad_s);
  }
  for (const std::size_t chaser : model.chasers) {
    pose(state.bodies[chaser].target);
    vectors(state.bodies[chaser].drift_m_s);
  }
  for (std::size_t index = 0; index < model.hands(); ++index) {
    auto& hand = state.hands[index];
    each(hand.holds, hand.strain_s, hand.is_reaching, hand.waited_s);
    vectors(hand.pole);
  }
  pose(state.play_space);
  each(state.floor_m, state.yaw_rad);
  vectors(state.lean_m, state.view);
  visit(state.view.w);
  pose(state.base);
  for (auto& real : state.standings) visit(real);
}

}  // namespace softsim::vr
