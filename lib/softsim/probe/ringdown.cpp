#include "softsim/probe/ringdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <nlohmann/json.hpp>
#include <numbers>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/probe/decay_fit.hpp"

namespace softsim {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;
constexpr q8::Q8 least_amplitude_q8 = 16;
constexpr double least_overshoot_q8 = 8;
constexpr double worst_residual = 0.15;

/// From a pole at -decay + i turn, both per tick.
Mode mode_of(double decay, double turn, double rate_hz) {
  const double natural = std::hypot(decay, turn);
  return {natural * rate_hz / two_pi, turn * rate_hz / two_pi, decay / natural};
}

/// Sets the prediction, and the status as far as the poles decide it. They solve z^2 - (2 - k - c) z + (1 - c) = 0.
void predict(const Side& side, double rate_hz, Release& release) {
  if (side.k == 0 || !q8::is_stable(side.k, side.c)) {
    release.status = side.k == 0 ? "no spring" : "unstable";
    return;
  }
  const double c = static_cast<double>(side.c) / q8::coefficient_one;
  const double mean = 1 - (static_cast<double>(side.k) / q8::coefficient_one + c) / 2;
  const double discriminant = mean * mean - (1 - c);
  const double spread = std::sqrt(std::abs(discriminant));
  if (discriminant < 0) {
    release.status = "ok";
    release.predicted = mode_of(side.c == 0 ? 0 : -std::log(1 - c) / 2, std::atan2(spread, mean), rate_hz);
  } else if (mean < 0) {
    release.status = "alternates every tick";
    release.predicted = mode_of(-std::log(spread - mean), std::numbers::pi, rate_hz);
  } else {
    const double natural = std::sqrt(std::log(mean + spread) * std::log(mean - spread));
    release.status = "overdamped";
    release.predicted = Mode{natural * rate_hz / two_pi, 0, -std::log(1 - c) / (2 * natural)};
  }
}

/// Twice the ticks in which the envelope should fall to half a Q8, since rounding weakens the damper.
std::size_t ticks_to_watch(const Side& side, q8::Q8 amplitude) {
  constexpr std::size_t most = 4096;
  if (side.c == 0) return most;
  const double decay = -std::log(1 - static_cast<double>(side.c) / q8::coefficient_one) / 2;
  return static_cast<std::size_t>(
      std::clamp<double>(2 * std::log(2 * static_cast<double>(amplitude)) / decay, 32.0, most));
}

/// Records until the point stands still: the zeros after a snap would read as more damping than there was.
/// Returns false if the motion reached the clamp.
bool record_motion(const Axis& axis, Release& release) {
  AxisState state{release.amplitude_q8, 0};
  release.offset_q8.assign(1, static_cast<double>(state.offset));
  for (std::size_t left = ticks_to_watch(axis.above, release.amplitude_q8); left > 0; --left) {
    const AxisStep tick = step_axis(axis, state);
    if (tick.hit_clamp || tick.refused) return false;
    state = tick.state;
    const bool stands_still = state.velocity == 0 && step_axis(axis, state).state == state;
    if (stands_still && release.offset_q8.size() >= least_fit_samples) break;
    release.offset_q8.push_back(static_cast<double>(state.offset));
  }
  return true;
}

std::string_view measure(const Axis& axis, double rate_hz, bool may_lower, Release& release) {
  while (release.amplitude_q8 >= least_amplitude_q8 && !record_motion(axis, release)) {
    if (!may_lower || release.amplitude_q8 / 2 < least_amplitude_q8) return "hit the clamp";
    release.amplitude_q8 /= 2;
  }
  // The swing to the far side is what shows the period. If it is slight, a fit reflects the rounding.
  if (release.amplitude_q8 < least_amplitude_q8 || -std::ranges::min(release.offset_q8) < least_overshoot_q8)
    return "too small to measure";
  const std::optional<DecayFit> fit = fit_decay(release.offset_q8);
  if (!fit) return "poor fit";
  release.residual = fit->residual_rms / fit->signal_rms;
  if (!(fit->residual_rms <= worst_residual * fit->signal_rms)) return "poor fit";
  release.measured = mode_of(fit->decay, fit->turn, rate_hz);
  return "ok";
}

Release release_from_rest(const Axis& whole, const Side& side, double rate_hz, std::optional<q8::Q8> amplitude_q8) {
  Release release;
  release.amplitude_q8 = amplitude_q8.value_or(whole.limit * 9 / 10);
  predict(side, rate_hz, release);
  if (release.status == "ok")
    release.status = measure({side, side, whole.limit, whole.snap}, rate_hz, !amplitude_q8, release);
  return release;
}

/// Half a period of each: their times add, and so do their logarithmic decrements.
std::optional<Mode> whole_period(const std::optional<Mode>& above, const std::optional<Mode>& below) {
  if (!above || !below || above->damped_hz == 0 || below->damped_hz == 0) return std::nullopt;
  const auto half_decrement = [](const Mode& mode) {
    return std::numbers::pi * mode.zeta * mode.natural_hz / mode.damped_hz;
  };
  return mode_of(half_decrement(*above) + half_decrement(*below), two_pi,
                 2 / (1 / above->damped_hz + 1 / below->damped_hz));
}

Json to_json(const std::optional<Mode>& mode) {
  if (!mode) return nullptr;
  return {{"natural_hz", mode->natural_hz}, {"damped_hz", mode->damped_hz}, {"zeta", mode->zeta}};
}

}  // namespace

