#include "softsim/vr/shapes.hpp"

#include <algorithm>
#include <cmath>

#include "softsim/vr/turns.hpp"

namespace softsim::vr {
namespace {

std::array<double, 2> spread_over_box(const rig::Placed& a, const gaps::Box& box, const Vec3& normal) {
  double low = 0;
  double high = 1;
  const std::array axes{box.frame.x, box.frame.y, box.frame.z};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double slope = dot(axes[axis], a.along);
    if (!(std::abs(dot(axes[axis], normal)) < 0.7 && std::abs(slope) > 1e-12)) continue;
    const double half_m = box.size_m[axis] * 0.5;
    const double from_m = dot(axes[axis], a.start - box.frame.origin);
    const double first = (-half_m - from_m) / slope;
    const double second = (half_m - from_m) / slope;
    low = std::max(low, std::min(first, second));
    high = std::min(high, std::max(first, second));
  }
  return {std::min(low, 1.0), std::max(high, 0.0)};
}

}  // namespace

Placed place(const Part& part, const Pose& pose) {
  Placed placed{{part.shape, false, part.radius_m, pose.position_m},
                {rig::frame_of(pose.rotation, pose.position_m), part.size_m}};
  rig::Placed& core = placed.core;
  if (part.shape == Shape::plane) core.normal = unit(carry(placed.box.frame, part.normal), up);
  if (part.shape > Shape::capsule) return placed;
  Vec3 axis;
  axis[part.axis] = 1;
  const Vec3 half = carry(placed.box.frame, axis * (part.length_m * 0.5));
  core.start = pose.position_m - half;
  core.end = pose.position_m + half;
  core.along = core.end - core.start;
  if (const double square = dot(core.along, core.along); square > 1e-24) core.inverse_square = 1 / square;
  return placed;
}

Reading reading_at(const Placed& a, const Placed& b, double share) {
  const Vec3 point = a.core.start + a.core.along * share;
  const double radius_m = a.core.radius_m;
  return {b.core.shape == Shape::box ? gaps::meet(b.box, point, radius_m) : gaps::meet(b.core, point, radius_m), share,
          point};
}

Reading nearest(const Placed& a, const Placed& b) {
  if (!a.is_long()) return reading_at(a, b, 0);
  if (b.core.shape == Shape::plane) return reading_at(a, b, dot(b.core.normal, a.core.along) < 0 ? 1 : 0);
  return reading_at(a, b,
                    b.core.shape == Shape::box ? gaps::nearest_share(b.box, a.core.start, a.core.along)
                                               : gaps::nearest_share(b.core, a.core.start, a.core.along));
}

std::array<double, 2> spread(const Placed& a, const Placed& b, const Vec3& normal) {
  if (b.core.shape == Shape::plane) return {0, 1};
  if (b.core.shape == Shape::box) return spread_over_box(a.core, b.box, normal);
  const auto share_of = [&](const Vec3& end) {
    return rig::within(dot(end - a.core.start, a.core.along) / dot(a.core.along, a.core.along), 0, 1);
  };
  return {share_of(b.core.start), share_of(b.core.end)};
}

}  // namespace softsim::vr
