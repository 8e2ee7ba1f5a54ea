#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "softsim/solver/q8_lanes.hpp"

/// Dealing points and their anchors out to the kernel's tiles.
namespace softsim::q8 {

/// Ticks between range checks on a shared path. A teleport sends a point down the 64-bit path for about this long.
inline constexpr std::size_t shared_span_ticks = 256;

/// Stands for a step to or from an anchor that is out of range. No lane can take it.
inline constexpr Q8 impossible_step = most_magnitude;

/// Within it on each axis, a sum of squares fits 31 bits, and the clamp's remainder 16.
inline constexpr Q8 most_lane_offset = 24576;

/// Some rows of the anchors of some points.
struct Path {
  std::span<const Q8Vec> anchors;
  std::size_t row_size = 1;  ///< 1 if all points share the path.

  [[nodiscard]] const Q8Vec& at(std::size_t row, std::size_t point) const {
    return anchors[row_size == 1 ? row : row * row_size + point];
  }

  /// The greatest component of any step after row `from`, up to row `to`.
  [[nodiscard]] Q8 most_step(std::size_t from, std::size_t to, std::size_t point) const;

  /// The step to `row`, whose `most_step` is not impossible. It is cut to 16 bits, so `lanes_are_exact` must hold.
  [[nodiscard]] Step step_to(std::size_t row, std::size_t point) const {
    const Q8Vec step = difference(at(row, point), at(row - 1, point));
    return {static_cast<std::int16_t>(step[0]), static_cast<std::int16_t>(step[1]), static_cast<std::int16_t>(step[2])};
  }
};

/// A shared path as the kernel takes it, in spans of `span_ticks`.
struct SharedSteps {
  SharedSteps(std::span<const Q8Vec> anchors, std::size_t span_ticks);

  std::vector<Step> steps;     ///< One for each tick. Zero in a span whose greatest is impossible.
  std::vector<Q8> most_steps;  ///< One for each span.
};

/// Whether every value fits its lane for any number of ticks from `motion`, if no component of an anchor's step exceeds
/// `most_step`.
bool lanes_are_exact(const Spring& spring, const Motion& motion, Q8 most_step);

void load_spring(Tile& tile, std::size_t lane, const Spring& spring);

/// Whether the kernel's last call held a lane to a narrower clamp than its spring's. Its ticks must then be taken
/// again.
inline bool was_held_short(const Tile& tile, std::size_t lane, const Spring& spring) {
  return tile.clamps[lane] > 0 && spring.limit > widest_lane_limit;
}

std::vector<std::size_t> in_order(std::size_t points);

/// The order in which to fill tiles for so many ticks. It decides no result.
std::vector<std::size_t> order_for(std::span<const Spring> springs, std::size_t ticks);

constexpr std::size_t tile_count(std::size_t points) { return (points + tile_points - 1) / tile_points; }

/// The part of `order` that fills one tile.
std::span<const std::size_t> tile_of(std::span<const std::size_t> order, std::size_t tile);

}  // namespace softsim::q8
