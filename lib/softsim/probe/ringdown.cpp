#include "softsim/probe/ringdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "softsim/core/choice.hpp"
#include "softsim/probe/matched_ringdown.hpp"

namespace softsim {
namespace {

using q8::Q8;

constexpr double least_swing_q8 = 8;
constexpr double worst_residual = 0.15;
constexpr std::size_t least_freedom = 3;

struct NamedProtocol {
  std::string_view name;
  Protocol protocol;
};

constexpr std::array protocols{NamedProtocol{"release", Protocol::release}, NamedProtocol{"kick", Protocol::kick}};

/// The trials as samples. It keeps the arrays that they point into.
class Motions {
 public:
  /// A velocity is the step from the offset before, so a start tells of one more sample. It shows that a release is
  /// from a peak, and it lengthens a short swing. It is added for each protocol in `from_tick_before`.
  Motions(std::span<const Trial> trials, double rate_hz, std::initializer_list<Protocol> from_tick_before) {
    for (const Trial& trial : trials) {
      std::vector<double>& values = values_.emplace_back();
      if (std::ranges::count(from_tick_before, trial.protocol) > 0) {
        values.push_back(static_cast<double>(trial.start.offset - trial.start.velocity));
      }
      for (const Q8 offset : trial.offset_q8) values.push_back(static_cast<double>(offset));
      while (time_s_.size() < values.size()) time_s_.push_back(static_cast<double>(time_s_.size()) / rate_hz);
    }
  }

  [[nodiscard]] std::vector<Samples> samples() const {
    std::vector<Samples> all;
    all.reserve(values_.size());
    for (const std::vector<double>& values : values_) all.push_back({std::span(time_s_).first(values.size()), values});
    return all;
  }

