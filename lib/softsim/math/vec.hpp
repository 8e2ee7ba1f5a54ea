#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <string_view>

namespace softsim {

inline constexpr std::array<std::string_view, 3> axis_names{"x", "y", "z"};

/// A position or direction. Its operations are bracketed as in spec 1.3, so every build gives the same bits.
struct Vec3 {
  double x = 0;
  double y = 0;
  double z = 0;

  [[nodiscard]] double& operator[](std::size_t axis) { return *std::array{&x, &y, &z}[axis]; }
  [[nodiscard]] double operator[](std::size_t axis) const { return std::array{x, y, z}[axis]; }
  bool operator==(const Vec3&) const = default;
};

inline Vec3 operator+(const Vec3& a, const Vec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator*(const Vec3& a, double scale) { return {a.x * scale, a.y * scale, a.z * scale}; }

/// A rotation, if its norm is 1. The default is the identity.
struct Quat {
  double x = 0;
  double y = 0;
  double z = 0;
  double w = 1;

  bool operator==(const Quat&) const = default;
};

inline Quat operator-(const Quat& q) { return {-q.x, -q.y, -q.z, -q.w}; }

/// Where a tracker is, in world space.
struct Pose {
  Vec3 position_m;
  Quat rotation;
};

inline double dot(const Vec3& a, const Vec3& b) { return (a.x * b.x + a.y * b.y) + a.z * b.z; }
inline double length(const Vec3& v) { return std::sqrt(dot(v, v)); }
inline double dot(const Quat& a, const Quat& b) { return ((a.x * b.x + a.y * b.y) + a.z * b.z) + a.w * b.w; }

// A vectoriser may fuse products that are added and subtracted by turns, whatever -ffp-contract says. So the rest are
// defined out of line, where the build has it off.

Vec3 cross(const Vec3& a, const Vec3& b);
Vec3 lerp(const Vec3& a, const Vec3& b, double share);
Quat lerp(const Quat& a, const Quat& b, double share);

/// Not finite for a zero quaternion.
Quat normalise(const Quat& q);

/// The rotation `b` and then `a`.
Quat multiply(const Quat& a, const Quat& b);

/// A right-handed turn by twice `half_angle_rad` about axis 0, 1 or 2.
Quat axis_rotation(std::size_t axis, double half_angle_rad);

/// The rotation whose axes point along these three, which are at right angles. If they mirror, the first is reversed.
Quat rotation_of(std::array<Vec3, 3> b);

inline Quat inverse(const Quat& q) { return {-q.x, -q.y, -q.z, q.w}; }

Vec3 rotate(const Quat& q, const Vec3& v);

/// Turns from `a` to `b` at a steady rate. Both have norm 1, and `dot(a, b) >= 0`.
Quat slerp(const Quat& a, const Quat& b, double share);

constexpr std::array<double, 3> to_array(const Vec3& v) { return {v.x, v.y, v.z}; }
constexpr std::array<double, 4> to_array(const Quat& q) { return {q.x, q.y, q.z, q.w}; }

}  // namespace softsim
