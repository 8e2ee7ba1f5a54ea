// The vrm solver's arithmetic for a `Real` that is several doubles.
//
// It has no include guard, since it is compiled for each such `Real` of each instruction set.

struct Vec {
  Real x, y, z;
};

struct Turn {
  Real x, y, z, w;
};

HWY_INLINE Vec operator+(const Vec& a, const Vec& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
HWY_INLINE Vec operator-(const Vec& a, const Vec& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
HWY_INLINE Vec operator*(const Vec& a, Real b) { return {a.x * b, a.y * b, a.z * b}; }
HWY_INLINE Real dot(const Vec& a, const Vec& b) { return (a.x * b.x + a.y * b.y) + a.z * b.z; }

#include "softsim/rig/frame_arithmetic.hpp"
#include "softsim/solver/bone_arithmetic.hpp"
#include "softsim/solver/vrm_arithmetic.hpp"
