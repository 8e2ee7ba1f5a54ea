#pragma once

#include "softsim/rig/frame.hpp"

/// Rotations and 3 by 3 matrices, as the head of spec 16 and of spec 17 gives them.
namespace softsim::vr {

using rig::back;
using rig::carry;
using rig::unit;
using rig::up;
using rig::wedge;

/// A frame whose origin is not used.
using Matrix = rig::Frame;

/// Of a linear function.
template <typename Function>
Matrix matrix_of(const Function& function) {
  return {function(rig::identity.x), function(rig::identity.y), function(rig::identity.z)};
}

/// From left to right, so the last acts first.
template <typename... Others>
Quat product(Quat first, const Others&... others) {
  ((first = multiply(first, others)), ...);
  return first;
}

/// About `v`, by its length.
Quat turned(const Vec3& v);

/// The inverse of `turned`, the short way round.
Vec3 angle_of(const Quat& q);

/// The same rotation, with a w that is not negative.
inline Quat shortened(const Quat& q) { return q.w < 0 ? -q : q; }

/// About that share of the rotation.
inline Quat toward(const Quat& q, double share) { return normalise(lerp(Quat{}, shortened(q), share)); }

/// The shortest turn from one direction to another. `otherwise` is for when they are opposed, or one has no length.
Quat between(const Vec3& from, const Vec3& to, const Quat& otherwise);

Quat yawed(double angle_rad);

/// The part of a rotation that is about +Y. Looking straight up or down does not upset it.
double heading_of(const Quat& q);

/// Into -pi to pi.
double wrapped(double angle_rad);

/// Without its part along a unit `axis`.
inline Vec3 flat(const Vec3& v, const Vec3& axis) { return v - axis * dot(v, axis); }

/// Some direction at right angles to `v`.
inline Vec3 side_of(const Vec3& v) { return unit(wedge(v, {3, 1, 2}), up); }

struct Capped {
  Vec3 value;
  bool is_capped = false;
};

inline Capped cap(const Vec3& v, double most) {
  const double size = length(v);
  return size > most ? Capped{v * (most / size), true} : Capped{v};
}

/// `inner`, which is in the frame of `outer`.
inline Pose put(const Pose& outer, const Pose& inner) {
  return {outer.position_m + rotate(outer.rotation, inner.position_m),
          normalise(multiply(outer.rotation, inner.rotation))};
}

}  // namespace softsim::vr
