#include "softsim/probe/laws.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <vector>

#include "softsim/probe/axis.hpp"
#include "softsim/probe/energy.hpp"

namespace softsim {
namespace {

using q8::Q8;

constexpr std::int64_t trial_ticks = 2048;

/// Releases and kicks, from the least to far past the clamp, on each axis alone and on all three.
std::vector<q8::State> trial_starts(Q8 limit) {
  std::vector<q8::State> starts;
  for (const q8::Q8Vec& way : {q8::Q8Vec{2, 0, 0}, {0, 2, 0}, {0, -2, 0}, {0, 0, -2}, {1, -1, 1}}) {
    const auto along = [&](Q8 size) { return q8::Q8Vec{way[0] * size / 2, way[1] * size / 2, way[2] * size / 2}; };
    for (const Q8 offset : {limit / 8, limit * 9 / 10}) starts.push_back({along(offset), {}});
    for (const Q8 kick : {Q8{2}, Q8{13}, Q8{100}, limit / 2, limit}) starts.push_back({{}, along(kick)});
  }
  return starts;
}

void add_tick(const q8::Spring& spring, const q8::State& before, const q8::State& after, Passivity& passivity) {
  const bool is_clamped = q8::stages(spring, before, {}).hit_clamp;
  double whole_gain = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Q8 selector = before.position[axis];
    const Int128 in_force = energy(spring, axis, selector, after.position[axis], after.velocity[axis]);
    const double gain = reported(in_force - energy(spring, axis, selector, selector, before.velocity[axis]));
    const Int128 switched = energy(spring, axis, after.position[axis], after.position[axis], after.velocity[axis]);
    whole_gain += gain;
    passivity.branch_gain_q8 = std::max(passivity.branch_gain_q8, reported(switched - in_force));

    const std::int64_t c = spring.c[q8::branch_of(axis, selector)];
    if (is_clamped || c == 0) continue;
    // With s the sum of the two speeds, the gain is 2 s e - C s^2, where the two truncations keep |e| to 2046.
    const double bound = reported(Int128{2046} * 2046) / static_cast<double>(c);
    if (passivity.ticks++ == 0 || gain / bound > passivity.gain_q8 / passivity.bound_q8) {
      passivity.gain_q8 = gain;
      passivity.bound_q8 = bound;
    }
  }
  if (is_clamped) passivity.clamp_gain_q8 = std::max(passivity.clamp_gain_q8, whole_gain);
}

q8::State mirrored(q8::State state, std::size_t axis) {
  state.position[axis] = -state.position[axis];
  state.velocity[axis] = -state.velocity[axis];
  return state;
}

}  // namespace

q8::Fault solver_step(const q8::Spring& spring, q8::State& state, const q8::Q8Vec& anchor) {
  return q8::step(spring, state, anchor);
}

Passivity check_passivity(const q8::Spring& spring, StepFunction step) {
  Passivity passivity{.is_stable = q8::is_stable(spring)};
  for (q8::State state : trial_starts(spring.limit)) {
    for (std::int64_t tick = 0; tick < trial_ticks; ++tick) {
      const q8::State before = state;
      if (step(spring, state, {}) != q8::Fault::none) break;
      add_tick(spring, before, state, passivity);
      if (state == before) break;
    }
  }
  return passivity;
}

Persistence check_persistence(const q8::Spring& spring, StepFunction step) {
  constexpr Q8 large_kick = Q8{1} << 17U;
  // One truncation moves the offset and the velocity alike by under 1, and that step has an energy of under 1.
  Persistence persistence{.bound = static_cast<double>(trial_ticks) / large_kick};
  for (const std::int64_t k : spring.k) {
    const q8::Spring twin{{k, k, k, k}, {}, q8::per_unit * q8::most_clamp_units, spring.snap, spring.rounding};
    q8::State state{{}, {large_kick, 1, -1}};
    for (std::int64_t tick = 0; tick < trial_ticks && !persistence.stops; ++tick) {
      persistence.stops = step(twin, state, {}) != q8::Fault::none ||
                          (state.position[1] == 0 && state.velocity[1] == 0) ||
                          (state.position[2] == 0 && state.velocity[2] == 0);
      const double root = std::sqrt(reported(energy(twin, 0, 0, state.position[0], state.velocity[0])));
      persistence.drift = std::max(persistence.drift, std::abs(root / large_kick - 1));
    }
  }
  return persistence;
}

