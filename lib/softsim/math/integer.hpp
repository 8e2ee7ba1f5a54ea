#pragma once

#include <cmath>
#include <cstdint>

namespace softsim {

/// For exact sums of squares, which outgrow 64 bits.
__extension__ using Int128 = __int128;

/// The floor of the square root, for n >= 0.
inline std::int64_t isqrt(std::int64_t n) {
  const auto target = static_cast<std::uint64_t>(n);
  auto root = static_cast<std::uint64_t>(std::sqrt(static_cast<double>(n)));
  while (root * root > target) --root;
  while ((root + 1) * (root + 1) <= target) ++root;
  return static_cast<std::int64_t>(root);
}

}  // namespace softsim
