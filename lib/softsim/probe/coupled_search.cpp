#include "softsim/probe/coupled_search.hpp"

#include <algorithm>
#include <optional>
#include <random>
#include <tuple>

#include "softsim/probe/orbit.hpp"

namespace softsim {
namespace {

using q8::Q8;

constexpr std::int64_t most_steps_a_start = 1 << 17;
constexpr std::int64_t mean_steps_a_start = 1 << 13;
constexpr std::size_t most_listed = 8;

q8::State random_state(Q8 limit, std::mt19937_64& random) {
  const auto up_to = [&](Q8 most) {
    return static_cast<Q8>(random() % static_cast<std::uint64_t>(2 * most + 1)) - most;
  };
  const Q8 most_speed = limit << (random() % 3U);
  const std::uint64_t still_axis = random() % 6U;  // Half of the starts lie in a plane, which no others would reach.
  q8::Motion motion;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (axis != still_axis)
      std::tie(motion.offset[axis], motion.velocity[axis]) = std::pair{up_to(limit), up_to(most_speed)};
  }
  // Half of those that the clamp moves head straight out through it, as in the bounces that it is known to sustain.
  if (q8::apply_clamp(motion, limit) && random() % 2U == 0) {
    const auto sixteenths = static_cast<Q8>(12 + random() % 9U);
    for (std::size_t axis = 0; axis < 3; ++axis) motion.velocity[axis] = motion.offset[axis] * sixteenths / 16;
  }
  return q8::to_state(motion, {});
}

/// The cycle through `first`, unless it is one that the axes have on their own. Standing still is: a point may do so
/// just outside its clamp, which rounds to no change, but only where no axis feels a force.
std::optional<CoupledCycle> coupled_cycle(const q8::Spring& spring, const q8::State& first) {
  CoupledCycle cycle{0, first.position, first.position, first};
  bool hits_clamp = false;
  for (q8::State state = first; cycle.period_ticks == 0 || state != first; ++cycle.period_ticks) {
    const q8::Stages& tick = q8::stages(spring, state, {});
    state = q8::to_state(tick.snapped, {});
    hits_clamp = hits_clamp || tick.hit_clamp;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      cycle.min_q8[axis] = std::min(cycle.min_q8[axis], state.position[axis]);
      cycle.max_q8[axis] = std::max(cycle.max_q8[axis], state.position[axis]);
    }
    if (std::tie(state.position, state.velocity) > std::tie(cycle.start.position, cycle.start.velocity)) {
      cycle.start = state;
    }
  }
  const auto is_off = [&](std::size_t axis) { return cycle.min_q8[axis] != 0 || cycle.max_q8[axis] != 0; };
  const bool is_coupled = std::ranges::count_if(std::array<std::size_t, 3>{0, 1, 2}, is_off) > 1;
  return hits_clamp && is_coupled && cycle.period_ticks > 1 ? std::optional(cycle) : std::nullopt;
}

}  // namespace

CoupledSearch search_coupled(const q8::Spring& spring, std::int64_t starts, std::uint64_t seed,
                             const Progress& progress) {
  CoupledSearch search{.seed = seed};
  std::mt19937_64 random(seed);
  std::int64_t budget = most_steps_a_start + starts * mean_steps_a_start;
  for (; search.starts < starts && budget > 0; ++search.starts) {
    progress("searching in 3-D", static_cast<double>(search.starts) / static_cast<double>(starts));
    bool is_refused = false;
    const auto step = [&](q8::State state) {
      if (q8::step(spring, state, {}) != q8::Fault::none) is_refused = true;
      return state;
    };
    std::int64_t steps_left = most_steps_a_start;
    const std::optional<q8::State> end = state_on_final_cycle(random_state(spring.limit, random), step, steps_left);
    budget -= most_steps_a_start - steps_left;
    if (!end || is_refused) {
      ++search.unsettled;
    } else if (const std::optional<CoupledCycle> cycle = coupled_cycle(spring, *end)) {
      ++search.cycling;
      const bool is_new = std::ranges::find(search.cycles, cycle->start, &CoupledCycle::start) == search.cycles.end();
      if (is_new && search.cycles.size() < most_listed) search.cycles.push_back(*cycle);
    }
  }
  return search;
}

}  // namespace softsim