void Invariance::add(const q8::Spring& spring, const TickView& view, StepFunction step) {
  constexpr q8::Q8Vec far{1'638'400'001, -1'638'400'127, -999'999'937};
  const auto stepped = [&](q8::State state, const q8::Q8Vec& anchor) {
    state = q8::to_state({state.position, state.velocity}, anchor);
    const bool is_refused = step(spring, state, anchor) != q8::Fault::none;
    return std::pair(q8::State{q8::difference(state.position, anchor), state.velocity}, is_refused);
  };
  if (view.stages.fault != q8::Fault::none) return;
  const q8::State start{view.stages.start.offset, view.stages.start.velocity};
  const auto [end, is_refused] = stepped(start, {});
  if (!moved_ && stepped(start, far) != std::pair(end, is_refused)) moved_ = view.tick;
  for (std::size_t axis = 0; axis < 3 && !mirrored_; ++axis) {
    if (!axis_of(spring, axis).is_symmetric()) continue;
    if (stepped(mirrored(start, axis), {}) != std::pair(mirrored(end, axis), is_refused)) mirrored_ = view.tick;
  }
}

Lag measure_lag(const Plant& plant, std::size_t axis, double speed_m_s) {
  const double speed_q8 = speed_m_s / plant.rate_hz / to_m(1.0, plant.unit_m);
  // Each tick starts with the anchor ahead, so a two-sided axis that rises is below it.
  const Side side = axis_of(plant.spring, axis).below;
  Lag lag{axis, speed_m_s};
  if (side.k > 0 && q8::is_stable(side.k, side.c)) {
    lag.predicted_m = speed_m_s / plant.rate_hz * (static_cast<double>(side.c) / static_cast<double>(side.k) - 1);
  }
  q8::State state;
  q8::Q8Vec anchor{};
  double sum_q8 = 0;
  for (std::int64_t tick = 1; tick <= 2 * trial_ticks; ++tick) {
    anchor[axis] = std::llround(speed_q8 * static_cast<double>(tick));
    const q8::Stages& stages = q8::stages(plant.spring, state, anchor);
    if (stages.fault != q8::Fault::none) return lag;
    state = q8::to_state(stages.snapped, anchor);
    if (tick <= trial_ticks) continue;
    sum_q8 -= static_cast<double>(stages.snapped.offset[axis]);
    lag.clamp_share += stages.hit_clamp ? 1.0 / trial_ticks : 0;
  }
  lag.measured_m = to_m(sum_q8 / trial_ticks, plant.unit_m);
  return lag;
}

Json to_json(const Lag& lag) {
  return {{"axis", axis_names[lag.axis]},
          {"speed_m_s", lag.speed_m_s},
          {"predicted_m", or_null(lag.predicted_m)},
          {"measured_m", or_null(lag.measured_m)},
          {"clamp_share", lag.clamp_share}};
}

Json invariance_to_json(std::optional<std::int64_t> moved_tick, std::optional<std::int64_t> mirrored_tick) {
  return {{"holds", !moved_tick && !mirrored_tick},
          {"translation_fails_at_tick", or_null(moved_tick)},
          {"mirror_fails_at_tick", or_null(mirrored_tick)}};
}

Json to_json(const Invariance& invariance) {
  return invariance_to_json(invariance.first_moved_tick(), invariance.first_mirrored_tick());
}

Json laws_report(const Plant& plant, std::span<const double> speeds_m_s) {
  const Passivity passivity = check_passivity(plant.spring);
  const Persistence persistence = check_persistence(plant.spring);
  Json lags = Json::array();
  for (const double speed_m_s : speeds_m_s) {
    for (std::size_t axis = 0; axis < 3; ++axis) lags.push_back(to_json(measure_lag(plant, axis, speed_m_s)));
  }
  return {{"holds", passivity.holds() && persistence.holds()},
          {"passivity",
           {{"holds", passivity.holds()},
            {"stable", passivity.is_stable},
            {"ticks", passivity.ticks},
            {"gain_q8", passivity.gain_q8},
            {"bound_q8", passivity.bound_q8},
            {"clamp_gain_q8", passivity.clamp_gain_q8},
            {"branch_gain_q8", passivity.branch_gain_q8}}},
          {"undamped",
           {{"holds", persistence.holds()},
            {"stops", persistence.stops},
            {"drift", persistence.drift},
            {"bound", persistence.bound}}},
          {"lag", std::move(lags)}};
}

}  // namespace softsim
