#include "softsim/solver/q8_lanes.hpp"

#include <algorithm>
#include <array>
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

#include "softsim/solver/word_lanes.hpp"

HWY_INLINE Vector load(const Lanes& lanes, std::size_t first) { return hn::Load(Tag(), &lanes[first]); }

HWY_INLINE void store(Vector value, Lanes& lanes, std::size_t first) { hn::Store(value, Tag(), &lanes[first]); }

HWY_INLINE Wide load_wide(const WideLanes& lanes, std::size_t first) {
  return hn::Load(WideTag(), &lanes.values[WideLanes::place_of(first)]);
}

HWY_INLINE void store_wide(Wide value, WideLanes& lanes, std::size_t first) {
  hn::Store(value, WideTag(), &lanes.values[WideLanes::place_of(first)]);
}

/// What one pass over a tile leaves for the next. In one pass, the clamp's root and quotient would stall the rest.
struct Passing {
  WideLanes squares;
  Lanes start_y;                         ///< The offset that chose the branch.
  Lanes outside;                         ///< A mask.
  Lanes length;                          ///< The floor of the square's root, or the limit if that is more. Unsigned.
  Lanes ratio;                           ///< About 65535 times the limit over the length. Unsigned.
  std::array<bool, tile_points> clamps;  ///< By a vector's first lane: whether any is outside.
};

/// A coefficient of the branch in force on `axis`.
template <std::size_t axis>
HWY_INLINE Vector coefficient(const Tile& tile, Lanes BranchLanes::* which, std::size_t first, Mask below) {
  const Vector above = load(tile.branch[branch_of(axis, 0)].*which, first);
  if constexpr (axis == 1) return hn::IfThenElse(below, load(tile.branch[branch_of(axis, -1)].*which, first), above);
  return above;
}

/// Step 3 of a tick. Returns the offset. Both roundings are symmetric about zero, so signs can be taken outside them.
template <std::size_t axis, bool has_bias>
HWY_INLINE Vector integrate(Tile& tile, std::size_t first, Mask below, Vector offset) {
  const Vector k = coefficient<axis>(tile, &BranchLanes::k, first, below);
  const Vector c = coefficient<axis>(tile, &BranchLanes::c, first, below);
  Vector velocity = load(tile.motion.velocity.axis[axis], first);
  const Vector spring = high_product(hn::ShiftLeft<2>(hn::Abs(offset)), k);
  Vector drag = high_product(hn::Abs(velocity), c);  // NOLINT(misc-const-correctness): a bias changes it.
  if constexpr (has_bias) {
    const Mask is_whole = hn::Eq(hn::Mul(velocity, c), hn::Zero(Tag()));
    drag = hn::Add(drag, hn::IfThenZeroElse(is_whole, load(tile.bias, first)));
  }
  velocity = hn::Sub(hn::Sub(velocity, with_sign(drag, velocity)), with_sign(spring, offset));
  offset = hn::Add(offset, velocity);
  store(velocity, tile.motion.velocity.axis[axis], first);
  store(offset, tile.motion.offset.axis[axis], first);
  return offset;
}

/// The first pass, for the vector of points that starts at lane `first`, whose anchors move by the three steps.
template <bool has_bias>
HWY_INLINE void move(Tile& tile, std::size_t first, Vector step_x, Vector step_y, Vector step_z, Passing& passing) {
  const auto& offsets = tile.motion.offset.axis;
  const Vector start_y = hn::Sub(load(offsets[1], first), step_y);
  const Mask below = hn::Lt(start_y, hn::Zero(Tag()));
  const Vector x = integrate<0, has_bias>(tile, first, below, hn::Sub(load(offsets[0], first), step_x));
  const Vector y = integrate<1, has_bias>(tile, first, below, start_y);
  const Vector z = integrate<2, has_bias>(tile, first, below, hn::Sub(load(offsets[2], first), step_z));

  // A limit's square is a multiple of 2^16, so the high words decide once the squares are rounded up.
  const Wide evens = square_of<0>(x, y, z);
  const Wide odds = square_of<odd>(x, y, z);
  const Wide up = hn::Set(WideTag(), 0xFFFF);
  const Mask outside = hn::Gt(high_words(hn::Add(evens, up), hn::Add(odds, up)), load(tile.units_squared, first));
  store_wide(evens, passing.squares, first);
  store_wide(odds, passing.squares, first + odd);
  store(start_y, passing.start_y, first);
  store(hn::VecFromMask(Tag(), outside), passing.outside, first);
  passing.clamps[first] = !hn::AllFalse(Tag(), outside);
}

