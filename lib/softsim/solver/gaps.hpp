#pragma once

#include "softsim/rig/pose.hpp"

/// How far a ball or a shaft is from a shape (spec 15.4).
namespace softsim::gaps {

struct Meeting {
  double gap_m = 0;  ///< Negative where they overlap.
  Vec3 normal;       ///< From the shape toward the ball.
  Vec3 witness;      ///< The shape's nearest point: on the core of a round one, and on the surface of any other.
};

struct Box {
  rig::Frame frame;  ///< At its centre, with unit axes.
  Vec3 size_m;
};

Meeting meet(const Box& box, const Vec3& p, double radius_m);

/// For a plane, a sphere or a capsule.
Meeting meet(const rig::Placed& placed, const Vec3& p, double radius_m);

/// The share of the way along `shaft` from `start` at which the shape is nearest. The shaft has some length.
double nearest_share(const Box& box, const Vec3& start, const Vec3& shaft);

/// For a sphere or a capsule.
double nearest_share(const rig::Placed& placed, const Vec3& start, const Vec3& shaft);

}  // namespace softsim::gaps
