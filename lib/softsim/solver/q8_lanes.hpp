#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/solver/q8.hpp"

/// The SIMD kernel behind `advance`. It holds whole numbers in binary32 lanes, where truncating a product takes two
/// instructions and not the five that integers need. `lanes_are_exact` says when that loses nothing.
namespace softsim::q8 {

inline constexpr std::size_t tile_points = 64;  ///< A multiple of every vector's width. A tile stays in the L1 cache.
inline constexpr std::size_t widest_vector = 16;
inline constexpr Q8 exact_in_lanes = Q8{1} << 24U;      ///< A lane holds every whole number below this.
inline constexpr std::size_t most_tallied_ticks = 256;  ///< So many exact squares add up to less than 2^32.

/// One value for each point of a tile.
using Lanes = std::array<float, tile_points>;

struct alignas(64) VecLanes {
  std::array<Lanes, 3> axis;
};

struct MotionLanes {
  VecLanes offset;
  VecLanes velocity;

  [[nodiscard]] Motion get(std::size_t lane) const {
    Motion motion;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      motion.offset[axis] = static_cast<Q8>(offset.axis[axis][lane]);
      motion.velocity[axis] = static_cast<Q8>(velocity.axis[axis][lane]);
    }
    return motion;
  }

  void set(std::size_t lane, const Motion& motion) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      offset.axis[axis][lane] = static_cast<float>(motion.offset[axis]);
      velocity.axis[axis][lane] = static_cast<float>(motion.velocity[axis]);
    }
  }
};

struct alignas(64) BranchLanes {
  Lanes k;              ///< K / 1024.
  Lanes c;              ///< C / 1024.
  Lanes snap_offset;    ///< The least offset that does not snap; 0 where nothing does.
  Lanes snap_velocity;  ///< The least speed that does not snap.
};

struct Tile {
  MotionLanes motion;
  std::array<BranchLanes, 4> branch;
  alignas(64) Lanes limit;
  alignas(64) Lanes limit_squared;  ///< Capped just below 2^24, past which a sum of squares may have been rounded.
  alignas(64) Lanes bias;           ///< Added to the size of the damper's quotient: 0, or 1023 / 1024.
  bool has_bias;                    ///< In any lane.
  std::size_t count;                ///< Lanes in use. The rest of the last `widest_vector` must hold valid points too.
};

/// What each lane's ticks add up to. A square is of the offset after a tick. The figures are exact for a lane whose
/// clamp's square is below `exact_in_lanes`, and for any whose `clamps` stays 0.
struct alignas(64) TallyLanes {
  std::array<std::int32_t, tile_points> squares;  ///< Modulo 2^32.
  Lanes peak;
  Lanes clamps;
  Lanes restless;  ///< Ticks that began with an offset or a velocity.
};

/// How the anchors move, tick by tick. Exactly one of `shared` and `own` is given.
struct TileDrive {
  std::size_t ticks = 0;
  const std::array<float, 3>* shared = nullptr;  ///< One step a tick for all lanes.
  const VecLanes* own = nullptr;                 ///< One step a tick for each lane.
  MotionLanes* record = nullptr;                 ///< With `own`: receives the motion after each tick.
  TallyLanes* tally = nullptr;                   ///< With `shared`: is added to.
  bool counts_restless = false;                  ///< With `tally`.
};

using Kernel = void (*)(Tile& tile, const TileDrive& drive);

/// Whether every value stays exact in a lane for any number of ticks from `motion`, if no component of an anchor's step
/// exceeds `most_step`.
bool lanes_are_exact(const Spring& spring, const Motion& motion, Q8 most_step);

/// The kernels that this processor can run, best first. The last is "plain", the 64-bit `step` with no lanes.
std::vector<std::string> kernel_names();

/// By name, or the best for "auto". Null for "plain". Throws for any other name.
Kernel find_kernel(std::string_view name);

/// Where its instruction set is in any of Highway's dispatch tables. `kernel` is not null.
std::size_t place_in_table(Kernel kernel);

}  // namespace softsim::q8