HWY_INLINE Wide length_of(Wide square, Wide limit) {
  // Rounding can only carry the root up to the next whole number.
  const Wide root = hn::ConvertTo(WideTag(), hn::Sqrt(hn::ConvertTo(RealTag(), square)));
  const Wide floor = hn::Add(root, hn::VecFromMask(WideTag(), hn::Gt(hn::Mul(root, root), square)));
  return hn::Max(floor, hn::Max(limit, hn::Set(WideTag(), 1)));
}

HWY_INLINE Wide ratio_of(Wide limit, Wide length) {
  const auto scaled = hn::Mul(hn::ConvertTo(RealTag(), limit), hn::Set(RealTag(), 65535.0F));
  return hn::ConvertTo(WideTag(), hn::Div(scaled, hn::ConvertTo(RealTag(), length)));
}

/// The second pass, for a vector that has a lane outside its clamp.
HWY_INLINE void measure(const Tile& tile, std::size_t first, Passing& passing) {
  const Wide even_limits = widen<0>(load(tile.limit, first));
  const Wide odd_limits = widen<odd>(load(tile.limit, first));
  const Wide evens = length_of(load_wide(passing.squares, first), even_limits);
  const Wide odds = length_of(load_wide(passing.squares, first + odd), odd_limits);
  store(low_words(evens, odds), passing.length, first);
  store(low_words(ratio_of(even_limits, evens), ratio_of(odd_limits, odds)), passing.ratio, first);
}

/// Steps 4 and 5 of a tick. Returns the offset.
template <std::size_t axis, bool clamps>
HWY_INLINE Vector clamp_and_snap(Tile& tile, std::size_t first, Mask below, const Passing& passing) {
  const Vector offset = load(tile.motion.offset.axis[axis], first);
  const Vector velocity = load(tile.motion.velocity.axis[axis], first);
  Vector size = hn::Abs(offset);     // NOLINT(misc-const-correctness): the clamp changes it.
  Vector speed = hn::Abs(velocity);  // NOLINT(misc-const-correctness): likewise.
  if constexpr (clamps) {
    // The ratio gives the quotient or one less, and the remainder tells which. A lane that is inside keeps its offset,
    // since its length is its limit.
    const Vector length = load(passing.length, first);
    const Vector guess = high_product(size, load(passing.ratio, first));
    const Vector remainder = hn::Sub(hn::Mul(size, load(tile.limit, first)), hn::Mul(guess, length));
    size = hn::Sub(guess, hn::VecFromMask(Tag(), is_at_least(remainder, length)));
    speed = hn::IfThenElse(hn::MaskFromVec(load(passing.outside, first)), hn::ShiftRight<1>(speed), speed);
  }
  const Mask snaps = hn::And(hn::Lt(size, coefficient<axis>(tile, &BranchLanes::snap_offset, first, below)),
                             hn::Lt(speed, coefficient<axis>(tile, &BranchLanes::snap_velocity, first, below)));
  const Vector result = hn::IfThenZeroElse(snaps, clamps ? with_sign(size, offset) : offset);
  store(result, tile.motion.offset.axis[axis], first);
  store(hn::IfThenZeroElse(snaps, clamps ? with_sign(speed, velocity) : velocity), tile.motion.velocity.axis[axis],
        first);
  return result;
}

