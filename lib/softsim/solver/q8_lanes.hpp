#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/solver/q8.hpp"

/// The SIMD kernel behind `advance`. Its lanes are 16 bits wide, so one multiplication gives the quotients of 16 or 32
/// springs. q8_tiles.hpp says when that loses nothing.
namespace softsim::q8 {

inline constexpr std::size_t tile_points = 128;  ///< A multiple of every vector's width. A tile stays in the L1 cache.
inline constexpr std::size_t widest_vector = 32;
inline constexpr Q8 widest_lane_limit = 15 * per_unit;  ///< A lane stands in this clamp for any that is wider.
inline constexpr std::size_t most_tallied_ticks = 256;  ///< So many squares within it add up to less than 2^32.

/// One value for each point of a tile.
using Lanes = std::array<std::int16_t, tile_points>;
using Step = std::array<std::int16_t, 3>;

struct alignas(64) VecLanes {
  std::array<Lanes, 3> axis;
};

struct MotionLanes {
  VecLanes offset;
  VecLanes velocity;

  [[nodiscard]] Motion get(std::size_t lane) const {
    Motion motion;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      motion.offset[axis] = offset.axis[axis][lane];
      motion.velocity[axis] = velocity.axis[axis][lane];
    }
    return motion;
  }

  void set(std::size_t lane, const Motion& motion) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      offset.axis[axis][lane] = static_cast<std::int16_t>(motion.offset[axis]);
      velocity.axis[axis][lane] = static_cast<std::int16_t>(motion.velocity[axis]);
    }
  }
};

struct alignas(64) BranchLanes {
  Lanes k;              ///< 16 K, unsigned.
  Lanes c;              ///< 64 C, unsigned.
  Lanes snap_offset;    ///< The least offset that does not snap; 0 where nothing does.
  Lanes snap_velocity;  ///< The least speed that does not snap.
};

struct Tile {
  MotionLanes motion;
  std::array<BranchLanes, 4> branch;
  alignas(64) Lanes limit;
  Lanes units_squared;  ///< The limit's square over 2^16.
  Lanes bias;           ///< 1 where the damper's quotient is rounded away from zero, and else 0.
  Lanes clamps;         ///< The ticks that were clamped in the kernel's last call.
  bool has_bias;        ///< In any lane.
  std::size_t count;    ///< Lanes in use. The rest of the last `widest_vector` must hold valid points too.
};

/// A 32-bit value for each point of a tile. Even lanes come first, as a vector of twice the width leaves them.
struct alignas(64) WideLanes {
  std::array<std::int32_t, tile_points> values;

  static constexpr std::size_t place_of(std::size_t lane) { return lane % 2 * (tile_points / 2) + lane / 2; }
  [[nodiscard]] std::uint32_t get(std::size_t lane) const { return static_cast<std::uint32_t>(values[place_of(lane)]); }
};

/// What each lane's ticks add up to. A square is of the offset after a tick.
struct TallyLanes {
  WideLanes squares;
  WideLanes peak;
  Lanes restless;  ///< Ticks that began with an offset or a velocity.
};

/// How the anchors move, tick by tick. Exactly one of `shared` and `own` is given.
struct TileDrive {
  std::size_t ticks = 0;
  const Step* shared = nullptr;   ///< One step a tick for all lanes.
  const VecLanes* own = nullptr;  ///< One step a tick for each lane.
  MotionLanes* record = nullptr;  ///< With `own`: receives the motion after each tick.
  TallyLanes* tally = nullptr;    ///< With `shared`: is added to.
  bool counts_restless = false;   ///< With `tally`.
};

using Kernel = void (*)(Tile& tile, const TileDrive& drive);

/// The kernels that this processor can run, best first. The last is "plain", the 64-bit `step` with no lanes.
std::vector<std::string> kernel_names();

/// By name, or the best for "auto". Null for "plain". Throws for any other name.
Kernel find_kernel(std::string_view name);

/// Where its instruction set is in any of Highway's dispatch tables. `kernel` is not null.
std::size_t place_in_table(Kernel kernel);

}  // namespace softsim::q8
