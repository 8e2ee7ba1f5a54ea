#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "softsim/math/elementary.hpp"
#include "softsim/rig/layout.hpp"
#include "softsim/vr/group.hpp"

/// What the stages of one tick share, and those stages in their order.
namespace softsim::vr {

struct Contact {
  std::size_t pair = 0;
  Group* a = nullptr;
  Group* b = nullptr;
  Vec3 point_m;
  Vec3 normal;
  Vec3 arm_a;
  Vec3 arm_b;
  double normal_give = 0;  ///< This and the next are the change of speed that a unit impulse makes.
  double tangent_give = 0;
  double approach_m_s = 0;
  double goal_m_s = 0;  ///< The least speed at which they may part.
  double push_n_s = 0;
  Vec3 rub_n_s;

  [[nodiscard]] Vec3 relative() const { return a->velocity_at(arm_a) - b->velocity_at(arm_b); }
};

/// Room to work in. Nothing in it outlasts a tick, except as a cache.
struct Scratch {
  struct OfBody {
    Pose target;  ///< The new one.
    bool is_fresh = false;
    bool is_falling = false;
    bool is_supported = false;
    Vec3 pushed_n_s;
    Vec3 steered_m_s;  ///< This and the next are what steering has added to its own group in this tick.
    Vec3 steered_rad_s;
    double speed_m_s = 0;  ///< No point of its core is faster in this pass.
    double keep = 0;       ///< This and the next are its spring's, for a tick of `step_s`.
    double pull_per_s = 0;
  };

  struct OfPair {
    double gap_m = 0;  ///< As this pass found it.
    double impulse_n_s = 0;
    Vec3 point_m;
    double speed_m_s = 0;
  };

  double step_s = 0;
  std::vector<std::size_t> reseated;  ///< The trackers that are, before this tick.
  std::vector<OfBody> bodies;         ///< For each part.
  std::vector<Placed> placed;         ///< Likewise.
  std::vector<std::size_t> group_of;  ///< Likewise.
  std::vector<Group> groups;          ///< For each body, and then one for all obstacles. A holding hand's is empty.
  std::vector<OfPair> pairs;
  std::vector<Contact> contacts;
  std::vector<rig::Frame> world;  ///< This and the next are for each node, and then the world.
  std::vector<Quat> rotations;
};

struct Tick {
  const Model& model;
  const rig::Layout& layout;
  State& state;
  Scratch& scratch;
  std::span<const Pose> input;
  double step_s = 0;
  std::int64_t number = 0;  ///< 0 for seating.
  bool has_weld = false;

  [[nodiscard]] const Params& params() const { return model.params; }

  /// The share of the way that smoothing at that rate goes in this tick.
  [[nodiscard]] double ease(double rate_per_s) const { return number == 0 ? 1 : 1 - math::exp(-(rate_per_s * step_s)); }

  /// Of a chaser's target, in this tick.
  [[nodiscard]] Vec3 drift_of(std::size_t body) const {
    return (scratch.bodies[body].target.position_m - state.bodies[body].target.position_m) * (1 / step_s);
  }

  [[nodiscard]] Group& group_of(std::size_t part) const { return scratch.groups[scratch.group_of[part]]; }

  void note(Event::Kind kind, std::size_t part, std::size_t other) const {
    const BodyState& body = state.bodies[part];
    state.events.push_back({number, kind, part, other, body.pose.position_m, length(body.velocity_m_s)});
  }

  /// Books what `change` does to the bodies, which no impulse accounts for.
  template <typename Change>
  void put_by_hand(const Change& change) const {
    const Ledger::Entry before = totals_of(model, state);
    change();
    const Ledger::Entry after = totals_of(model, state);
    state.ledger.book(Ledger::placing, after.impulse_n_s - before.impulse_n_s, after.work_j - before.work_j);
  }
};

// play_space.cpp (spec 16.3).
void seat_play_space(const Tick& tick);
void move_play_space(const Tick& tick);
Pose head_of(const Tick& tick);
Pose target_of_hand(const Tick& tick, std::size_t hand);

/// The last of `holds` that has started by tick `number`, or one that never does.
const TimedHold& latest_of(std::span<const TimedHold> holds, std::int64_t number);

// upper_body.cpp (spec 16.5 and 16.7).
Pose target_of_torso(const Tick& tick);
void pose_arms(const Tick& tick);

struct Limb {
  Vec3 elbow_m;
  Vec3 wrist_m;
  Vec3 hinge;
};

/// Two-bone IK, which reaches no further than `reach` of its full length.
Limb bend(const Vec3& shoulder, const Vec3& goal, const Vec3& pole, double upper_m, double lower_m, double reach);

// avatar.cpp (spec 16.4 and 16.8).
void override_avatar(const Tick& tick);
Pose target_of_pad(const Tick& tick, std::size_t pad);
void pose_avatar(const Tick& tick);

// grips.cpp (spec 16.6).
void settle_grips(Tick& tick);

// steering.cpp (spec 17.2).
void steer(const Tick& tick, Group& group);

// contacts.cpp (spec 17.6).
void add_contacts(const Tick& tick, std::size_t pair, const Reading& nearest, double left_s);
void resolve_contacts(const Tick& tick, double left_s);

// impact.cpp (spec 17.5).
void prepare_sweep(const Tick& tick, double left_s);
double impact_time(const Tick& tick, std::size_t pair, double limit_s);

// motion.cpp (spec 17.6).
void move_bodies(const Tick& tick);

}  // namespace softsim::vr
