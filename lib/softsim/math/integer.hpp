#pragma once

#include <cmath>
#include <cstdint>

namespace softsim {

/// For exact sums of squares, which outgrow 64 bits.
__extension__ using Int128 = __int128;

/// The floor of the square root, for n >= 0.
inline std::int64_t isqrt(std::int64_t n) {
  // The nearest whole number to the estimate is the floor or one more, however the estimate was rounded.
  auto root = static_cast<std::uint64_t>(2 * std::sqrt(static_cast<double>(n)) + 1) / 2;
  if (root * root > static_cast<std::uint64_t>(n)) --root;
  return static_cast<std::int64_t>(root);
}

}  // namespace softsim
