#include "softsim/probe/signal_rest.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "softsim/probe/decay_fit.hpp"
#include "softsim/probe/statistics.hpp"
#include "softsim/scene/scene.hpp"

namespace softsim {
namespace {

/// What the end of a signal does, before any tolerance is applied.
struct Ending {
  std::string_view motion;  ///< "still", "repeats", "oscillates", "decays", "grows" or "moves".
  double level = 0;
  double amplitude = 0;  ///< About that level, without noise.
  double noise = 0;
  std::optional<double> period_s;
  std::optional<std::size_t> period_samples;
};

/// The least period with which the values repeat exactly, at least three times over. A border is a start of the values
/// that is also their end.
std::optional<std::size_t> exact_period(std::span<const double> values) {
  std::vector<std::size_t> borders(values.size());
  for (std::size_t index = 1; index < values.size(); ++index) {
    std::size_t border = borders[index - 1];
    while (border > 0 && values[index] != values[border]) border = borders[border - 1];
    borders[index] = border + (values[index] == values[border] ? 1 : 0);
  }
  const std::size_t period = values.size() - borders.back();
  return 3 * period <= values.size() ? std::optional(period) : std::nullopt;
}

std::optional<Ending> exact_ending(const Samples& samples) {
  const std::optional<std::size_t> period = exact_period(samples.values);
  if (!period) return std::nullopt;
  const auto [least, greatest] = std::ranges::minmax(samples.values);
  if (*period == 1) return Ending{"still", least};
  const double step_s = samples.duration_s() / static_cast<double>(samples.size() - 1);
  return Ending{"repeats", std::midpoint(least, greatest),        (greatest - least) / 2,
                0,         step_s * static_cast<double>(*period), period};
}

/// How far the furthest of `samples` is from `level`, less the most that noise would add to any of so many.
double sure_reach(const Samples& samples, double level, double noise) {
  const auto [least, greatest] = std::ranges::minmax(samples.values);
  return std::max(greatest - level, level - least) -
         noise * (2 + std::sqrt(2 * std::log(static_cast<double>(samples.size()))));
}

Ending fitted_ending(const Samples& tail, const Progress& progress) {
  const double mean = std::accumulate(tail.values.begin(), tail.values.end(), 0.0) / static_cast<double>(tail.size());
  const std::vector<double> about_mean = tail.about(mean);
  const std::optional<DecayFit> fit = fit_decay(std::array{tail}, {.has_offset = true}, progress);
  if (!fit || !fit->stands_out) {
    // A few samples of a wide swing look like noise too, and so do pops, and a wander that no mode fits.
    const double noise = robust_rms(about_mean);
    const bool is_noise =
        tail.size() >= 32 && fit_noise(about_mean).new_share > 0.5 && sure_reach(tail, mean, noise) <= 0;
    return is_noise ? Ending{"still", mean, 0, noise} : Ending{"moves", mean, half_range(about_mean)};
  }
  const FittedMode& mode = fit->modes[0];
  const double noise = std::min(robust_rms(fit->residuals), fit->noise);
  const double duration_s = tail.duration_s();
  const double periods = duration_s * mode_of(mode.estimate.pole).damped_hz;
  if (periods < 2) return {"moves", mean, half_range(about_mean), noise};
  const auto in_a_period = static_cast<std::size_t>(static_cast<double>(tail.size()) / periods) + 1;
  const double amplitude = half_range(std::span(mode.curve).last(in_a_period));
  const double change = amplitude / half_range(std::span(mode.curve).first(in_a_period)) - 1;
  const double decay = mode.estimate.pole.decay;
  const bool is_sure = std::abs(decay) > std::max(std::sqrt(mode.estimate.reach[0]), 0.02 / duration_s);
  std::string_view motion = "oscillates";
  if (is_sure && std::abs(change) > 0.02) motion = decay > 0 ? "decays" : "grows";
  return {motion, fit->offset, amplitude, noise, duration_s / periods};
}

std::string_view verdict_of(const Ending& ending, const Samples& tail, double rest, double tolerance) {
  const double level_error = 3 * ending.noise / std::sqrt(static_cast<double>(tail.size()));
  const double off_rest = std::abs(ending.level - rest) - level_error;
  const bool is_within = std::max(off_rest + ending.amplitude, sure_reach(tail, rest, ending.noise)) <= tolerance;
  if (is_within && ending.motion != "grows") return "rests";
  if (ending.motion == "still") return "sticks";
  if (ending.motion != "repeats" && ending.motion != "oscillates") return "unproved";
  const double swing = std::max(ending.amplitude, sure_reach(tail, ending.level, ending.noise));
  return swing <= tolerance && off_rest > tolerance ? "sticks" : "cycles";
}

}  // namespace

void require_one_kind(bool has_signal, const DeadzoneChoices& for_plant, const SignalRestOptions& for_signal) {
  if (has_signal && for_plant != DeadzoneChoices{}) {
    throw Error("--signal", "a signal has no states to search",
                "Leave out --max-states, --no-timing, --kicks, --search and --search-seed");
  }
  if (!has_signal && (for_signal.rest || for_signal.tolerance)) {
    throw Error("", "--rest and --tolerance judge a signal", "Give one with --signal FILE");
  }
}

Json deadzone_report(const Signal& signal, const SignalRestOptions& options, const Progress& progress) {
  const double rest = require_in({-1e300, 1e300}, options.rest.value_or(0), "--rest");
  const auto [least, greatest] = std::ranges::minmax(signal.values);
  if (options.tolerance) require_in({0, 1e300}, *options.tolerance, "--tolerance");
  const Samples all{signal.time_s, signal.values};
  const auto last = [&](std::size_t count) {
    return all.slice(all.size() - std::max(count, least_fit_samples), all.size());
  };

  Samples tail = last(signal.starts_by_choice ? all.size() : all.size() / 4);
  std::optional<Ending> ending = exact_ending(tail);
  if (!ending) {
    // It may have settled only within the tail. A still shorter view could take a flat peak for a stop.
    const Samples later = last(tail.size() / 2);
    ending = exact_ending(later);
    if (ending) tail = later;
  }
  if (!ending) ending = fitted_ending(tail, progress);
  // A sensor's zero is seldom known better than its noise.
  const double usual = std::max(1e-9 * (greatest - least), ending->motion == "still" ? 3 * ending->noise : 0);
  const double tolerance = options.tolerance.value_or(usual);
  const std::string_view verdict = verdict_of(*ending, tail, rest, tolerance);
  return {{"signal", to_json(signal)},
          {"rests", verdict == "rests"},
          {"verdict", verdict},
          {"motion", ending->motion},
          {"from_s", tail.time_s.front()},
          {"to_s", tail.time_s.back()},
          {"rest", rest},
          {"offset", ending->level - rest},
          {"amplitude", ending->amplitude},
          {"noise_rms", ending->noise},
          {"tolerance", tolerance},
          {"period_s", or_null(ending->period_s)},
          {"period_samples", or_null(ending->period_samples)},
          {"warnings", signal.warnings}};
}

}  // namespace softsim
