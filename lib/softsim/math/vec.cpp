#include "softsim/math/vec.hpp"

#include <algorithm>
#include <cmath>

#include "softsim/math/elementary.hpp"

namespace softsim {
namespace {

Quat operator+(const Quat& a, const Quat& b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
Quat operator-(const Quat& a, const Quat& b) { return {a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w}; }
Quat operator*(const Quat& q, double scale) { return {q.x * scale, q.y * scale, q.z * scale, q.w * scale}; }

double norm(const Quat& q) { return std::sqrt(dot(q, q)); }

}  // namespace

Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

Vec3 lerp(const Vec3& a, const Vec3& b, double share) { return a + (b - a) * share; }
Quat lerp(const Quat& a, const Quat& b, double share) { return a + (b - a) * share; }

Quat normalise(const Quat& q) {
  const double size = norm(q);
  return {q.x / size, q.y / size, q.z / size, q.w / size};
}

Quat multiply(const Quat& a, const Quat& b) {
  return {((a.w * b.x + a.x * b.w) + a.y * b.z) - a.z * b.y, ((a.w * b.y - a.x * b.z) + a.y * b.w) + a.z * b.x,
          ((a.w * b.z + a.x * b.y) - a.y * b.x) + a.z * b.w, ((a.w * b.w - a.x * b.x) - a.y * b.y) - a.z * b.z};
}

Quat axis_rotation(std::size_t axis, double half_angle_rad) {
  Vec3 direction;
  direction[axis] = math::sin(half_angle_rad);
  return {direction.x, direction.y, direction.z, math::cos(half_angle_rad)};
}

Quat rotation_of(std::array<Vec3, 3> b) {
  for (Vec3& column : b) column = column * (1 / length(column));
  if (length(cross(b[0], b[1]) + b[2]) < 1) b[0] = b[0] * -1;  // It mirrors.
  // Each is the quaternion times one of its own parts. The largest is the most exact.
  const std::array scaled{Quat{1 + b[0].x - b[1].y - b[2].z, b[0].y + b[1].x, b[0].z + b[2].x, b[1].z - b[2].y},
                          Quat{b[0].y + b[1].x, 1 - b[0].x + b[1].y - b[2].z, b[1].z + b[2].y, b[2].x - b[0].z},
                          Quat{b[0].z + b[2].x, b[1].z + b[2].y, 1 - b[0].x - b[1].y + b[2].z, b[0].y - b[1].x},
                          Quat{b[1].z - b[2].y, b[2].x - b[0].z, b[0].y - b[1].x, 1 + b[0].x + b[1].y + b[2].z}};
  return normalise(std::ranges::max(scaled, {}, [](const Quat& q) { return dot(q, q); }));
}

Vec3 rotate(const Quat& q, const Vec3& v) {
  const Vec3 u{q.x, q.y, q.z};
  const Vec3 t = cross(u, v) * 2;
  return (v + t * q.w) + cross(u, t);
}

Quat slerp(const Quat& a, const Quat& b, double share) {
  // From chords, not from acos(dot), which loses half its digits on the small turns between frames.
  const double angle = 2 * math::atan2(norm(b - a), norm(b + a));
  if (angle < 0x1p-20) return normalise(lerp(a, b, share));
  return normalise(a * math::sin((1 - share) * angle) + b * math::sin(share * angle));
}

}  // namespace softsim
