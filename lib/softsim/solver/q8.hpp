#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <string>
#include <string_view>

#include "softsim/math/integer.hpp"

/// The integer spring-damper of spec 2, faults included.
namespace softsim::q8 {

/// A length, 256 to a model unit, or a velocity in those a tick.
using Q8 = std::int64_t;
using Q8Vec = std::array<Q8, 3>;

inline constexpr Q8 per_unit = 256;
inline constexpr std::int64_t coefficient_one = 1024;  ///< K and C are fractions of this.
inline constexpr std::int64_t k_cap = 3600;
inline constexpr std::int64_t c_cap = 1000;
inline constexpr std::int64_t most_clamp_units = std::int64_t{1} << 22U;
inline constexpr Q8 most_magnitude = Q8{1} << 46U;  ///< Of an anchor or a kick (spec 2.3).

/// One value for each of x, y above the anchor, y below it, and z.
using Branches = std::array<std::int64_t, 4>;
inline constexpr std::array<std::string_view, 4> branch_names{"x", "y_up", "y_down", "z"};

/// The index in `Branches` that applies on `axis` at `offset` from the anchor.
constexpr std::size_t branch_of(std::size_t axis, Q8 offset) {
  return axis == 2 || (axis == 1 && offset < 0) ? axis + 1 : axis;
}

/// Of the damper's quotient.
enum class Rounding : std::uint8_t {
  truncate,  ///< As the game does. A speed under 1024 / C feels no damping.
  away,      ///< From zero, so that every speed feels some.
};

/// A spring as authored. The coefficients may lie outside the caps.
struct Params {
  Branches k{};                  ///< Stiffness, per 1024 per tick^2.
  Branches c{};                  ///< Damping, per 1024 per tick. Acts on world velocity.
  std::int64_t clamp_units = 0;  ///< Greatest distance from the anchor. Zero pins the point to it.
  bool snap = true;              ///< Stop on the anchor once neither force would round to anything.
  Rounding rounding = Rounding::truncate;
};

/// A spring ready to step: `Params` after the caps.
struct Spring {
  Branches k{};  ///< 0..3600.
  Branches c{};  ///< 0..1000.
  Q8 limit = 0;  ///< The clamp's radius, a multiple of 256.
  bool snap = true;
  Rounding rounding = Rounding::truncate;

  auto operator<=>(const Spring&) const = default;
};

constexpr bool is_clamp(std::int64_t clamp_units) { return clamp_units >= 0 && clamp_units <= most_clamp_units; }

/// Applies the caps.
Spring capped(const Params& params);

/// The coefficients of one of `count` sub-steps: the nearest whole numbers to K / count^2 and C / count (spec 11.4).
Params carried(Params params, std::int64_t count);

/// As `capped`, but throws, naming `place`, if the clamp is outside 0..2^22.
Spring compile(const Params& params, std::string_view place);

/// Whether the motion stays bounded, rounding and the clamp aside. The caps do not ensure it.
constexpr bool is_stable(std::int64_t k, std::int64_t c) { return k + 2 * c < 4 * coefficient_one; }

constexpr bool is_stable(const Spring& spring) {
  return std::ranges::equal(spring.k, spring.c, [](std::int64_t k, std::int64_t c) { return is_stable(k, c); });
}

/// In world space.
struct State {
  Q8Vec position{};
  Q8Vec velocity{};

  bool operator==(const State&) const = default;

  /// Without the call to memcmp that `==` makes.
  [[nodiscard]] constexpr bool rests_on(const Q8Vec& anchor) const {
    Q8 any = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) any |= (position[axis] ^ anchor[axis]) | velocity[axis];
    return any == 0;
  }
};

/// Why the arithmetic cannot go on (spec 2.3).
enum class Fault : std::uint8_t { none, anchor, kick, jump };

/// Throws the error for a fault. `part` names the point.
[[noreturn]] void refuse(Fault fault, std::int64_t tick, std::string_view part);

constexpr bool within(const Q8Vec& v, Q8 bound) {
  return v[0] >= -bound && v[0] <= bound && v[1] >= -bound && v[1] <= bound && v[2] >= -bound && v[2] <= bound;
}

constexpr Q8Vec difference(const Q8Vec& a, const Q8Vec& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }

/// Whether `squared_length(v)` fits 64 bits.
constexpr bool square_fits(const Q8Vec& v) {
  if (within(v, Q8{1} << 30U)) return true;
  return within(v, Q8{1} << 32U) &&
         Int128{v[0]} * v[0] + Int128{v[1]} * v[1] + Int128{v[2]} * v[2] <= std::numeric_limits<std::int64_t>::max();
}

constexpr std::int64_t squared_length(const Q8Vec& v) { return v[0] * v[0] + v[1] * v[1] + v[2] * v[2]; }

/// The read-outs of spec 2.4, for a state that `step` or `seat` left against `anchor`.
struct Readout {
  Q8Vec offset{};
  Q8 length = 0;
  std::int64_t energy_proxy = 0;
};