/// Adds 1 wherever `mask` is set.
HWY_INLINE void count(Vector mask, Lanes& counts, std::size_t first) {
  store(hn::Sub(load(counts, first), mask), counts, first);
}

HWY_INLINE void count_restless(const Tile& tile, std::size_t first, TallyLanes& tally) {
  Vector bits = hn::Zero(Tag());
  for (std::size_t axis = 0; axis < 3; ++axis) {
    bits = hn::Or3(bits, load(tile.motion.offset.axis[axis], first), load(tile.motion.velocity.axis[axis], first));
  }
  count(hn::VecFromMask(Tag(), hn::Ne(bits, hn::Zero(Tag()))), tally.restless, first);
}

HWY_INLINE void tally_square(Wide square, TallyLanes& tally, std::size_t first) {
  store_wide(hn::Max(load_wide(tally.peak, first), square), tally.peak, first);
  store_wide(hn::Add(load_wide(tally.squares, first), square), tally.squares, first);
}

/// The third pass.
template <bool clamps, bool tallies>
HWY_INLINE void finish(Tile& tile, std::size_t first, const Passing& passing, TallyLanes* tally) {
  if constexpr (clamps) count(load(passing.outside, first), tile.clamps, first);
  const Mask below = hn::Lt(load(passing.start_y, first), hn::Zero(Tag()));
  const Vector x = clamp_and_snap<0, clamps>(tile, first, below, passing);
  const Vector y = clamp_and_snap<1, clamps>(tile, first, below, passing);
  const Vector z = clamp_and_snap<2, clamps>(tile, first, below, passing);
  if constexpr (tallies) tally_square(square_of<0>(x, y, z), *tally, first);
  if constexpr (tallies && odd == 1) tally_square(square_of<odd>(x, y, z), *tally, first + odd);
}

/// The rest of a tick, once every vector has moved.
template <bool tallies>
HWY_INLINE void finish_tick(Tile& tile, std::size_t count, Passing& passing, TallyLanes* tally) {
  for (std::size_t first = 0; first < count; first += hn::Lanes(Tag())) {
    if (passing.clamps[first]) measure(tile, first, passing);
  }
  for (std::size_t first = 0; first < count; first += hn::Lanes(Tag())) {
    if (passing.clamps[first]) {
      finish<true, tallies>(tile, first, passing, tally);
    } else {
      finish<false, tallies>(tile, first, passing, tally);
    }
  }
}

// Ticks are the outer loop. One vector's ticks depend on each other, so the processor needs other vectors to overlap.
template <bool has_bias, bool tallies, bool counts_restless>
HWY_NOINLINE void step_on_shared_path(Tile& tile, const TileDrive drive) {
  const Tag tag;
  const std::size_t count = tile.count;
  Passing passing{};
  for (const Step step : std::span(drive.shared, drive.ticks)) {
    for (std::size_t first = 0; first < count; first += hn::Lanes(tag)) {
      if constexpr (counts_restless) count_restless(tile, first, *drive.tally);
      move<has_bias>(tile, first, hn::Set(tag, step[0]), hn::Set(tag, step[1]), hn::Set(tag, step[2]), passing);
    }
    finish_tick<tallies>(tile, count, passing, drive.tally);
  }
}

template <bool has_bias>
void step_and_record(Tile& tile, const TileDrive& drive) {
  const std::size_t count = tile.count;
  Passing passing{};
  for (std::size_t tick = 0; tick < drive.ticks; ++tick) {
    const auto& steps = drive.own[tick].axis;
    for (std::size_t first = 0; first < count; first += hn::Lanes(Tag())) {
      move<has_bias>(tile, first, load(steps[0], first), load(steps[1], first), load(steps[2], first), passing);
    }
    finish_tick<false>(tile, count, passing, nullptr);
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
  tile.clamps = {};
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

}  // namespace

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
