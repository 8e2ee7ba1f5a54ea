#include "softsim/probe/signal_ringdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <numbers>

#include "softsim/probe/free_decay.hpp"
#include "softsim/probe/statistics.hpp"

namespace softsim {
namespace {

/// `duration_s` is of a whole decay. A swing or a window has none, and is not asked whether it grows.
Reading reading_of(const std::optional<DecayFit>& fit, std::optional<double> duration_s) {
  if (!fit) return {"too small to measure"};
  const PoleEstimate& estimate = fit->modes[0].estimate;
  const std::vector<double>& curve = fit->modes[0].curve;
  const bool surely_grows = estimate.rings() ? estimate.pole.decay + 2 * std::sqrt(estimate.reach[0]) < 0
                                             : std::abs(curve.back()) > 2 * std::abs(curve.front());
  const bool is_glimpse = duration_s && *duration_s * mode_of(estimate.pole).natural_hz < 0.5 && fit->residual > 1e-4;
  const bool is_vague = !(estimate.natural_reach() < 0.5) || is_glimpse;

  // Over less than two periods the model can bend to almost any wander, so it must fit more closely.
  const bool is_brief = duration_s.value_or(0) * mode_of(estimate.pole).damped_hz < 2;
  const double worst_misfit = is_brief ? 0.05 : 0.15;

  Reading reading{.status = "ok", .residual = fit->residual};
  if (!(fit->misfit <= worst_misfit)) {
    reading.status = "poor fit";
  } else if (!fit->stands_out || (estimate.rings() && is_vague)) {
    reading.status = fit->noise < rms(fit->residuals) / 2 ? "poor fit" : "too small to measure";
  } else if (estimate.pole.slowest_decay() * duration_s.value_or(0) < -0.01 && surely_grows) {
    reading.status = "unstable";
  } else if (!estimate.rings()) {
    const auto swings_too = [&](const FittedMode& mode) {
      return mode.estimate.rings() && mode.peak() > fit->modes[0].peak() / 5;
    };
    reading.status =
        fit->modes[0].settles() && std::ranges::none_of(fit->modes, swings_too) ? "overdamped" : "poor fit";
  } else {
    reading.measured = estimate;
  }
  return reading;
}

/// The samples without the offset, or any mode but the first.
std::vector<double> first_mode_alone(const DecayFit& fit) {
  std::vector<double> values = fit.modes[0].curve;
  std::ranges::transform(values, fit.residuals, values.begin(), std::plus());
  return values;
}

/// Whether two natural frequencies are a quarter apart, and well outside their intervals.
bool are_far_apart(const PoleEstimate& a, const PoleEstimate& b) {
  const double gap = std::abs(std::log(mode_of(a.pole).natural_hz / mode_of(b.pole).natural_hz));
  return gap > std::log(1.25) && gap > 2 * (a.natural_reach() + b.natural_reach());
}

/// Whether the swing after the greatest on one side is far slighter, or far from as long, as that side's mode would
/// make it. `least_peak` is the slightest that could be seen.
bool next_swing_belies(const Samples& motion, bool is_above, const Pole& pole, double least_peak) {
  const std::vector<Swing> swings = find_swings(motion, least_peak);
  const auto greatest = std::ranges::max_element(
      swings, {}, [&](const Swing& each) { return each.is_above == is_above ? each.peak : 0; });
  const double half_period_s = std::numbers::pi / std::sqrt(pole.turn_squared);
  const double expected = greatest->peak * std::exp(-pole.decay * half_period_s);
  if (expected < 3 * least_peak || !greatest->end_s) return false;
  const Swing next = greatest + 1 == swings.end() ? Swing{} : greatest[1];
  const double length = next.start_s && next.end_s ? (*next.end_s - *next.start_s) / half_period_s : 1;
  return next.peak < 0.4 * expected || length < 0.6 || length > 1.6;
}

/// Readings of the swings above and below the level at which the motion ends, if the two sides differ and that
/// describes the motion as well as whole modes do. One side may be too slight to measure.
std::optional<Readings> read_two_sides(const FreeDecay& decay, const DecayFit& modes) {
  const Samples& samples = decay.with_lead;
  const std::vector<double> values = samples.about(decay.final_level);
  const double greatest = greatest_magnitude(values);
  const std::array motion{Samples{samples.time_s, values}};
  if (modes.noise > greatest / 10) return std::nullopt;  // Noise would decide where each swing ends.
  const double least_peak = std::max(greatest / 20, std::min(5 * decay.noise, greatest / 4));

  Readings readings;
  std::vector<PoleEstimate> estimates;
  std::vector<double> residuals;
  for (const std::optional<DecayFit>& fit : fit_sides(motion, least_peak)) {
    const Reading& side = readings.sides.emplace_back(fit && fit->freedom >= 3 ? reading_of(fit, std::nullopt)
                                                                               : Reading{"too small to measure"});
    if (!fit || !side.measured) continue;
    estimates.push_back(*side.measured);
    residuals.insert(residuals.end(), fit->residuals.begin(), fit->residuals.end());
  }
  if (estimates.empty()) return std::nullopt;
  const double left =
      rms(residuals) / rms(std::span(modes.residuals).first(std::min(residuals.size(), modes.residuals.size())));
  const double slightest = std::max(greatest / 100, 5 * decay.noise);
  const bool differ = estimates.size() == 2
                          ? left < 1.2 && are_far_apart(estimates[0], estimates[1])
                          : left < 0.6 && next_swing_belies(motion[0], readings.sides[0].measured.has_value(),
                                                            estimates[0].pole, std::min(slightest, least_peak));
  if (!differ) return std::nullopt;
  readings.whole = join_sides(readings.sides[0], readings.sides[1]);
  readings.checks = cross_check(motion, least_peak, true);
  return readings;
}

/// Of the first sample that is not before `time_s`.
std::size_t index_at(const Samples& samples, double time_s) {
  return static_cast<std::size_t>(std::ranges::lower_bound(samples.time_s, time_s) - samples.time_s.begin());
}

Json against_amplitude(const Samples& motion, const Mode& mode, double noise) {
  const double window_s = std::max(2 / mode.damped_hz, motion.duration_s() / 40);
  Json rows = Json::array();
  for (std::size_t first = 0; motion.time_s[first] + window_s <= motion.time_s.back();) {
    const std::size_t end = index_at(motion, motion.time_s[first] + window_s);
    const std::array window{motion.slice(first, std::max(end, first + 1))};
    first += std::max<std::size_t>(1, window[0].size() / 2);
    const std::optional<DecayFit> fit = window[0].size() < least_fit_samples ? std::nullopt : fit_decay(window, {});
    if (!fit) continue;
    if (fit->modes[0].amplitude < 5 * noise) break;
    const Reading reading = reading_of(fit, std::nullopt);
    rows.push_back({{"amplitude", fit->modes[0].amplitude},
                    {"from_s", window[0].time_s.front()},
                    {"status", reading.status},
                    {"measured", to_json(reading.measured)}});
  }
  return rows;
}

void give_curve(const Signal& signal, const Samples& span, const DecayFit& fit, std::vector<double>* curve) {
  if (curve == nullptr) return;
  curve->assign(signal.values.size(), std::numeric_limits<double>::quiet_NaN());
  const auto first = std::ranges::lower_bound(signal.time_s, span.time_s.front()) - signal.time_s.begin();
  std::ranges::transform(span.values, fit.residuals, curve->begin() + first, std::minus());
}

/// Throws for an option that is for a plant.
std::size_t wanted_modes(const RingdownOptions& options) {
  if (options != RingdownOptions{.modes = options.modes} &&
      options != RingdownOptions{.amplitudes_q8 = std::vector<std::int64_t>(), .modes = options.modes}) {
    throw Error("--signal", "a signal is already in motion",
                "Leave out --axis, --protocol, --side, --amplitude, --kick and any list after --amplitudes");
  }
  return options.modes
             ? static_cast<std::size_t>(require_in({1, most_modes}, static_cast<double>(*options.modes), "--modes"))
             : 0;
}

/// What is still there, noise aside, well after the first mode should have settled to 2%.
std::optional<std::string> doubt_of_settling(const Samples& samples, const DecayFit& fit) {
  const double settled_s = samples.time_s.front() + 1.5 * std::log(50) / fit.modes[0].estimate.pole.decay;
  const std::size_t first = index_at(samples, settled_s);
  if (!(fit.modes[0].estimate.pole.decay > 0) || samples.size() - first < 20) return std::nullopt;
  const double left = rms(std::span(fit.residuals).subspan(first));
  if (left < 3 * fit.noise || std::numbers::sqrt2 * left < 0.02 * fit.modes[0].amplitude) return std::nullopt;
  return fmt::format(
      "the motion does not settle as the fit says: after {:.3g} s it still has an RMS of {:.3g}. deadzone says "
      "how it ends",
      settled_s, left);
}

/// An interval is of the mean, and would hide that the damping changes. `motion` is of the first mode alone.
std::optional<std::string> doubt_of_damping(const Samples& motion, const Pole& pole) {
  const double middle_s = motion.time_s.front() + std::min(motion.duration_s() / 2, 1 / std::abs(pole.decay));
  const std::size_t middle = index_at(motion, middle_s);
  if (middle < 4 * least_fit_samples || motion.size() - middle < 4 * least_fit_samples ||
      (middle_s - motion.time_s.front()) * mode_of(pole).damped_hz < 2) {
    return std::nullopt;
  }
  std::vector<double> zetas;
  double reach = 0;
  for (const Samples& part : {motion.slice(0, middle), motion.slice(middle, std::min(3 * middle, motion.size()))}) {
    const Reading reading = reading_of(fit_decay({&part, 1}, {}), std::nullopt);
    if (!reading.measured) return std::nullopt;
    const Json mode = to_json(reading.measured);
    zetas.push_back(mode["zeta"].get<double>());
    reach += mode["intervals"]["zeta"][1].get<double>() - zetas.back();
  }
  if (std::abs(zetas[0] - zetas[1]) <= std::max(1.5 * reach, 0.03 * zetas[0])) return std::nullopt;
  return fmt::format(
      "ζ goes from {:.3g} to {:.3g} as the swing shrinks, so its interval is of a mean. --amplitudes shows "
      "the trend",
      zetas[0], zetas[1]);
}

/// Two modes whose peaks overlap can stand in for one whose damping changes.
std::optional<std::string> doubt_of_modes(const DecayFit& fit) {
  const Pole& first = fit.modes[0].estimate.pole;
  const auto overlaps = [&](const FittedMode& mode) {
    const Pole& pole = mode.estimate.pole;
    return mode.estimate.rings() && mode.peak() > fit.modes[0].peak() / 50 &&
           std::abs(std::sqrt(pole.turn_squared) - std::sqrt(first.turn_squared)) <
               std::abs(pole.decay) + std::abs(first.decay);
  };
  if (std::ranges::none_of(std::span(fit.modes).subspan(1), overlaps)) return std::nullopt;
  return "two of the modes overlap, and may stand for one whose damping changes. Compare --modes 1 --amplitudes";
}

/// Adds what only a fit of whole modes has.
void add_modes(const DecayFit& fit, Json& json) {
  json["offset"] = fit.offset;
  json["residual_rms"] = rms(fit.residuals);
  for (const FittedMode& mode : fit.modes) {
    const bool is_sure = mode.estimate.rings() && mode.estimate.reach[1] < std::pow(mode.estimate.pole.turn_squared, 2);
    if (is_sure || (&mode == fit.modes.data() && json["status"] == "ok")) {
      json["modes"].push_back(to_json(std::optional(mode.estimate)));
      json["modes"].back()["amplitude"] = mode.amplitude;
    } else if (fit.modes.size() > 1) {
      json["warnings"].push_back("a drift, or a mode too faint to measure, was fitted too, and is not listed");
    }
    if (is_sure && sum_of_squares(mode.curve) > sum_of_squares(fit.modes[0].curve)) {
      json["warnings"].push_back(
          fmt::format("a steady tone at {:.4g} Hz is listed among the modes, and is not taken for the decay",
                      mode_of(mode.estimate.pole).damped_hz));
    }
  }
  if (json["status"] == "ok" && fit.misfit > 0.05) {
    json["warnings"].push_back(
        fmt::format("the fit leaves {:.0f}% of the motion besides white noise, so the decay may be not quite linear. "
                    "--amplitudes shows how it changes",
                    100 * fit.misfit));
  }
}

void add_doubts(const Samples& samples, const DecayFit& fit, const Samples& first_mode, const Reading& whole,
                Json& json) {
  if (!whole.measured) return;
  const Pole& pole = whole.measured->pole;
  for (const auto& doubt : {doubt_of_modes(fit), doubt_of_settling(samples, fit), doubt_of_damping(first_mode, pole)}) {
    if (doubt) json["warnings"].push_back(*doubt);
  }
}

}  // namespace

Json ringdown_report(const Signal& signal, const RingdownOptions& options, const Progress& progress,
                     std::vector<double>* fitted) {
  const std::size_t modes = wanted_modes(options);
  const FreeDecay decay = find_free_decay(signal, modes, progress);
  const std::optional<DecayFit>& fit = decay.fit;
  Readings readings{reading_of(fit, decay.samples.duration_s())};
  const double natural_hz = readings.whole.measured ? mode_of(readings.whole.measured->pole).natural_hz : 0;
  if (decay.is_clipped && decay.samples.duration_s() * natural_hz < 0.5) readings.whole = {"hit the clamp"};

  const std::vector<double> alone = fit ? first_mode_alone(*fit) : std::vector<double>();
  const std::array motion{Samples{decay.samples.time_s, alone}};
  if (fit && readings.whole.measured) {
    const double least_peak = std::max(10 * fit->noise, fit->modes[0].amplitude / 1e6);
    readings.checks = cross_check(motion, least_peak, false);
  }
  if (fit && !options.modes && (fit->residual > 0.001 || fit->modes.size() > 1)) {
    readings = read_two_sides(decay, *fit).value_or(readings);
  }

  Json json{{"signal", to_json(signal)}};
  json.update(to_json(readings));
  json.update({{"from_s", decay.samples.time_s.front()},
               {"to_s", decay.samples.time_s.back()},
               {"offset", readings.sides.empty() ? Json() : Json(decay.final_level)},
               {"residual_rms", nullptr},
               {"modes", Json::array()},
               {"amplitudes", Json::array()},
               {"warnings", signal.warnings}});
  if (decay.is_clipped && readings.whole.measured) {
    json["warnings"].push_back(
        fmt::format("the signal is clipped, so it is fitted only from {:g} s", decay.samples.time_s[0]));
  }
  // If the fit leaves only noise, it is the cruder estimates that the noise has misled.
  if (fit && fit->misfit > 0.005) {
    for (const std::string& warning : readings.warnings()) json["warnings"].push_back(warning);
  }
  const std::string_view status = readings.whole.status;
  if (fit && readings.sides.empty() && (status == "ok" || status == "overdamped" || status == "unstable")) {
    add_modes(*fit, json);
    give_curve(signal, decay.samples, *fit, fitted);
    add_doubts(decay.samples, *fit, motion[0], readings.whole, json);
    if (options.amplitudes_q8 && readings.whole.measured) {
      json["amplitudes"] = against_amplitude(motion[0], mode_of(readings.whole.measured->pole), fit->noise);
    }
  }
  if (options.amplitudes_q8 && readings.whole.measured && json["amplitudes"].empty()) {
    json["warnings"].push_back("to measure against amplitude takes two periods of one mode, clear of the noise");
  }
  return json;
}

}  // namespace softsim
