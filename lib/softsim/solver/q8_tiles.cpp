#include "softsim/solver/q8_tiles.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace softsim::q8 {
namespace {

/// The least magnitude that `coefficient` turns into a force.
std::int64_t least_felt(std::int64_t coefficient) { return (coefficient_one + coefficient - 1) / coefficient; }

/// Modulo 2^16.
std::int16_t in_lane(std::int64_t value) { return static_cast<std::int16_t>(value); }

Q8 greatest_magnitude(const Q8Vec& v) { return std::max({std::abs(v[0]), std::abs(v[1]), std::abs(v[2])}); }

/// A guess from the lag at a steady speed, |C - K| / K, and from an acceleration, 1 / K.
float eagerness_to_clamp(const Spring& spring) {
  float lag = 0;
  for (std::size_t branch = 0; branch < spring.k.size(); ++branch) {
    lag = std::max(lag, static_cast<float>(std::abs(spring.c[branch] - spring.k[branch]) + 200) /
                            static_cast<float>(spring.k[branch] + 100));
  }
  return lag / static_cast<float>(spring.limit + 1);
}

}  // namespace

Q8 Path::most_step(std::size_t from, std::size_t to, std::size_t point) const {
  Q8 most = 0;
  for (std::size_t row = from + 1; row <= to; ++row) {
    if (!within(at(row - 1, point), most_magnitude) || !within(at(row, point), most_magnitude)) return impossible_step;
    for (const Q8 step : difference(at(row, point), at(row - 1, point))) most = std::max(most, std::abs(step));
  }
  return most;
}

SharedSteps::SharedSteps(std::span<const Q8Vec> anchors, std::size_t span_ticks) : steps(anchors.size() - 1) {
  const Path path{anchors};
  for (std::size_t from = 0; from < steps.size(); from += span_ticks) {
    const std::size_t to = std::min(from + span_ticks, steps.size());
    most_steps.push_back(path.most_step(from, to, 0));
    if (most_steps.back() == impossible_step) continue;
    for (std::size_t row = from; row < to; ++row) steps[row] = path.step_to(row + 1, 0);
  }
}

// On each axis, a tick ends within `limit` of the anchor, so one starts within `reach` of it. It ends with a speed of
// at most reach + limit if it is not clamped, and at most (speed before + pull) / 2 if it is. So `speed` bounds every
// tick's start. The spring turns an offset into one of at most `reach`, or of pull - reach if it overshoots by more.
bool lanes_are_exact(const Spring& spring, const Motion& motion, Q8 most_step) {
  const Q8 limit = std::min(spring.limit, widest_lane_limit);
  const Q8 reach = std::max(limit, greatest_magnitude(motion.offset)) + most_step;
  const Q8 pull = reach * std::ranges::max(spring.k) / coefficient_one;
  const Q8 speed = std::max({greatest_magnitude(motion.velocity), reach + limit, pull});
  // Since pull <= speed, this also keeps a new velocity, at most speed + pull, under 4/3 of that offset.
  static_assert(4 * most_lane_offset <= 3 * (Q8{std::numeric_limits<std::int16_t>::max()} + 1));
  return speed + std::max(reach, pull - reach + 1) <= most_lane_offset;
}

void load_spring(Tile& tile, std::size_t lane, const Spring& spring) {
  for (std::size_t branch = 0; branch < tile.branch.size(); ++branch) {
    const bool snaps = spring.snap && spring.k[branch] > 0 && spring.c[branch] > 0;
    BranchLanes& lanes = tile.branch[branch];
    lanes.k[lane] = in_lane(16 * spring.k[branch]);
    lanes.c[lane] = in_lane(64 * spring.c[branch]);
    lanes.snap_offset[lane] = in_lane(snaps ? least_felt(spring.k[branch]) : 0);
    lanes.snap_velocity[lane] = in_lane(snaps ? least_felt(spring.c[branch]) : 0);
  }
  tile.bias[lane] = in_lane(spring.rounding == Rounding::away ? 1 : 0);
  if (spring.rounding == Rounding::away) tile.has_bias = true;
  const Q8 units = std::min(spring.limit, widest_lane_limit) / per_unit;
  tile.limit[lane] = in_lane(units * per_unit);
  tile.units_squared[lane] = in_lane(units * units);
}

std::vector<std::size_t> in_order(std::size_t points) {
  std::vector<std::size_t> order(points);
  std::iota(order.begin(), order.end(), std::size_t{0});
  return order;
}

// A whole vector pays for the clamp if one lane needs it, so points that reach theirs as easily belong together.
std::vector<std::size_t> order_for(std::span<const Spring> springs, std::size_t ticks) {
  std::vector<std::size_t> order = in_order(springs.size());
  if (ticks < 2 * shared_span_ticks) return order;
  std::vector<float> eagerness(springs.size());
  std::ranges::transform(springs, eagerness.begin(), eagerness_to_clamp);
  std::ranges::sort(order, std::ranges::greater(), [&](std::size_t point) { return eagerness[point]; });
  return order;
}

std::span<const std::size_t> tile_of(std::span<const std::size_t> order, std::size_t tile) {
  return order.subspan(tile * tile_points, std::min(tile_points, order.size() - tile * tile_points));
}

}  // namespace softsim::q8
