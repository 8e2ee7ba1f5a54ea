#pragma once

#include <cmath>

#include "softsim/math/vec.hpp"

/// Affine frames (spec 13.2).
namespace softsim::rig {

/// Three axes, which may be scaled and sheared, and an origin.
template <typename Vec>
struct FrameOf {
  Vec x{};
  Vec y{};
  Vec z{};
  Vec origin{};
};

using Real = double;
using Mask = bool;
using Vec = Vec3;
using Turn = Quat;

inline constexpr Vec3 up{0, 1, 0};

[[gnu::always_inline]] inline double splat(double value) { return value; }
[[gnu::always_inline]] inline double pick(bool where, double a, double b) { return where ? a : b; }
[[gnu::always_inline]] inline bool any(bool where) { return where; }
[[gnu::always_inline]] inline double root(double square) { return std::sqrt(square); }
[[gnu::always_inline]] inline double negated(double value) { return -value; }

#include "softsim/rig/frame_arithmetic.hpp"

inline constexpr Frame identity{{1, 0, 0}, up, {0, 0, 1}, {}};

inline Frame scaled(const Frame& frame, const Vec3& scale) {
  return {frame.x * scale.x, frame.y * scale.y, frame.z * scale.z, frame.origin};
}

}  // namespace softsim::rig
