#pragma once

#include <array>

#include "softsim/solver/gaps.hpp"
#include "softsim/vr/params.hpp"

/// Where two parts are nearest (spec 17.3). The first of the two is always a sphere or a capsule.
namespace softsim::vr {

inline constexpr double skin_m = 1e-4;  ///< Parts that are nearer than this are in contact.
inline constexpr double slop_m = 5e-4;  ///< How much deeper such parts may get before a tick is split.

/// A part in the world.
struct Placed {
  rig::Placed core;  ///< Its shape is a capsule only if it is long.
  gaps::Box box;     ///< Its frame is there for any shape.

  [[nodiscard]] bool is_long() const { return core.shape == Shape::capsule; }
};

Placed place(const Part& part, const Pose& pose);

/// Of one point along the first part's core.
struct Reading : gaps::Meeting {
  double share = 0;
  Vec3 point;
};

Reading reading_at(const Placed& a, const Placed& b, double share);
Reading nearest(const Placed& a, const Placed& b);

/// The ends of the stretch of a long `a` that lies over `b`, so that it can rest flat. `normal` is that of `nearest`.
std::array<double, 2> spread(const Placed& a, const Placed& b, const Vec3& normal);

}  // namespace softsim::vr
