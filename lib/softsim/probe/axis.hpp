#pragma once

#include <cstddef>
#include <cstdint>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/math/vec.hpp"
#include "softsim/solver/q8.hpp"

/// One axis of a spring whose anchor is still, with the other two at rest. It drives the solver's own step.
namespace softsim {

struct AxisState {
  q8::Q8 offset = 0;
  q8::Q8 velocity = 0;

  auto operator<=>(const AxisState&) const = default;
};

/// The coefficients on one side of the anchor.
struct Side {
  std::int64_t k = 0;
  std::int64_t c = 0;

  auto operator<=>(const Side&) const = default;
};

/// All that decides the motion on one axis. Equal axes behave alike, whichever springs they come from.
struct Axis {
  Side above;
  Side below;  ///< The same as `above`, except on y.
  q8::Q8 limit = 0;
  bool snap = true;
  q8::Rounding rounding = q8::Rounding::truncate;

  auto operator<=>(const Axis&) const = default;

  /// If so, the mirror image of any motion is a motion too.
  [[nodiscard]] bool is_symmetric() const { return above == below; }

  [[nodiscard]] bool is_stable() const { return q8::is_stable(above.k, above.c) && q8::is_stable(below.k, below.c); }

  /// A tick ends with a speed of at most 2 `limit` if it is not clamped, and at most (speed before + spring) / 2 if it
  /// is. So on a cycle, and after any start within this bound, the speed is within it.
  [[nodiscard]] q8::Q8 most_speed() const {
    return std::max(2 * limit, limit * std::max(above.k, below.k) / q8::coefficient_one);
  }
};

inline Axis axis_of(const q8::Spring& spring, std::size_t axis) {
  const std::size_t above = q8::branch_of(axis, 0);
  const std::size_t below = q8::branch_of(axis, -1);
  return {{spring.k[above], spring.c[above]},
          {spring.k[below], spring.c[below]},
          spring.limit,
          spring.snap,
          spring.rounding};
}

/// The index of "x", "y" or "z". An empty name is y. Throws for any other.
inline std::size_t axis_called(std::string_view name) {
  const auto* const found = std::ranges::find(axis_names, name.empty() ? "y" : name);
  if (found == axis_names.end()) throw Error("--axis", "there is no axis " + in_quotes(name), "Give x, y or z");
  return static_cast<std::size_t>(found - axis_names.begin());
}

struct AxisStep {
  AxisState state;
  bool hit_clamp = false;
  bool refused = false;  ///< Only with a clamp of kilometres.
};

[[gnu::always_inline]] inline AxisStep step_axis(const Axis& axis, const AxisState& state) {
  const q8::Spring spring{
      {0, axis.above.k, axis.below.k, 0}, {0, axis.above.c, axis.below.c, 0}, axis.limit, axis.snap, axis.rounding};
  const q8::Stages& tick = q8::stages(spring, {{0, state.offset, 0}, {0, state.velocity, 0}}, {});
  return {{tick.snapped.offset[1], tick.snapped.velocity[1]}, tick.hit_clamp, tick.fault != q8::Fault::none};
}

}  // namespace softsim
