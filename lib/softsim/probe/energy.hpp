#pragma once

#include <cstddef>

#include "softsim/solver/q8.hpp"

namespace softsim {

/// The integrator's own energy on one axis, times 2048 (spec 5.4), with the branch that the offset `selector` takes.
inline Int128 energy(const q8::Spring& spring, std::size_t axis, q8::Q8 selector, q8::Q8 x, q8::Q8 v) {
  const std::size_t branch = q8::branch_of(axis, selector);
  const std::int64_t kinetic = (2 * q8::coefficient_one - spring.c[branch]) * v;
  const std::int64_t elastic = 2 * spring.k[branch] * x;
  return Int128{kinetic} * v + Int128{elastic} * (x - v);
}

/// Such an energy in (Q8/tick)^2.
inline double reported(Int128 scaled_energy) { return static_cast<double>(scaled_energy) / (2 * q8::coefficient_one); }

}  // namespace softsim
