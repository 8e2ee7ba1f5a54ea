#pragma once

#include <cstddef>
#include <cstdint>

#include "softsim/math/vec.hpp"

namespace softsim::bulk {

/// Seeded random numbers with fixed bits: SplitMix64 (spec 18.5).
class Draws {
 public:
  /// Each of `keys` in turn is mixed into the seed.
  explicit Draws(std::initializer_list<std::uint64_t> keys) {
    for (const std::uint64_t key : keys) state_ = word() ^ key;
  }

  std::uint64_t word() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31U);
  }

  /// From -1 up to 1.
  double real() { return static_cast<double>(word() >> 11U) * 0x1p-52 - 1; }

  /// Evenly within the unit ball.
  Vec3 in_ball() {
    Vec3 v;
    do {
      v = {real(), real(), real()};
    } while (dot(v, v) > 1);
    return v;
  }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace softsim::bulk
