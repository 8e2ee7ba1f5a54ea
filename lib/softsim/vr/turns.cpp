#include "softsim/vr/turns.hpp"

#include <cmath>
#include <numbers>

#include "softsim/math/elementary.hpp"

namespace softsim::vr {

Quat turned(const Vec3& v) {
  const double angle = length(v);
  if (!(angle > 1e-12)) return {v.x * 0.5, v.y * 0.5, v.z * 0.5, 1};
  const Vec3 u = v * (math::sin(angle * 0.5) / angle);
  return {u.x, u.y, u.z, math::cos(angle * 0.5)};
}

Vec3 angle_of(const Quat& q) {
  const auto [x, y, z, w] = shortened(q);
  const Vec3 u{x, y, z};
  const double size = length(u);
  return u * (size > 1e-12 ? (2 * math::atan2(size, w)) / size : 2);
}

Quat between(const Vec3& from, const Vec3& to, const Quat& otherwise) {
  const double size = length(from) * length(to);
  const double w = size + dot(from, to);
  const Vec3 about = wedge(from, to);
  return w > size * 1e-9 ? normalise({about.x, about.y, about.z, w}) : otherwise;
}

Quat yawed(double angle_rad) { return axis_rotation(1, angle_rad * 0.5); }

double heading_of(const Quat& q) { return 2 * math::atan2(q.y, q.w); }

double wrapped(double angle_rad) {
  constexpr double tau = 2 * std::numbers::pi;
  return angle_rad - tau * std::floor(angle_rad / tau + 0.5);
}

}  // namespace softsim::vr
