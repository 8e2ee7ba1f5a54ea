#include "softsim/solver/gaps.hpp"

#include <algorithm>
#include <cmath>

#include "softsim/solver/bone.hpp"

namespace softsim::gaps {

Meeting meet(const Box& box, const Vec3& p, double radius_m) {
  const auto& [x, y, z, center] = box.frame;
  const Vec3 q{dot(x, p - center), dot(y, p - center), dot(z, p - center)};
  std::array<double, 3> over{};
  Vec3 side;
  Vec3 out;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    over[axis] = std::abs(q[axis]) - box.size_m[axis] * 0.5;
    side[axis] = q[axis] < 0 ? -1 : 1;
    out[axis] = side[axis] * std::max(over[axis], 0.0);
  }
  const auto nearest = static_cast<std::size_t>(std::ranges::max_element(over) - over.begin());
  Vec3 face;
  face[nearest] = side[nearest];
  const double distance_m = dot(out, out) > 1e-24 ? length(out) : over[nearest];
  const Vec3 normal = rig::carry(box.frame, rig::unit(out, face));
  return {distance_m - radius_m, normal, p - normal * distance_m};
}

Meeting meet(const rig::Placed& placed, const Vec3& p, double radius_m) {
  if (placed.shape == rig::Shape::plane) {
    const double distance_m = dot(p - placed.start, placed.normal);
    return {distance_m - radius_m, placed.normal, p - placed.normal * distance_m};
  }
  const Vec3 core = rig::core_of(placed, p);
  const Vec3 away = p - core;
  if (placed.inside) return {(placed.radius_m - length(away)) - radius_m, rig::unit(away, rig::up) * -1, core};
  return {(length(away) - placed.radius_m) - radius_m, rig::unit(away, rig::up), core};
}

double nearest_share(const Box& box, const Vec3& start, const Vec3& shaft) {
  std::array bracket{0.0, 1.0};
  double share = 0;
  for (int halving = 0; halving < 24; ++halving) {
    share = (bracket[0] + bracket[1]) * 0.5;
    bracket[dot(meet(box, start + shaft * share, 0).normal, shaft) < 0 ? 0 : 1] = share;
  }
  return share;
}

double nearest_share(const rig::Placed& placed, const Vec3& start, const Vec3& shaft) {
  const Vec3& v = placed.along;
  const Vec3 w = start - placed.start;
  const double ss = dot(shaft, shaft);
  const double sv = dot(shaft, v);
  const double vv = dot(v, v);
  const double skew = ss * vv - sv * sv;
  const double on_line = skew > (ss * vv) * 1e-12 ? rig::within((sv * dot(v, w) - vv * dot(shaft, w)) / skew, 0, 1) : 0;
  return rig::within(dot(rig::core_of(placed, start + shaft * on_line) - start, shaft) / ss, 0, 1);
}

}  // namespace softsim::gaps
