#include "softsim/probe/rates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "softsim/core/memory.hpp"
#include "softsim/core/parallel.hpp"
#include "softsim/probe/chain_rates.hpp"
#include "softsim/probe/chain_ringdown.hpp"
#include "softsim/probe/rate_trial.hpp"
#include "softsim/probe/ringdown.hpp"
#include "softsim/scene/variation.hpp"
#include "softsim/scene/vr_scene.hpp"
#include "softsim/sim/job_size.hpp"

namespace softsim {
namespace {

/// A multiple of every usual rate, and so is its half.
constexpr double least_reference_hz = 5760;

/// A swing under this is no motion, and an error is taken as a share of it instead.
constexpr double least_swing_m = 1e-6;

/// An error under this is rounding, and has no order.
constexpr double least_error_share = 1e-9;

template <typename Number>
std::set<Number> choices_of(const std::vector<Number>& given, const std::set<Number>& usual, const Range& range,
                            const char* flag) {
  for (const Number each : given) require_in(range, static_cast<double>(each), flag);
  if (given.size() > 64) throw Error(flag, "there are " + counted(given.size(), "value"), "Give up to 64");
  return given.empty() ? usual : std::set(given.begin(), given.end());
}

Job job_at(Scene scene, InputOptions input, double rate_hz, std::int64_t count) {
  if (input.ticks) input.ticks = ticks_at(*input.ticks, scene.rate_hz, rate_hz);
  apply({.rate_hz = rate_hz, .substeps = std::to_string(count)}, scene);
  return prepare(std::move(scene), input);
}

Json delivered_by(const Plant& plant) {
  const Reading reading = ringdown(plant, {}).readings.whole;
  const std::optional<Mode> mode = reading.measured ? std::optional(mode_of(reading.measured->pole)) : std::nullopt;
  return {{"status", reading.status}, {"predicted", to_json(reading.predicted)}, {"measured", to_json(mode)}};
}

/// A kick comes at the start of the tick that holds its time. This is the most that one is moved by.
double kick_shift_s(const Job& job) {
  double most_s = 0;
  for (const KickSpec& kick : job.scene.kicks) {
    const std::int64_t tick = kick.tick_at(job.model.rate_hz);
    if (tick <= job.ticks) most_s = std::max(most_s, std::abs(kick.time_s.value_or(0) - job.time_s(tick - 1)));
  }
  return most_s < 1e-9 ? 0 : most_s;
}

/// Without its cost.
Json describe_setting(const Job& job, const RateTrial& trial, const Reference& reference) {
  const Model& model = job.model;
  const bool is_refused = !trial.refusal().empty();
  const bool is_stable =
      std::ranges::all_of(model.springs, [](const q8::Spring& spring) { return q8::is_stable(spring); });
  const std::string_view stability = is_stable ? "ok" : "unstable";
  Json setting{{"rate_hz", model.rate_hz},
               {"substeps", model.points[0].method.substeps},
               {"substeps_per_s", model.rate_hz * mean_substeps(job)},
               {"kick_shift_s", kick_shift_s(job)},
               {"status", is_refused ? "refused" : stability},
               {"refusal", is_refused ? Json(trial.refusal()) : Json()}};
  const DistinctPlants distinct = distinct_plants(model);
  std::vector<Json> delivered(distinct.plants.size());
  std::ranges::transform(distinct.plants, delivered.begin(), delivered_by);
  Json points = Json::array();
  for (const RateTrial::Tally& tally : trial.tallies()) {
    const std::size_t point = points.size();
    const double error_m = trial.rms_error_m(point);
    Json entry{{"name", model.points[point].name}};
    for (const auto& [key, value] :
         {std::pair("error_share", error_m / std::max(reference.swing_m(point), least_swing_m)),
          {"rms_error_m", error_m},
          {"peak_error_m", tally.peak_error_m},
          {"peak_acceleration_m_s2", tally.peak_acceleration_m_s2},
          {"clamp_share",
           static_cast<double>(tally.clamp_ticks) / static_cast<double>(std::max<std::int64_t>(1, trial.ticks()))}}) {
      entry[key] = is_refused ? Json() : Json(value);
      setting[key] = std::max(setting.value(key, Json()), entry[key]);
    }
    entry["cap_ticks"] = tally.cap_ticks;
    entry["delivered"] = delivered[distinct.plant_of_point[point]];
    points.push_back(std::move(entry));
  }
  setting["points"] = std::move(points);
  return setting;
}

/// For each value of `held`, the slope of the logarithm of the error against that of the step, as `varied` changes.
Json orders_of(const std::vector<Json>& settings, const char* held, const char* varied) {
  std::map<Json, std::vector<std::pair<double, double>>> lines;
  for (const Json& setting : settings) {
    auto& line = lines[setting[held]];
    if (setting["status"] != "ok" || setting["error_share"] < least_error_share || setting["kick_shift_s"] != 0)
      continue;
    line.emplace_back(-std::log(setting[varied].get<double>()), std::log(setting["error_share"].get<double>()));
  }
  Json orders = Json::array();
  for (const auto& [value, line] : lines) {
    double mean = 0;
    for (const auto& [step, error] : line) mean += step / static_cast<double>(line.size());
    double rise = 0;
    double run = 0;
    for (const auto& [step, error] : line) {
      rise += (step - mean) * error;
      run += (step - mean) * (step - mean);
    }
    orders.push_back({{held, value}, {"order", line.size() > 1 ? Json(rise / run) : Json()}});
  }
  return orders;
}

class RateStudy {
 public:
  RateStudy(const Scene& scene, const InputOptions& input, const RatesOptions& options) : engine_(options.engine) {
    const std::set<double> rates = rates_of(options);
    const std::set<std::int64_t> counts = choices_of(options.substeps, {1, 2, 4, 8, 16}, substeps_range, "--substeps");
    const std::size_t settings = rates.size() * counts.size();
    require_memory(memory_for_points(scene) * static_cast<double>(settings + 2), scene.place,
                   counted(settings, "setting"), "Name one point with --part, or give fewer --rates");
    for (const double rate_hz : rates) {
      for (const std::int64_t count : counts) jobs_.push_back(job_at(scene, input, rate_hz, count));
    }
    const double reference_hz = least_reference_hz * std::ceil(24 * *rates.rbegin() / least_reference_hz);
    for (const double rate_hz : {reference_hz / 2, reference_hz})
      jobs_.push_back(job_at(reference_scene(scene), input, rate_hz, 1));
  }