Ringdown ringdown(const Plant& plant, const RingdownOptions& options) {
  Ringdown result;
  result.axis = static_cast<std::size_t>(std::ranges::find(axis_names, options.axis) - axis_names.begin());
  if (result.axis == axis_names.size())
    throw Error("--axis", "there is no axis " + in_quotes(options.axis), "Give x, y or z");
  if (options.amplitude_q8 && (*options.amplitude_q8 < 1 || *options.amplitude_q8 > plant.spring.limit)) {
    throw Error("--amplitude", fmt::format("{} Q8 is out of range", *options.amplitude_q8),
                fmt::format("Give 1 or more, up to the clamp at {}", plant.spring.limit));
  }
  if (const auto& request = plant.requested) {
    const double share = std::sqrt(std::max(0.0, 1 - request->zeta * request->zeta));
    result.requested = Mode{request->frequency_hz, request->frequency_hz * share, request->zeta};
  }
  const Axis axis = axis_of(plant.spring, result.axis);
  const Release above = release_from_rest(axis, axis.above, plant.rate_hz, options.amplitude_q8);
  result.branches = {above};
  result.status = above.status;
  result.predicted = above.predicted;
  result.measured = above.measured;
  if (axis.below != axis.above) {
    const Release below = release_from_rest(axis, axis.below, plant.rate_hz, options.amplitude_q8);
    result.branches.push_back(below);
    if (above.status == "ok") result.status = below.status;
    result.predicted = whole_period(above.predicted, below.predicted);
    result.measured = whole_period(above.measured, below.measured);
  }
  return result;
}

Json to_json(const Ringdown& result, bool with_motion) {
  Json branches = Json::array();
  for (const Release& release : result.branches) {
    const std::string_view side = branches.empty() ? "above" : "below";
    branches.push_back({{"side", result.branches.size() == 1 ? "both" : side},
                        {"status", release.status},
                        {"predicted", to_json(release.predicted)},
                        {"measured", to_json(release.measured)},
                        {"amplitude_q8", release.amplitude_q8},
                        {"residual", release.residual ? Json(*release.residual) : Json()}});
    if (with_motion) {
      branches.back()["offset_q8"] = std::vector<q8::Q8>(release.offset_q8.begin(), release.offset_q8.end());
    }
  }
  Json json{{"axis", axis_names[result.axis]}, {"status", result.status}, {"method", result.method()}};
  if (result.requested) json["requested"] = to_json(result.requested);
  json["predicted"] = to_json(result.predicted);
  json["measured"] = to_json(result.measured);
  json["branches"] = std::move(branches);
  return json;
}

Json ringdown_report(const Plant& plant, const RingdownOptions& options) {
  Json json{{"plant", to_json(plant)}};
  json.update(to_json(ringdown(plant, options), true));
  json["warnings"] = plant.warnings;
  return json;
}

}  // namespace softsim
