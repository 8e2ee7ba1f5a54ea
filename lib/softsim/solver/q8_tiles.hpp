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

/// Some rows of the anchors of some points.
struct Path {
  std::span<const Q8Vec> anchors;
  std::size_t row_size = 1;  ///< 1 if all points share the path.

  [[nodiscard]] const Q8Vec& at(std::size_t row, std::size_t point) const {
    return anchors[row_size == 1 ? row : row * row_size + point];
  }

  /// The greatest component of any step after row `from`, up to row `to`.
  [[nodiscard]] Q8 most_step(std::size_t from, std::size_t to, std::size_t point) const;

  /// The step to `row`, whose `most_step` is not impossible.
  [[nodiscard]] std::array<float, 3> step_to(std::size_t row, std::size_t point) const {
    const Q8Vec step = difference(at(row, point), at(row - 1, point));
    return {static_cast<float>(step[0]), static_cast<float>(step[1]), static_cast<float>(step[2])};
  }
};

/// A shared path as the kernel takes it, in spans of `span_ticks`.
struct SharedSteps {
  SharedSteps(std::span<const Q8Vec> anchors, std::size_t span_ticks);

  std::vector<std::array<float, 3>> steps;  ///< One for each tick. Zero in a span whose greatest is impossible.
  std::vector<Q8> most_steps;               ///< One for each span.
};

void load_spring(Tile& tile, std::size_t lane, const Spring& spring);

std::vector<std::size_t> in_order(std::size_t points);

/// The order in which to fill tiles for so many ticks. It decides no result.
std::vector<std::size_t> order_for(std::span<const Spring> springs, std::size_t ticks);

constexpr std::size_t tile_count(std::size_t points) { return (points + tile_points - 1) / tile_points; }

/// The part of `order` that fills one tile.
std::span<const std::size_t> tile_of(std::span<const std::size_t> order, std::size_t tile);

}  // namespace softsim::q8