  /// `settings` and `reference`.
  [[nodiscard]] std::pair<std::vector<Json>, Json> run(const Progress& progress) const {
    const Job& finest = jobs_.back();
    Reference reference(finest, engine_.kernel);
    std::vector<RateTrial> trials;
    trials.reserve(jobs_.size() - 1);
    for (const Job& job : std::span(jobs_).first(jobs_.size() - 1)) trials.emplace_back(job, engine_.kernel);
    while (reference.advance()) {
      progress("comparing", reference.end_s() / finest.time_s(finest.ticks));
      parallel_for(trials.size(), engine_.threads,
                   [&](std::size_t index) { trials[trials.size() - 1 - index].follow(reference); });
    }

    Json points = Json::array();
    for (const Point& point : finest.model.points) {
      points.push_back({{"name", point.name},
                        {"swing_m", reference.swing_m(point.slot)},
                        {"own_error_m", trials.back().rms_error_m(point.slot)}});
    }
    if (std::ranges::all_of(points, [](const Json& point) { return point["swing_m"] < least_swing_m; })) {
      throw Error(finest.scene.place, "nothing moves in this run, so there is no error to measure",
                  "Give a --trace that shakes it, or a kick");
    }
    std::vector<Json> settings(trials.size() - 1);
    const auto describe = [&](std::size_t index) {
      settings[index] = describe_setting(jobs_[index], trials[index], reference);
    };
    parallel_for(settings.size(), engine_.threads, describe, [&](double share) { progress("ringing down", share); });
    for (std::size_t index = 0; index < settings.size(); ++index) {
      progress("timing", static_cast<double>(index) / static_cast<double>(settings.size()));
      settings[index]["cost_ns"] =
          trials[index].refusal().empty() ? Json(cost_ns(jobs_[index], engine_.kernel)) : Json();
    }
    return {std::move(settings), Json{{"rate_hz", finest.model.rate_hz}, {"points", std::move(points)}}};
  }

