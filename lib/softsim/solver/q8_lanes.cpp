#include "softsim/solver/q8_lanes.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "softsim/core/choice.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "softsim/solver/q8_lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace softsim::q8::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, widest_vector>;
using Vector = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;

HWY_INLINE Vector load(const Lanes& lanes, std::size_t first) { return hn::Load(Tag(), &lanes[first]); }

HWY_INLINE void store(Vector value, Lanes& lanes, std::size_t first) { hn::Store(value, Tag(), &lanes[first]); }

/// A coefficient of the branch in force on `axis`.
template <std::size_t axis>
HWY_INLINE Vector coefficient(const Tile& tile, Lanes BranchLanes::* which, std::size_t first, Mask below) {
  const Vector above = load(tile.branch[branch_of(axis, 0)].*which, first);
  if constexpr (axis == 1) return hn::IfThenElse(below, load(tile.branch[branch_of(axis, -1)].*which, first), above);
  return above;
}

/// Step 3 of a tick. Truncation is symmetric about zero, so the spring's sign can be taken outside it.
template <std::size_t axis, bool has_bias>
HWY_INLINE void integrate(const Tile& tile, std::size_t first, Mask below, Vector& offset, Vector& velocity) {
  const Vector spring = hn::Trunc(hn::Mul(offset, coefficient<axis>(tile, &BranchLanes::k, first, below)));
  const Vector exact = hn::Mul(velocity, coefficient<axis>(tile, &BranchLanes::c, first, below));
  const Vector drag = has_bias ? hn::Add(exact, hn::CopySignToAbs(load(tile.bias, first), exact)) : exact;
  velocity = hn::Sub(hn::Sub(velocity, hn::Trunc(drag)), spring);
  offset = hn::Add(offset, velocity);
}

/// Step 5 of a tick.
template <std::size_t axis>
HWY_INLINE void snap_and_store(Tile& tile, std::size_t first, Mask below, Vector& offset, Vector velocity) {
  const Mask snaps =
      hn::And(hn::Lt(hn::Abs(offset), coefficient<axis>(tile, &BranchLanes::snap_offset, first, below)),
              hn::Lt(hn::Abs(velocity), coefficient<axis>(tile, &BranchLanes::snap_velocity, first, below)));
  offset = hn::IfThenZeroElse(snaps, offset);
  store(offset, tile.motion.offset.axis[axis], first);
  store(hn::IfThenZeroElse(snaps, velocity), tile.motion.velocity.axis[axis], first);
}

/// Clamps, with the solver's own 64-bit code, the lanes that are too far out for `clamp_axis`.
HWY_NOINLINE void clamp_far_lanes(Tile& tile, std::size_t first, const float* squares) {
  for (std::size_t lane = 0; lane < hn::Lanes(Tag()); ++lane) {
    if (squares[lane] < 0x1p24F) continue;
    Motion motion;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      motion.offset[axis] = static_cast<Q8>(tile.motion.offset.axis[axis][first + lane]);
      motion.velocity[axis] = static_cast<Q8>(tile.motion.velocity.axis[axis][first + lane]);
    }
    apply_clamp(motion, static_cast<Q8>(tile.limit[first + lane]));
    for (std::size_t axis = 0; axis < 3; ++axis) {
      tile.motion.offset.axis[axis][first + lane] = static_cast<float>(motion.offset[axis]);
      tile.motion.velocity.axis[axis][first + lane] = static_cast<float>(motion.velocity[axis]);
    }
  }
}

/// Step 4 of a tick, where d.d < 2^24. There d.d is exact, and its rounded root has the true root's floor. With
/// limit <= length < 4096, offset * limit is exact too. A quotient that is not whole lies at least 1/length from the
/// next whole number, further than rounding can carry it.
HWY_INLINE void clamp_axis(Mask clamps, Vector limit, Vector length, Vector& offset, Vector& velocity) {
  offset = hn::IfThenElse(clamps, hn::Trunc(hn::Div(hn::Mul(offset, limit), length)), offset);
  velocity = hn::IfThenElse(clamps, hn::Trunc(hn::Mul(velocity, hn::Set(Tag(), 0.5F))), velocity);
}

template <std::size_t axis>
HWY_INLINE void store_axis(Tile& tile, std::size_t first, Vector offset, Vector velocity) {
  store(offset, tile.motion.offset.axis[axis], first);
  store(velocity, tile.motion.velocity.axis[axis], first);
}