 private:
  std::vector<double> time_s_;
  std::vector<std::vector<double>> values_;
};

bool any_reaches(std::span<const Trial> trials, Q8 sign, double distance) {
  return std::ranges::any_of(trials,
                             [&](const Trial& trial) { return static_cast<double>(trial.reach(sign)) >= distance; });
}

Reading read_one_mode(std::span<const Trial> trials, double rate_hz) {
  // The swing to the far side is what shows the period. If it is slight, a fit reflects the rounding.
  const auto shows_period = [](const Trial& trial) {
    return trial.reach(trial.sign()) >= least_amplitude_q8 &&
           static_cast<double>(trial.reach(-trial.sign())) >= least_swing_q8;
  };
  if (!std::ranges::any_of(trials, shows_period)) return {"too small to measure"};
  return plant_reading(fit_decay(Motions(trials, rate_hz, {}).samples(), {}));
}

std::vector<Reading> read_sides(std::span<const Trial> trials, double rate_hz) {
  const auto fits = fit_sides(Motions(trials, rate_hz, {Protocol::release, Protocol::kick}).samples(), least_swing_q8);
  std::vector<Reading> sides;
  for (const std::optional<DecayFit>& fit : fits) {
    const bool is_enough =
        fit && fit->freedom >= least_freedom && any_reaches(trials, sides.empty() ? 1 : -1, least_amplitude_q8);
    sides.push_back(is_enough ? plant_reading(fit) : Reading{"too small to measure"});
  }
  return sides;
}

Readings read_trials(std::span<const Trial> trials, bool sides_differ, double rate_hz) {
  Readings readings;
  if (std::ranges::any_of(trials, &Trial::hit_clamp)) {
    readings.whole.status = "hit the clamp";
    return readings;
  }
  if (sides_differ) readings.sides = read_sides(trials, rate_hz);
  readings.whole = sides_differ ? join_sides(readings.sides[0], readings.sides[1]) : read_one_mode(trials, rate_hz);
  readings.checks = cross_check(Motions(trials, rate_hz, {Protocol::release}).samples(), least_swing_q8, sides_differ);
  return readings;
}

std::vector<Q8> signs_for(const std::string& side, bool sides_differ) {
  struct Named {
    std::string_view name;
    std::vector<Q8> signs;
  };
  const std::array<Named, 3> sides{{{"positive", {1}}, {"negative", {-1}}, {"both", {1, -1}}}};
  return side.empty() ? sides[sides_differ ? 2 : 0].signs : choose(sides, side, "side", "--side").signs;
}

void require_amplitude(Q8 amplitude, const Plant& plant, std::string_view flag) {
  if (plant.matched) require_in({1, 1e9}, static_cast<double>(amplitude), flag);
  if (plant.matched || (amplitude >= 1 && amplitude <= plant.spring.limit)) return;
  throw Error(flag, fmt::format("{} Q8 is out of range", amplitude),
              fmt::format("Give 1 or more, up to the clamp at {}", plant.spring.limit));
}

TrialPlan plan_for(const Plant& plant, const RingdownOptions& options) {
  if (options.modes) throw Error("--modes", "a plant has one mode on each axis", "Leave it out, or give --signal FILE");
  TrialPlan plan{.amplitude_q8 = options.amplitude_q8, .kick_q8 = options.kick_q8};
  if (!options.protocol.empty()) plan.protocol = choose(protocols, options.protocol, "protocol", "--protocol").protocol;
  if (options.amplitude_q8) require_amplitude(*options.amplitude_q8, plant, "--amplitude");
  if (options.kick_q8) {
    require_in({1, 1e9}, static_cast<double>(*options.kick_q8), "--kick");
    if (options.amplitude_q8 || options.protocol == "release") {
      throw Error("--kick", "a kick of a given speed has no --amplitude, and is no release", "Leave one out");
    }
  }
  return plan;
}

Json to_json(const Reading& reading) {
  return {{"status", reading.status},
          {"predicted", to_json(reading.predicted)},
          {"measured", to_json(reading.measured)},
          {"residual", or_null(reading.residual)}};
}

Json to_json(const Trial& trial) {
  return {{"protocol", protocols[static_cast<std::size_t>(trial.protocol)].name},
          {"side", trial.sign() > 0 ? "positive" : "negative"},
          {"amplitude_q8", trial.reach(trial.sign())},
          {"start_offset_q8", trial.start.offset},
          {"start_velocity_q8", trial.start.velocity},
          {"offset_q8", trial.offset_q8}};
}

Json to_json(const MatchedTrial& trial) {
  return {{"protocol", protocols[static_cast<std::size_t>(trial.protocol)].name},
          {"side", trial.sign() > 0 ? "positive" : "negative"},
          {"amplitude_m", trial.reach_m()},
          {"start_velocity_m_s", trial.start_m_s},
          {"offset_m", trial.offset_m}};
}

/// To within half as long again. Null is never.
bool settles_as_fitted(const Json& observed_s, const Json& fitted_s) {
  if (observed_s.is_null() || fitted_s.is_null()) return observed_s == fitted_s;
  return std::abs(std::log(observed_s.get<double>() / fitted_s.get<double>())) < std::log(1.5);
}

Json against_amplitude(const Plant& plant, RingdownOptions options, std::vector<Q8> amplitudes) {
  for (const Q8 amplitude : amplitudes) require_amplitude(amplitude, plant, "--amplitudes");
  if (amplitudes.empty()) {
    for (Q8 each = plant.matched ? 1024 : plant.spring.limit * 9 / 10; each >= least_amplitude_q8; each /= 2)
      amplitudes.push_back(each);
  }
  if (options.kick_q8) options.protocol = "kick";
  options.kick_q8.reset();
  Json rows = Json::array();
  for (const Q8 amplitude : amplitudes) {
    options.amplitude_q8 = amplitude;
    const Reading reading = ringdown(plant, options).readings.whole;
    rows.push_back({{"amplitude_q8", amplitude},
                    {"amplitude_m", to_m(amplitude, plant.unit_m)},
                    {"status", reading.status},
                    {"measured", to_json(reading.measured)}});
  }
  return rows;
}

}  // namespace

Reading plant_reading(const std::optional<DecayFit>& fit) {
  if (!fit) return {"poor fit"};
  const PoleEstimate& estimate = fit->modes[0].estimate;
  if (!(fit->residual <= worst_residual) || !estimate.rings()) return {.status = "poor fit", .residual = fit->residual};
  return {.status = "ok", .measured = estimate, .residual = fit->residual};
}

Reading join_sides(const Reading& above, const Reading& below) {
  if (!above.measured || !below.measured) {
    return {above.measured || below.status == "too small to measure" ? below.status : above.status};
  }
  return {.status = "ok",
          .measured = whole_period(*above.measured, *below.measured),
          .residual = std::max(above.residual, below.residual)};
}

std::vector<std::string> Readings::warnings() const {
  if (!whole.measured || checks.agree_with(mode_of(whole.measured->pole))) return {};
  // One mode fits exactly, so it is the checks that are rough, as they are with few samples a swing.
  if (sides.empty() && whole.residual.value_or(1) < 1e-9) return {};
  return {
      "the zero crossings or the log decrement disagree with the fit, so this motion is not that of one linear "
      "spring, and the figures depend on how it is measured"};
}

Json to_json(const Readings& readings) {
  Json json = to_json(readings.whole);
  json["method"] = readings.method();
  json["cross_checks"] = to_json(readings.checks, readings.whole.measured);
  Json& branches = json["branches"] = Json::array();
  for (const Reading& side : readings.sides) {
    branches.push_back({{"side", branches.empty() ? "above" : "below"}});
    branches.back().update(to_json(side));
  }
  return json;
}

Ringdown ringdown(const Plant& plant, const RingdownOptions& options) {
  Ringdown result;
  result.axis = axis_called(options.axis);
  if (plant.matched) {
    const bool is_two_sided = result.axis == 1 && matched::compile(*plant.matched, {}, false).sides > 1;
    ring_matched(plant, plan_for(plant, options), signs_for(options.side, is_two_sided), result);
    return result;
  }
  if (const auto& request = plant.requested) {
    const double share = std::sqrt(std::max(0.0, 1 - request->zeta * request->zeta));
    result.requested = Mode{request->frequency_hz, request->frequency_hz * share, request->zeta};
  }
  const Axis axis = axis_of(plant.spring, result.axis);
  const bool sides_differ = !axis.is_symmetric();
  const std::vector<Q8> signs = signs_for(options.side, sides_differ);
  TrialPlan plan = plan_for(plant, options);
  const auto measure = [&] {
    for (const Q8 sign : signs) {
      plan.sign = sign;
      result.trials.push_back(run_trial(axis, plan));
    }
    result.readings = read_trials(result.trials, sides_differ, plant.rate_hz);
  };

  const Prediction prediction = predict(axis, plant.rate_hz);
  Readings& readings = result.readings;
  readings.whole.status = prediction.status;
  if (prediction.status == "ok") measure();
  if (sides_differ && readings.whole.status == "too small to measure" && options.protocol.empty() && !options.kick_q8) {
    plan.protocol = Protocol::kick;
    measure();
  }
  readings.whole.predicted = prediction.pole;
  for (std::size_t side = 0; sides_differ && side < 2; ++side) {
    const Prediction alone = predict(side == 0 ? axis.above : axis.below, plant.rate_hz);
    if (readings.sides.size() == side)
      readings.sides.push_back({alone.status == "ok" ? readings.whole.status : alone.status});
    readings.sides[side].predicted = alone.pole;
  }
  return result;
}

std::optional<double> observed_settling_s(const Plant& plant, const Ringdown& result) {
  std::optional<double> longest;
  for (const Trial& trial : result.trials) {
    const std::optional<std::int64_t> ticks = observed_settling_ticks(axis_of(plant.spring, result.axis), trial);
    if (!ticks || trial.hit_clamp) return std::nullopt;
    longest = std::max(longest.value_or(0), static_cast<double>(*ticks) / plant.rate_hz);
  }
  for (const MatchedTrial& trial : result.matched_trials) {
    const std::optional<double> seconds = observed_settling_s(plant, result.axis, trial);
    if (!seconds) return std::nullopt;
    longest = std::max(longest, seconds);
  }
  return longest;
}

Json to_json(const Ringdown& result) {
  Json json{{"axis", axis_names[result.axis]}};
  if (result.requested) json["requested"] = to_json(result.requested);
  json.update(to_json(result.readings));
  return json;
}

Json ringdown_report(const Plant& plant, const RingdownOptions& options) {
  const Ringdown result = ringdown(plant, options);
  Json json{{"plant", to_json(plant)}};
  json.update(to_json(result));
  json["observed_settling_s"] = or_null(observed_settling_s(plant, result));
  json["trials"] = Json::array();
  for (const Trial& trial : result.trials) json["trials"].push_back(to_json(trial));
  json["matched_trials"] = Json::array();
  for (const MatchedTrial& trial : result.matched_trials) json["matched_trials"].push_back(to_json(trial));
  json["turned_off"] = plant.matched ? Json{"gravity", "clamp", "sleep"} : Json::array();
  json["amplitudes"] =
      options.amplitudes_q8 ? against_amplitude(plant, options, *options.amplitudes_q8) : Json::array();
  json["warnings"] = plant.warnings;
  for (const std::string& warning : result.readings.warnings()) json["warnings"].push_back(warning);
  if (result.readings.whole.measured && !plant.matched &&
      !settles_as_fitted(json["observed_settling_s"], json["measured"]["settling_time_s"])) {
    json["warnings"].push_back(
        "the motion does not settle as the fit says, since rounding, the snap or a change of sides decides its end");
  }
  return json;
}

}  // namespace softsim
