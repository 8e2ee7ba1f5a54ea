#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "softsim/solver/marks.hpp"
#include "softsim/solver/path.hpp"

/// The spring-damper of spec 12, which takes the exact solution over each sub-step. Its records are templates, since
/// the SIMD kernel holds the same ones with several points in each number.
namespace softsim::matched {

inline constexpr double unbounded = std::numeric_limits<double>::infinity();
inline constexpr double usual_rest_m = 1e-6;

/// One value for each of x, y above the anchor, y below it, and z.
using Branches = std::array<double, 4>;

constexpr Branches on_all(double value) { return {value, value, value, value}; }

/// A spring as authored.
struct Params {
  Branches frequency_hz{};       ///< Undamped. Over 0.
  Branches zeta{};               ///< The damper acts on the velocity relative to the anchor.
  Branches air_drag_per_s{};     ///< Acts on the velocity in the world, so it makes a moving point lag.
  double clamp_m = unbounded;    ///< Greatest distance from the anchor. Zero pins the point to it.
  Vec3 gravity_m_s2;             ///< In world axes.
  bool turns = true;             ///< The branches are along the tracker's axes, and not the world's.
  double rest_m = usual_rest_m;  ///< The swing under which it falls asleep.

  bool operator==(const Params&) const = default;
};

template <typename Real>
struct Triple {
  Real x{};
  Real y{};
  Real z{};
};

inline Triple<double> to_triple(const Vec3& v) { return {v.x, v.y, v.z}; }
inline Vec3 to_vec(const Triple<double>& v) { return {v.x, v.y, v.z}; }

/// For a unit mass.
template <typename Real>
struct BranchOf {
  Real k{};     ///< Per s^2.
  Real c{};     ///< Per s: the damper and the drag together.
  Real drag{};  ///< Per s.
};

template <typename Real>
struct SpringOf {
  std::array<BranchOf<Real>, 4> branch{};
  Triple<Real> offset_m;  ///< Of the anchor, in the tracker's frame.
  Triple<Real> gravity_m_s2;
  Real clamp_m{};
  Real sides{};  ///< 2 if the y branches differ, or else 1.
};

/// The offset that a unit velocity leaves after some time, and its first three integrals (spec 12.2).
template <typename Real>
using ResponseOf = std::array<Real, 4>;

/// For each branch.
template <typename Real>
using ResponsesOf = std::array<ResponseOf<Real>, 4>;

/// In world axes, and relative to the anchor.
template <typename Real>
struct MotionOf {
  Triple<Real> offset_m;
  Triple<Real> velocity_m_s;
};

/// An offset and a velocity on one axis, or a change in them.
template <typename Real>
struct PhaseOf {
  Real offset{};
  Real velocity{};
};

/// What moves a point on one axis: gravity, and the anchor's motion at the start of a sub-step.
template <typename Real>
struct DriveOf {
  Real gravity{};
  Real velocity{};
  Real acceleration{};
  Real jerk{};
};

using Branch = BranchOf<double>;
using Response = ResponseOf<double>;
using Responses = ResponsesOf<double>;
using Motion = MotionOf<double>;
using Phase = PhaseOf<double>;
using Drive = DriveOf<double>;

/// A spring ready to step.
struct Spring : SpringOf<double> {
  bool turns = true;
  double rest_m = 0;
  double least_steps_per_s = 0;  ///< So that no sub-step holds a whole swing on one side. 0 if it has one side.
};

/// With `snap` off, or with a branch that nothing damps, it sleeps only when it is exactly at rest.
Spring compile(const Params& params, const Vec3& offset_m, bool snap);

/// `asked`, or more where the spring needs it.
std::int64_t substeps_for(const Spring& spring, std::int64_t asked, double step_s);

Response response(const Branch& branch, double time_s);
Responses responses(const Spring& spring, double time_s);

/// What every point on a tracker shares in one sub-step.
struct Moment {
  std::array<Vec3, 3> axes;
  Basis velocity;  ///< This and the next two are along `axes`, at the start of the sub-step.
  Basis acceleration;
  Basis jerk;
  Basis end_velocity;  ///< This and the next are in world axes, at its end.
  Basis overshoot;
  double span_s = 0;
  double cap_m_s = unbounded;
};

/// Sub-step `index` of `count`.
Moment moment_of(const Arc& arc, bool turns, std::int64_t index, std::int64_t count, double cap_m_s);

/// A sub-step on the y axis that changes sides.
struct Switch {
  double time_s = 0;
  Phase to_crossing;  ///< The change up to that time.
  Drive then;         ///< From that time.
  Phase whole;        ///< The change over the whole sub-step.
};

/// Spec 12.4. `unswitched` is the change in offset if `first` held throughout, which takes `start` across 0.
Switch place_switch(const Branch& first, const Branch& second, const Phase& start, const Drive& drive,
                    double unswitched, double span_s);

/// Whether a tracker's pose is one that the solver takes (spec 12.5).
bool is_in_range(const Pose& pose);

/// Puts a point to sleep if it has come to rest, at the end of a tick in which its tracker was still. `before` is its
/// motion at the start. Returns whether it did.
bool settle(const Spring& spring, const Moment& moment, double step_s, const Motion& before, bool is_clamped,
            Motion& motion);

/// One point, as a row of a run has it.
struct State {
  Motion motion;
  Marks marks = 0;
};

}  // namespace softsim::matched
