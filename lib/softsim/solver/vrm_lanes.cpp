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

using rig::FrameOf;

namespace single {

constexpr std::size_t lanes_in_pack = pack_chains / 2;
#include "softsim/solver/real_lanes.hpp"

constexpr std::size_t width = hn::MaxLanes(Tag());

HWY_INLINE Mask both(Mask a, Mask b) { return hn::And(a, b); }
HWY_INLINE Real load_real(const double* from) { return hn::Load(Tag(), from); }
HWY_INLINE void store_real(Real value, double* to) { hn::Store(value, Tag(), to); }

#include "softsim/solver/vrm_vectors.hpp"

}  // namespace single

namespace paired {

#include "softsim/solver/paired_lanes.hpp"
#include "softsim/solver/vrm_vectors.hpp"  // NOLINT(readability-duplicate-include): for another `Real`.

}  // namespace paired

void step_pack(const Pack& pack, const Tick& tick) {
  (pack.chains > single::width ? paired::step_pack : single::step_pack)(pack, tick);
}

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
