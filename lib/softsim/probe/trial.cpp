#include "softsim/probe/trial.hpp"

#include <algorithm>
#include <cmath>

#include "softsim/probe/decay_fit.hpp"
#include "softsim/probe/orbit.hpp"

namespace softsim {
namespace {

using q8::Q8;

constexpr std::size_t most_ticks_watched = 4096;

/// Twice the ticks in which the envelope should fall to half a Q8, since rounding weakens the damper.
std::size_t ticks_to_watch(const Axis& axis, Q8 amplitude) {
  const std::int64_t c = std::min(axis.above.c, axis.below.c);
  if (c == 0) return most_ticks_watched;
  const double decay = -std::log(1 - static_cast<double>(c) / q8::coefficient_one) / 2;
  const double ticks = 2 * std::log(2 * static_cast<double>(amplitude)) / decay;
  return static_cast<std::size_t>(std::clamp<double>(ticks, 32.0, most_ticks_watched));
}

/// It stops when the point stands still: the zeros after a snap would read as more damping than there was.
Trial watch(const Axis& axis, Protocol protocol, AxisState state, Q8 amplitude) {
  Trial trial{protocol, state, {state.offset}};
  for (std::size_t left = ticks_to_watch(axis, std::max<Q8>(amplitude, 1)); left > 0; --left) {
    const AxisStep tick = step_axis(axis, state);
    trial.hit_clamp = tick.hit_clamp || tick.refused;
    state = tick.state;
    const bool stands_still = state.velocity == 0 && step_axis(axis, state).state == state;
    if (trial.hit_clamp || (stands_still && trial.offset_q8.size() >= least_fit_samples)) break;
    trial.offset_q8.push_back(state.offset);
  }
  return trial;
}

/// The first swing's size for each Q8 of a kick, from one too large for rounding to matter.
double reach_of_unit_kick(Axis axis, Q8 sign) {
  constexpr Q8 kick = Q8{1} << 20U;
  axis.limit = q8::per_unit * q8::most_clamp_units;
  Q8 reach = 1;
  AxisState state = step_axis(axis, {0, sign * kick}).state;
  for (; sign * state.offset > reach; state = step_axis(axis, state).state) reach = sign * state.offset;
  return static_cast<double>(reach) / kick;
}

}  // namespace

Q8 Trial::reach(Q8 sign) const {
  return std::max<Q8>(0, sign > 0 ? std::ranges::max(offset_q8) : -std::ranges::min(offset_q8));
}

std::optional<std::int64_t> observed_settling_ticks(const Axis& axis, const Trial& trial) {
  const Q8 band = trial.reach(trial.sign()) / 50;
  std::int64_t tick = 0;
  std::int64_t settled = 1;
  const auto step = [&](const AxisState& state) {
    const AxisState next = step_axis(axis, state).state;
    ++tick;
    if (std::abs(next.offset) > band) settled = tick + 1;
    return next;
  };
  std::int64_t steps_left = 1'000'000;
  const std::optional<AxisState> end = state_on_final_cycle(trial.start, step, steps_left);
  if (!end) return std::nullopt;
  const std::int64_t before_last_lap = settled;
  for (AxisState state = step(*end); state != *end;) state = step(state);
  return settled == before_last_lap ? std::optional(settled) : std::nullopt;
}

Trial run_trial(const Axis& axis, const TrialPlan& plan) {
  if (plan.kick_q8) return watch(axis, Protocol::kick, {0, plan.sign * *plan.kick_q8}, axis.limit);
  const auto from = [&](Q8 amplitude) {
    if (plan.protocol == Protocol::release) return watch(axis, plan.protocol, {plan.sign * amplitude, 0}, amplitude);
    const double kick = std::min(static_cast<double>(amplitude) / reach_of_unit_kick(axis, plan.sign), 1e9);
    return watch(axis, plan.protocol, {0, plan.sign * static_cast<Q8>(kick)}, amplitude);
  };
  if (plan.amplitude_q8) return from(*plan.amplitude_q8);
  for (Q8 amplitude = axis.limit * 9 / 10;; amplitude = amplitude * 3 / 4) {
    Trial trial = from(amplitude);
    if (!trial.hit_clamp || amplitude * 3 / 4 < least_amplitude_q8) return trial;
  }
}

}  // namespace softsim
