#pragma once

#include <cstdint>
#include <vector>

#include "softsim/math/vec.hpp"

/// Where a tracker is between two rows: a cubic Hermite curve whose tangents need no later row (spec 11.2).
namespace softsim {

/// A tracker's origin and its three axes in world space, or the rate at which they change. An anchor is linear in
/// these, so one curve serves every point on the tracker.
struct Basis {
  Vec3 origin;
  Vec3 x;
  Vec3 y;
  Vec3 z;

  bool operator==(const Basis&) const = default;

  /// Of a point at `offset_m` in the tracker's frame.
  [[nodiscard]] Vec3 at(const Vec3& offset_m) const {
    return origin + ((x * offset_m.x + y * offset_m.y) + z * offset_m.z);
  }
};

Basis basis_of(const Pose& pose);

/// What a tracker's curve needs of the past. The default bases are those of a tracker that was just seated.
struct Path {
  Pose pose;
  Basis slope;    ///< The mean velocity over the last tick.
  Basis tangent;  ///< The velocity at its end.
};

/// A tracker's motion over one tick. Times are from the tick's start.
struct Arc {
  Pose from;
  Pose to;  ///< Its rotation has the sign that is nearer to `from`'s.
  double step_s = 0;
  bool is_still = false;
  Basis slope;
  Basis velocity;
  Basis acceleration;
  Basis jerk;
  Basis lead;  ///< Of the final velocity over `slope`, as far as the last tick bears it out.

  [[nodiscard]] Basis travel_at(double time_s) const;
  [[nodiscard]] Basis velocity_at(double time_s) const;
  [[nodiscard]] Basis acceleration_at(double time_s) const;

  /// After `done` of `count` sub-steps, how far the curve's velocity is past a steadier one. It is small for a smooth
  /// motion, and up to half of a sudden change of velocity.
  [[nodiscard]] Basis overshoot(const Basis& velocity_then, std::int64_t done, std::int64_t count) const;

  /// The length of one of `count` sub-steps.
  [[nodiscard]] double span_s(std::int64_t count) const { return step_s / static_cast<double>(count); }
};

/// An arc's travel at the end of each sub-step but the last. Points that come one after another mostly share it.
class Waypoints {
 public:
  /// It takes an arc at the same address for the same arc, until `forget`.
  void aim(const Arc& arc, std::int64_t count);
  void forget() { arc_ = nullptr; }

  /// After `done` sub-steps.
  [[nodiscard]] const Basis& travel(std::int64_t done) const { return travels_[static_cast<std::size_t>(done - 1)]; }

 private:
  const Arc* arc_ = nullptr;
  std::int64_t count_ = 0;
  std::vector<Basis> travels_;
};

/// Takes `path` on to `pose`, which it reaches after `step_s`.
Arc extend(Path& path, const Pose& pose, double step_s, double last_step_s);

}  // namespace softsim