template <std::size_t axis>
HWY_INLINE void load_axis(const Tile& tile, std::size_t first, Vector& offset, Vector& velocity) {
  offset = load(tile.motion.offset.axis[axis], first);
  velocity = load(tile.motion.velocity.axis[axis], first);
}

HWY_INLINE void count(Mask where, Lanes& counts, std::size_t first) {
  store(hn::Add(load(counts, first), hn::IfThenElseZero(where, hn::Set(Tag(), 1.0F))), counts, first);
}

HWY_INLINE void count_restless(const Tile& tile, std::size_t first, TallyLanes& tally) {
  Vector size = hn::Zero(Tag());
  for (std::size_t axis = 0; axis < 3; ++axis) {
    size = hn::Add(size, hn::Add(hn::Abs(load(tile.motion.offset.axis[axis], first)),
                                 hn::Abs(load(tile.motion.velocity.axis[axis], first))));
  }
  count(hn::Gt(size, hn::Zero(Tag())), tally.restless, first);
}

/// Fused or not, it is exact if it is below 2^24, and otherwise at least that.
HWY_INLINE Vector square_of(Vector x, Vector y, Vector z) { return hn::MulAdd(z, z, hn::MulAdd(y, y, hn::Mul(x, x))); }

HWY_INLINE void tally_offset(Vector x, Vector y, Vector z, TallyLanes& tally, std::size_t first) {
  const hn::RebindToSigned<Tag> whole;
  const Vector square = square_of(x, y, z);
  store(hn::Max(load(tally.peak, first), square), tally.peak, first);
  std::int32_t* const sums = &tally.squares[first];
  hn::Store(hn::Add(hn::Load(whole, sums), hn::ConvertTo(whole, square)), whole, sums);
}

/// One tick of the vector of points that starts at lane `first`, whose anchors move by the three steps.
template <bool has_bias, bool tallies>
HWY_INLINE void step_vector(Tile& tile, std::size_t first, Vector step_x, Vector step_y, Vector step_z,
                            TallyLanes* tally) {
  const Tag tag;
  Vector x = hn::Sub(load(tile.motion.offset.axis[0], first), step_x);
  Vector y = hn::Sub(load(tile.motion.offset.axis[1], first), step_y);
  Vector z = hn::Sub(load(tile.motion.offset.axis[2], first), step_z);
  Vector vx = load(tile.motion.velocity.axis[0], first);
  Vector vy = load(tile.motion.velocity.axis[1], first);
  Vector vz = load(tile.motion.velocity.axis[2], first);
  const Mask below = hn::Lt(y, hn::Zero(tag));
  integrate<0, has_bias>(tile, first, below, x, vx);
  integrate<1, has_bias>(tile, first, below, y, vy);
  integrate<2, has_bias>(tile, first, below, z, vz);

  const Vector square = square_of(x, y, z);
  const Mask outside = hn::Gt(square, load(tile.limit_squared, first));
  if (!hn::AllFalse(tag, outside)) {
    if constexpr (tallies) count(outside, tally->clamps, first);
    const Mask near = hn::Lt(square, hn::Set(tag, 0x1p24F));
    const Mask clamps = hn::And(outside, near);
    const Vector limit = load(tile.limit, first);
    const Vector length = hn::Max(hn::Trunc(hn::Sqrt(square)), hn::Set(tag, 1.0F));
    clamp_axis(clamps, limit, length, x, vx);
    clamp_axis(clamps, limit, length, y, vy);
    clamp_axis(clamps, limit, length, z, vz);
    if (HWY_UNLIKELY(!hn::AllTrue(tag, near))) {
      alignas(64) std::array<float, widest_vector> squares{};
      hn::Store(square, tag, squares.data());
      store_axis<0>(tile, first, x, vx);
      store_axis<1>(tile, first, y, vy);
      store_axis<2>(tile, first, z, vz);
      clamp_far_lanes(tile, first, squares.data());
      load_axis<0>(tile, first, x, vx);
      load_axis<1>(tile, first, y, vy);
      load_axis<2>(tile, first, z, vz);
    }
  }
  snap_and_store<0>(tile, first, below, x, vx);
  snap_and_store<1>(tile, first, below, y, vy);
  snap_and_store<2>(tile, first, below, z, vz);
  if constexpr (tallies) tally_offset(x, y, z, *tally, first);
}

