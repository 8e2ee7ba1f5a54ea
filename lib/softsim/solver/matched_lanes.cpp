#include "softsim/solver/matched_lanes.hpp"

#include <algorithm>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "softsim/solver/matched_lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace softsim::matched::HWY_NAMESPACE {
namespace {

#if HWY_ARCH_RVV || (HWY_ARCH_ARM && HWY_TARGET != HWY_NEON && HWY_TARGET != HWY_EMU128 && HWY_TARGET != HWY_SCALAR)
Kernel kernel() { return nullptr; }  // A vector of no fixed size cannot be a member of a record.
#else

constexpr std::size_t lanes_in_pack = pack_points;
#include "softsim/solver/real_lanes.hpp"

struct Loader {
  std::size_t first;

  HWY_INLINE Real operator()(const Lanes& lanes) const { return hn::Load(Tag(), &lanes[first]); }
  HWY_INLINE void store(Real value, Lanes& lanes) const { hn::Store(value, Tag(), &lanes[first]); }

  HWY_INLINE void store(const Triple<Real>& value, Triple<Lanes>& lanes) const {
    store(value.x, lanes.x);
    store(value.y, lanes.y);
    store(value.z, lanes.z);
  }
};

/// Few lanes cross in any one sub-step, and each needs its own number of rounds. So they are taken one by one.
HWY_INLINE PhaseOf<Real> switch_sides(const SpringPack& spring, Real if_switched, const PhaseOf<Real>& start,
                                      const DriveOf<Real>& drive, const PhaseOf<Real>& unswitched, const Moment& moment,
                                      const Loader& load) {
  const std::array values{if_switched,        start.offset, start.velocity,    drive.gravity,      drive.velocity,
                          drive.acceleration, drive.jerk,   unswitched.offset, unswitched.velocity};
  std::array<Lanes, values.size()> held{};
  for (std::size_t index = 0; index < held.size(); ++index) load.store(values[index], held[index]);
  auto& [switches, y, s, g, v, a, j, dy, ds] = held;
  for (std::size_t lane = load.first; lane < load.first + hn::Lanes(Tag()); ++lane) {
    if (switches[lane] < 2) continue;
    const BranchOf<Lanes>& first = spring.branch[y[lane] < 0 ? 2 : 1];
    const BranchOf<Lanes>& second = spring.branch[y[lane] < 0 ? 1 : 2];
    const Phase whole = place_switch({first.k[lane], first.c[lane], first.drag[lane]},
                                     {second.k[lane], second.c[lane], second.drag[lane]}, {y[lane], s[lane]},
                                     {g[lane], v[lane], a[lane], j[lane]}, dy[lane], moment.span_s)
                            .whole;
    dy[lane] = whole.offset;
    ds[lane] = whole.velocity;
  }
  return {load(dy), load(ds)};
}

#include "softsim/solver/matched_arithmetic.hpp"

HWY_INLINE bool add_mark(Mask where, Marks mark, StatePack& state, std::size_t first) {
  if (!any(where)) return false;
  std::array<std::uint8_t, 8> bits{};
  hn::StoreMaskBits(Tag(), where, bits.data());
  for (std::size_t lane = 0; lane < hn::Lanes(Tag()); ++lane) {
    state.marks[first + lane] |= static_cast<Marks>(((bits[0] >> lane) & 1U) * mark);
  }
  return true;
}

template <bool has_medium>
HWY_NOINLINE bool step_all(const Packs packs, const Moment& moment, bool is_last) {
  bool has_grown = false;
  for (std::size_t pack = 0; pack * pack_points < packs.points; ++pack) {
    StatePack& state = packs.states[pack];
    const std::size_t points = std::min(pack_points, packs.points - pack * pack_points);
    for (Loader load{0}; load.first < points; load.first += hn::Lanes(Tag())) {
      const MotionOf<Real> motion{load_vec(state.motion.offset_m, load), load_vec(state.motion.velocity_m_s, load)};
      const Stages step = stages<has_medium>(packs.springs[pack], packs.responses[pack], motion, moment, load);
      load.store(step.capped.offset_m, state.motion.offset_m);
      load.store(step.capped.velocity_m_s, state.motion.velocity_m_s);
      add_mark(step.hit_clamp, mark::clamped, state, load.first);
      add_mark(step.hit_cap, mark::capped, state, load.first);
      if (is_last && add_mark(hn::Not(is_bounded(step.capped)), mark::grown, state, load.first)) has_grown = true;
    }
  }
  return has_grown;
}

bool step_packs(const Packs& packs, const Moment& moment, bool is_last) {
  return packs.has_medium ? step_all<true>(packs, moment, is_last) : step_all<false>(packs, moment, is_last);
}

Kernel kernel() { return step_packs; }
#endif

}  // namespace
}  // namespace softsim::matched::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace softsim::matched {
namespace {

HWY_EXPORT(kernel);

}  // namespace

Kernel kernel_beside(q8::Kernel beside) {
  return beside == nullptr ? nullptr : HWY_DISPATCH_TABLE(kernel)[q8::place_in_table(beside)]();
}

}  // namespace softsim::matched
#endif
