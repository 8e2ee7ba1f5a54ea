#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "softsim/solver/bone.hpp"
#include "softsim/solver/matched.hpp"

/// The matched solver for chains (spec 15).
namespace softsim::strands {

inline constexpr double fastest_walk_m_s = 12;  ///< A jump is a teleport only if it is faster than this too.

/// Two masses, and the colliders that the line between them meets. Masses are numbered chain by chain.
struct Span {
  std::size_t a = 0;
  std::size_t b = 0;
  double radius_m = 0;
  double nudge_m = 0;
  std::span<const std::size_t> colliders;
  bool is_link = false;
  double most_m = 0;  ///< Of a link.
};

struct Model {
  std::vector<double> nudges_m;  ///< For each chain: the most that a grab or a push-out moves a mass in a round.
  std::vector<bool> has_limits;  ///< Likewise.
  std::vector<std::vector<Span>> spans;  ///< For each wave: its bones, and then its links.
  std::shared_ptr<const std::vector<std::vector<std::size_t>>> collider_lists;  ///< That the spans point into.
};

/// A bone's part of the state.
struct Tail {
  Vec3 position_m;
  Vec3 velocity_m_s;  ///< Relative to its target.
  Vec3 target_m_s;
  Vec3 carried_m_s;
  rig::Bend bend;
};

/// A position and a quaternion, or the rate at which they change.
using Seven = std::array<double, 7>;

/// What a tracker's curve needs of the past.
struct Course {
  Seven pose{};
  Seven slope{};
  Seven tangent{};
};

struct Grip {
  double bone = 0;  ///< In its chain.
  Vec3 offset_m;    ///< In the frame of the grab's node.
};

/// A joint within a sub-step.
struct Mass {
  Vec3 start;
  Vec3 place;
  double weight = 1;
  bool is_touched = false;  ///< In this tick.

  // The rest is of the bone that it is the tail of.
  double keep = 0;
  double gain = 0;
  double soft = 0;
  double load = 0;
  Vec3 direction;  ///< This and the rest are a row of the system for the lengths.
  double error = 0;
  double diagonal = 0;
  double coupling = 0;

  void move(const Vec3& by) {
    if (weight > 0) place = place + by;
  }
};

/// A half-space that moves with its collider (spec 15.4).
struct Contact {
  const Span* span = nullptr;
  double share = 1;  ///< Of the way from a to b.
  double gap_m = 0;
  double least_m = 0;
  Vec3 normal;
  Vec3 shift;
  Vec3 slide;
  double friction = 0;
};

struct State {
  std::vector<Tail> tails;
  std::vector<Course> courses;  ///< For each of the layout's trackers.
  std::vector<Grip> grips;
  double last_step_s = 0;
  double teleports = 0;

  // Room to work in.
  std::vector<Mass> masses;
  double span_s = 0;  ///< That the masses' coefficients are for.
  std::vector<Course> ends;
  std::vector<Pose> poses;
  std::vector<rig::Frame> old_world;
  std::vector<rig::Frame> new_world;
  std::vector<rig::Placed> placed;
  std::vector<double> reaches_m;  ///< From each collider's core: how far it can be felt in this sub-step.
  std::vector<Contact> contacts;

  /// The first is that of its first joint.
  [[nodiscard]] std::span<Mass> masses_of(const rig::Layout& layout, std::size_t chain) {
    return std::span(masses).subspan(layout.strands[chain].first + chain, layout.strands[chain].count + 1);
  }

  /// How far a point that is fixed to a node moves in this sub-step.
  [[nodiscard]] Vec3 moved(std::size_t node, const Vec3& point) const {
    return rig::at(new_world[node], rig::into(old_world[node], point)) - point;
  }
};

Model compile(const rig::Layout& layout);

/// It leaves the grips, `last_step_s` and `teleports` alone.
void seat(const rig::Layout& layout, State& state, std::span<const Pose> poses);

/// For a tracker that no chain hangs from.
void reseat_course(const rig::Layout& layout, State& state, std::size_t tracker, const Pose& pose);

/// After ticks that another level took: each course goes on in a straight line through the last two rows.
void resume_courses(const rig::Layout& layout, State& state, std::span<const Pose> before, std::span<const Pose> poses,
                    double step_s);

/// The share of an impulse that gives a step of `span_s` the poles of the continuous spring (spec 15.2).
double gain_of(const matched::Branch& branch, double span_s);

std::int64_t substeps_for(const rig::Layout& layout, double step_s);

void step(const rig::Layout& layout, const Model& model, State& state, std::span<const Pose> poses, double step_s,
          std::int64_t tick);

}  // namespace softsim::strands