 private:
  q8::Engine engine_;
  std::vector<Job> jobs_;  ///< The settings, the reference at half its rate, and the reference.
};

/// Adds `within` to each setting. Returns the index of the cheapest that is, or null.
Json choose_setting(std::vector<Json>& settings, const char* key, double tolerance) {
  const Json* best = nullptr;
  const auto price = [&](const Json& each) {
    return std::pair(each["substeps_per_s"].get<double>(), each[key].get<double>());
  };
  for (Json& setting : settings) {
    setting["within"] = setting["status"] == "ok" && setting[key] <= tolerance;
    if (setting["within"] == true && (best == nullptr || price(setting) < price(*best))) best = &setting;
  }
  return best == nullptr ? Json() : Json(best - settings.data());
}

void warn_of_doubts(const std::vector<Json>& settings, const Json& reference, const RatesOptions& options,
                    double tolerance, Json& warnings) {
  for (const Json& point : reference["points"]) {
    const double allowed_m =
        options.tolerance_m ? tolerance : tolerance * std::max(point["swing_m"].get<double>(), least_swing_m);
    if (point["own_error_m"] <= allowed_m / 4) continue;
    warnings.push_back(fmt::format(
        "{}: the reference moves by {:.2g} mm when its rate is halved, so an error near the tolerance is in doubt",
        point["name"].get<std::string>(), 1000 * point["own_error_m"].get<double>()));
  }
  std::set<double> shifted_hz;
  double shift_s = 0;
  for (const Json& setting : settings) {
    if (setting["kick_shift_s"] != 0) shifted_hz.insert(setting["rate_hz"].get<double>());
    shift_s = std::max(shift_s, setting["kick_shift_s"].get<double>());
  }
  if (!shifted_hz.empty()) {
    warnings.push_back(fmt::format(
        "at {:g} Hz a kick falls between two ticks, and comes up to {:.2g} ms early. The error there includes that, "
        "and is left out of the orders",
        fmt::join(shifted_hz, ", "), 1000 * shift_s));
  }
  const auto is_capped = [](const Json& setting) {
    return std::ranges::any_of(setting["points"], [](const Json& point) { return point["cap_ticks"] != 0; });
  };
  if (const auto capped = static_cast<std::size_t>(std::ranges::count_if(settings, is_capped)); capped > 0) {
    warnings.push_back("the speed cap acted in " + counted(capped, "setting"));
  }
}

}  // namespace

std::set<double> rates_of(const RatesOptions& options) {
  return choices_of(options.rates_hz, {30, 45, 60, 72, 90, 120, 144, 240}, {1, 4000}, "--rates");
}

double tolerance_of(const RatesOptions& options, const InputOptions& input) {
  if (options.tolerance && options.tolerance_m)
    throw Error("--tolerance-m", "it takes the place of --tolerance", "Give one");
  if (input.has_frames()) throw Error("--frames", "rates compares steady ticks", "Leave the frames out");
  return options.tolerance_m ? require_in({1e-9, 1e6}, *options.tolerance_m, "--tolerance-m")
                             : require_in({1e-6, 1}, options.tolerance.value_or(0.05), "--tolerance");
}

Json rates_report(const Scene& scene, const InputOptions& input, const RatesOptions& options,
                  const Progress& progress) {
  if (is_of_chains(scene, options.part)) return chain_rates_report(scene, input, options, progress);
  require_points(scene, "rates");
  const double tolerance = tolerance_of(options, input);
  Scene tried = with_timeless_kicks(options.part.empty() ? scene : only_part(scene, options.part));
  if (!std::exchange(tried.rig, {}).empty())
    tried.warnings.emplace_back("this is of the points. For a chain, name it with --part");
  tried.model.reset();
  tried.leave_out_bulk();
  tried.vr.has_avatar = false;
  tried.vr.avatar = {};
  keep_times(tried.vr, tried.rate_hz);
  if (const auto hung = std::ranges::find_if_not(tried.points, &std::string::empty, &PointSpec::parent);
      hung != tried.points.end()) {
    throw Error(scene.place, in_quotes(hung->name) + " hangs from another point, and rates has no reference for that",
                "Name one that does not with --part, or write a chain");
  }
  const InputOptions loaded = with_trace_loaded(input);
  const Job own = prepare(tried, loaded);
  auto [settings, reference] = RateStudy(tried, loaded, options).run(progress);
  const Json cheapest = choose_setting(settings, options.tolerance_m ? "rms_error_m" : "error_share", tolerance);
  Json warnings = own.warnings;
  warn_of_doubts(settings, reference, options, tolerance, warnings);
  const auto is_per_tick = [](const Point& point) {
    return !point.is_matched() && !(point.offset_m && point.requested);
  };
  const auto is_other_rate = [&](const Json& setting) { return setting["rate_hz"] != tried.rate_hz; };
  if (std::ranges::any_of(own.model.points, is_per_tick) && std::ranges::any_of(settings, is_other_rate)) {
    warnings.push_back(
        fmt::format("K and C are for one tick, so at any rate but {} Hz they give another spring. softsim tune "
                    "--to-rate carries them over",
                    tried.rate_hz));
  }
  return {{"passed", !cheapest.is_null()},
          {"scene", scene.name()},
          {"source", Json::parse(own.source)},
          {"duration_s", own.time_s(own.ticks)},
          {"tolerance", options.tolerance_m ? Json() : Json(tolerance)},
          {"tolerance_m", or_null(options.tolerance_m)},
          {"cheapest", cheapest},
          {"reference", reference},
          {"order_by_substeps", orders_of(settings, "substeps", "rate_hz")},
          {"order_by_rate", orders_of(settings, "rate_hz", "substeps")},
          {"settings", settings},
          {"warnings", std::move(warnings)}};
}

}  // namespace softsim