inline Readout read_out(const State& state, const Q8Vec& anchor) {
  const Q8Vec offset = difference(state.position, anchor);
  return {offset, isqrt(squared_length(offset)), squared_length(state.velocity) / per_unit};
}

[[nodiscard]] constexpr Fault seat(State& state, const Q8Vec& anchor) {
  state = {anchor, {}};
  return within(anchor, most_magnitude) ? Fault::none : Fault::anchor;
}

/// `velocity` is within `most_magnitude`.
[[nodiscard]] constexpr Fault kick(State& state, const Q8Vec& velocity) {
  for (std::size_t axis = 0; axis < 3; ++axis) state.velocity[axis] += velocity[axis];
  return within(state.velocity, most_magnitude) ? Fault::none : Fault::kick;
}

/// A point as its anchor sees it.
struct Motion {
  Q8Vec offset{};
  Q8Vec velocity{};  ///< Still in world space.
};

/// Step 4 of a tick. Returns whether the clamp acted.
inline bool apply_clamp(Motion& motion, Q8 limit) {
  const std::int64_t square = squared_length(motion.offset);
  if (square <= limit * limit) return false;
  const std::int64_t length = std::max<std::int64_t>(1, isqrt(square));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    motion.offset[axis] = (motion.offset[axis] * limit) / length;
    motion.velocity[axis] /= 2;
  }
  return true;
}

/// What makes a truncating division by 1024 round `product` as `rounding` says.
constexpr std::int64_t bias(Rounding rounding, std::int64_t product) {
  if (rounding == Rounding::truncate) return 0;
  return product < 0 ? 1 - coefficient_one : coefficient_one - 1;
}

/// The speed cap (spec 11.5). `limit` is at most 2^30. Returns whether it acted.
inline bool apply_cap(Q8Vec& velocity, Q8 limit) {
  const std::int64_t square = squared_length(velocity);
  if (limit * limit >= square) return false;
  const std::int64_t speed = isqrt(square);
  for (Q8& each : velocity) each = (each * limit) / speed;
  return true;
}

/// A tick taken apart, for probes that ask why a point moved (spec 5.2).
struct Stages {
  Fault fault = Fault::none;  ///< If there is one, the rest is unfinished.
  std::array<std::size_t, 3> branch{};
  Motion start;
  Q8Vec spring{};  ///< What the spring added to the velocity.
  Q8Vec damper{};  ///< What the damper added to it.
  Motion integrated;
  Motion clamped;
  Motion snapped;  ///< The result.
  bool hit_clamp = false;
};

/// One tick (spec 2.2). `state` came from `seat`, `kick` or `step`, or has no word beyond 2^47.
/// In a hot loop, bind the result to a reference: GCC 12 keeps a `const` struct in memory, at twice the cost.
[[gnu::always_inline]] inline Stages stages(const Spring& spring, const State& state, const Q8Vec& anchor) {
  Stages tick;
  if (!within(anchor, most_magnitude)) {
    tick.fault = Fault::anchor;
    return tick;
  }
  tick.start = {difference(state.position, anchor), state.velocity};
#pragma GCC unroll 3
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t branch = tick.branch[axis] = branch_of(axis, tick.start.offset[axis]);
    tick.spring[axis] = (-tick.start.offset[axis] * spring.k[branch]) / coefficient_one;
    const std::int64_t drag = state.velocity[axis] * spring.c[branch];
    tick.damper[axis] = -((drag + bias(spring.rounding, drag)) / coefficient_one);
    tick.integrated.velocity[axis] = state.velocity[axis] + tick.spring[axis] + tick.damper[axis];
    tick.integrated.offset[axis] = tick.start.offset[axis] + tick.integrated.velocity[axis];
  }
  if (!square_fits(tick.integrated.offset) || !square_fits(tick.integrated.velocity)) {
    tick.fault = Fault::jump;
    return tick;
  }
  tick.clamped = tick.integrated;
  tick.hit_clamp = apply_clamp(tick.clamped, spring.limit);
  tick.snapped = tick.clamped;
#pragma GCC unroll 3
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::int64_t k = spring.k[tick.branch[axis]];
    const std::int64_t c = spring.c[tick.branch[axis]];
    if (spring.snap && k > 0 && c > 0 && std::abs(tick.clamped.offset[axis]) * k < coefficient_one &&
        std::abs(tick.clamped.velocity[axis]) * c < coefficient_one) {
      tick.snapped.offset[axis] = 0;
      tick.snapped.velocity[axis] = 0;
    }
  }
  return tick;
}

constexpr State to_state(const Motion& motion, const Q8Vec& anchor) {
  return {{anchor[0] + motion.offset[0], anchor[1] + motion.offset[1], anchor[2] + motion.offset[2]}, motion.velocity};
}

/// Advances `state` by one tick. On a fault it is left as it was.
[[nodiscard, gnu::always_inline]] inline Fault step(const Spring& spring, State& state, const Q8Vec& anchor) {
  const Stages& tick = stages(spring, state, anchor);
  if (tick.fault == Fault::none) state = to_state(tick.snapped, anchor);
  return tick.fault;
}

}  // namespace softsim::q8