// Ticks are the outer loop. One vector's ticks depend on each other, so the processor needs other vectors to overlap.
template <bool has_bias, bool tallies, bool counts_restless>
HWY_NOINLINE void step_on_shared_path(Tile& tile, const TileDrive drive) {
  const Tag tag;
  const std::size_t count = tile.count;
  for (const std::array<float, 3> step : std::span(drive.shared, drive.ticks)) {
    for (std::size_t first = 0; first < count; first += hn::Lanes(tag)) {
      if constexpr (counts_restless) count_restless(tile, first, *drive.tally);
      step_vector<has_bias, tallies>(tile, first, hn::Set(tag, step[0]), hn::Set(tag, step[1]), hn::Set(tag, step[2]),
                                     drive.tally);
    }
  }
}

template <bool has_bias>
void step_and_record(Tile& tile, const TileDrive& drive) {
  const std::size_t count = tile.count;
  for (std::size_t tick = 0; tick < drive.ticks; ++tick) {
    const auto& steps = drive.own[tick].axis;
    for (std::size_t first = 0; first < count; first += hn::Lanes(Tag())) {
      step_vector<has_bias, false>(tile, first, load(steps[0], first), load(steps[1], first), load(steps[2], first),
                                   nullptr);
    }
    drive.record[tick] = tile.motion;
  }
}

template <bool has_bias>
void step_as_driven(Tile& tile, const TileDrive& drive) {
  if (drive.shared == nullptr) {
    step_and_record<has_bias>(tile, drive);
  } else if (drive.tally == nullptr) {
    step_on_shared_path<has_bias, false, false>(tile, drive);
  } else if (drive.counts_restless) {
    step_on_shared_path<has_bias, true, true>(tile, drive);
  } else {
    step_on_shared_path<has_bias, true, false>(tile, drive);
  }
}

void step_tile(Tile& tile, const TileDrive& drive) {
  (tile.has_bias ? step_as_driven<true> : step_as_driven<false>)(tile, drive);
}

}  // namespace
}  // namespace softsim::q8::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace softsim::q8 {
namespace {

HWY_EXPORT(step_tile);

struct NamedKernel {
  std::string name;
  Kernel kernel = nullptr;
  std::size_t place = 0;
};

std::vector<NamedKernel> list_kernels() {
  std::vector<NamedKernel> kernels;
  // The macro, unlike Highway's function, needs no library in a build for one target.
  for (auto left = static_cast<std::uint64_t>(HWY_SUPPORTED_TARGETS & HWY_TARGETS); left != 0; left &= left - 1) {
    const std::int64_t target = std::int64_t{1} << std::countr_zero(left);
    // A choice of our own, so that threads may use different targets and Highway's global one is left alone.
    hwy::ChosenTarget chosen;
    chosen.Update(target);
    const std::size_t index = std::size(HWY_DISPATCH_TABLE(step_tile)) == 1 ? 0 : chosen.GetIndex();
    kernels.push_back({lower(hwy::TargetName(target)), HWY_DISPATCH_TABLE(step_tile)[index], index});
  }
  kernels.push_back({"plain", nullptr});
  return kernels;
}

const std::vector<NamedKernel>& kernels() {
  static const std::vector<NamedKernel> list = list_kernels();
  return list;
}

Q8 greatest_magnitude(const Q8Vec& v) { return std::max({std::abs(v[0]), std::abs(v[1]), std::abs(v[2])}); }

}  // namespace

// On each axis, a tick ends within `limit` of the anchor, so one starts within `reach` of it. It ends with a speed of
// at most reach + limit if it is not clamped, and at most (speed before + spring) / 2 if it is. So `speed` below bounds
// every tick. Both products then stay under 2^24, and no sum reaches 2^22.
bool lanes_are_exact(const Spring& spring, const Motion& motion, Q8 most_step) {
  constexpr Q8 exact_terms = Q8{1} << 20U;
  const Q8 reach = std::max(spring.limit, greatest_magnitude(motion.offset)) + most_step;
  if (reach >= exact_terms) return false;
  const Q8 pull = reach * std::ranges::max(spring.k);
  const Q8 speed = std::max({greatest_magnitude(motion.velocity), reach + spring.limit, pull / coefficient_one});
  return pull < exact_in_lanes && speed < exact_terms &&
         speed * std::ranges::max(spring.c) + bias(spring.rounding, 1) < exact_in_lanes;
}

std::vector<std::string> kernel_names() {
  std::vector<std::string> names;
  for (const NamedKernel& each : kernels()) names.push_back(each.name);
  return names;
}

Kernel find_kernel(std::string_view name) {
  return name == "auto" ? kernels().front().kernel : choose(kernels(), name, "kernel on this processor called").kernel;
}

std::size_t place_in_table(Kernel kernel) { return std::ranges::find(kernels(), kernel, &NamedKernel::kernel)->place; }

}  // namespace softsim::q8
#endif
