#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "softsim/solver/matched.hpp"
#include "softsim/solver/q8_lanes.hpp"

/// The matched solver's SIMD kernel. It does the scalar step's operations in the same order, so it gives its bits.
namespace softsim::matched {

inline constexpr std::size_t pack_points = 8;  ///< A multiple of every vector's width.

/// One number of each point of a pack. A lane that holds no point is all zeros, and never leaves its anchor.
struct alignas(64) Lanes : std::array<double, pack_points> {};

using SpringPack = SpringOf<Lanes>;
using ResponsePack = ResponsesOf<Lanes>;

struct StatePack {
  MotionOf<Lanes> motion;
  alignas(64) std::array<Marks, pack_points> marks{};

  [[nodiscard]] Motion get(std::size_t lane) const {
    const auto& [x, u] = motion;
    return {{x.x[lane], x.y[lane], x.z[lane]}, {u.x[lane], u.y[lane], u.z[lane]}};
  }

  void set(std::size_t lane, const Motion& value) {
    put(motion.offset_m, lane, value.offset_m);
    put(motion.velocity_m_s, lane, value.velocity_m_s);
  }

  static void put(Triple<Lanes>& lanes, std::size_t lane, const Triple<double>& value) {
    lanes.x[lane] = value.x;
    lanes.y[lane] = value.y;
    lanes.z[lane] = value.z;
  }
};

/// Consecutive packs. All but the last are full.
struct Packs {
  const SpringPack* springs = nullptr;
  const ResponsePack* responses = nullptr;
  StatePack* states = nullptr;
  std::size_t points = 0;
  bool has_medium = true;  ///< Some point may have gravity or air drag.
};

/// Takes each point through one sub-step, and adds to its marks. In the last of a tick, it marks those that have grown
/// out of range, and returns whether there may be any.
using Kernel = bool (*)(const Packs& packs, const Moment& moment, bool is_last);

/// The one for the instruction set of a q8 kernel. Null for null, which stands for the scalar step.
Kernel kernel_beside(q8::Kernel beside);

}  // namespace softsim::matched
