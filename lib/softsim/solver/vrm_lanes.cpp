#include "softsim/solver/vrm_lanes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "softsim/solver/vrm_lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace softsim::vrm::HWY_NAMESPACE {
namespace {

#if HWY_ARCH_RVV || (HWY_ARCH_ARM && HWY_TARGET != HWY_NEON && HWY_TARGET != HWY_EMU128 && HWY_TARGET != HWY_SCALAR)
Kernel kernel() { return nullptr; }
#else

constexpr std::size_t lanes_in_pack = pack_chains;
#include "softsim/solver/real_lanes.hpp"

using rig::FrameOf;
constexpr std::size_t width = hn::MaxLanes(Tag());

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
HWY_INLINE Mask both(Mask a, Mask b) { return hn::And(a, b); }
HWY_INLINE Real load_real(const double* from) { return hn::Load(Tag(), from); }
HWY_INLINE void store_real(Real value, double* to) { hn::Store(value, Tag(), to); }

#include "softsim/rig/frame_arithmetic.hpp"
#include "softsim/solver/bone_arithmetic.hpp"
#include "softsim/solver/vrm_arithmetic.hpp"

Kernel kernel() { return step_pack; }
#endif

}  // namespace
}  // namespace softsim::vrm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace softsim::vrm {

HWY_EXPORT(kernel);

Kernel kernel_beside(q8::Kernel beside) {
  return beside == nullptr ? nullptr : HWY_DISPATCH_TABLE(kernel)[q8::place_in_table(beside)]();
}

}  // namespace softsim::vrm
#endif
