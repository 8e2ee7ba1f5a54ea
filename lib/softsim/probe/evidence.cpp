#include "softsim/probe/evidence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <new>

#include "softsim/core/choice.hpp"
#include "softsim/probe/books.hpp"
#include "softsim/probe/matched_laws.hpp"
#include "softsim/probe/resonance.hpp"
#include "softsim/probe/response.hpp"
#include "softsim/probe/ringdown.hpp"
#include "softsim/probe/sine_drive.hpp"

namespace softsim {
namespace {

constexpr std::string_view nothing_moves = "nothing shakes it in this run. Give a --trace that does";

template <typename Probe>
Json guarded(const Probe& probe) {
  try {
    return probe();
  } catch (const Error& error) {
    return {{"detail", std::string("the probe failed: ") + error.what()}};
  } catch (const std::bad_alloc&) {
    return {{"detail", "the probe ran out of memory"}};
  }
}

Json measure_points(const Job& job, const q8::Engine& engine, const Progress& progress,
                    std::vector<std::string>& warnings) {
  const Model& model = job.model;
  Books books(model, {.invariances = true});
  Bookkeeper keeper(model, books, engine.threads);
  simulate(job, engine, [&](const Block& block) { keeper.add(block); }, progress);
  warnings = books.warnings(model);
  Json points = Json::array();
  for (const Point& point : model.points) {
    points.push_back(to_json(books.summary(model, points.size())));
    points.back()["ledgers_close"] = books.closes(point);
    if (!point.is_matched()) points.back()["invariant"] = books.invariances[point.slot].holds();
  }
  return points;
}

std::string describe(const Deadzone& result) {
  if (result.sleep && result.verdict() == "cycles") return "a branch has no damping";
  if (result.verdict() == "decays") return "it is never put to sleep";
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const AxisDeadzone& found = result.axes[axis];
    if (found.cycle_count > 0)
      return counted(found.cycle_count, "limit cycle") + " on " + std::string(axis_names[axis]);
    if (found.stuck_count > 0)
      return counted(found.stuck_count, "stuck offset") + " on " + std::string(axis_names[axis]);
  }
  if (result.coupled.cycling > 0) return "it cycles on several axes at once";
  return result.verdict() == "rests" && result.worst_ticks_to_rest() ? ""
                                                                     : "there are too many states. Raise --max-states";
}

}  // namespace

Evidence::Evidence(const Job& job, const q8::Engine& engine, const DeadzoneOptions& deadzone, const Progress& progress)
    : job_(&job),
      engine_(engine),
      deadzone_options_(deadzone),
      progress_(&progress),
      distinct_(distinct_plants(job.model)) {}

Finding Evidence::find(std::size_t point, const Limit& limit) {
  struct Probe {
    std::string_view name;
    Json (Evidence::*report)(std::size_t, const Limit&);
    bool is_of_plant;  ///< Its report depends on nothing but the plant and the axis.
  };
  static constexpr std::array probes{Probe{"spring", &Evidence::spring, false},
                                     Probe{"deadzone", &Evidence::deadzone, true},
                                     Probe{"run", &Evidence::run, false},
                                     Probe{"laws", &Evidence::laws, true},
                                     Probe{"lag", &Evidence::lag, true},
                                     Probe{"ringdown", &Evidence::ringdown, true},
                                     Probe{"excursion", &Evidence::excursion, true},
                                     Probe{"band", &Evidence::band, false},
                                     Probe{"settling", &Evidence::settling, true},
                                     Probe{"spectrum", &Evidence::spectrum, false}};
  const Probe& probe = choose(probes, limit.metric->probe, "probe");
  const std::tuple key(probe.name, distinct_.plant_of_point[point], limit.axis);
  const auto known = by_plant_.find(key);
  const Json report =
      known != by_plant_.end() ? known->second : guarded([&] { return (this->*probe.report)(point, limit); });
  if (probe.is_of_plant) by_plant_.emplace(key, report);
  return {report.value(std::string(limit.metric->name), Json()), report.value("detail", "")};
}

Json Evidence::spring(std::size_t point, const Limit& limit) {
  const Point& part = job_->model.points[point];
  if (part.is_matched()) {
    const auto& branch = job_->model.crowd.members()[part.slot].spring.branch;
    return {{"stable", true}, {"uncapped", true}, {"stiffness_ratio", branch[2].k / branch[1].k}};
  }
  // Fewer sub-steps have the greater coefficients.
  const q8::Spring& spring = job_->model.springs[part.slot];
  const q8::Params asked = q8::carried(part.params, plant(point).substeps);
  const bool is_ratio = limit.metric->kind == Metric::Kind::number;
  return {{"stable", q8::is_stable(spring)},
          {"uncapped", asked.k == spring.k && asked.c == spring.c},
          {"stiffness_ratio", static_cast<double>(spring.k[2]) / static_cast<double>(spring.k[1])},
          {"detail", is_ratio ? fmt::format("K is {} below and {} above", spring.k[2], spring.k[1])
                              : fmt::format("{}", fmt::join(point_warnings(part, job_->model.adaptive), "; "))}};
}

Json Evidence::deadzone(std::size_t point, const Limit& /*limit*/) {
  const Deadzone result = softsim::deadzone({&plant(point), 1}, deadzone_options_, *progress_).front();
  Json report = to_json(result, plant(point));
  if (result.verdict() == "unproved") report["rests"] = nullptr;
  report["detail"] = describe(result);
  return report;
}

Json Evidence::run(std::size_t point, const Limit& limit) {
  if (!runs_) runs_ = guarded([&] { return measure_points(*job_, engine_, *progress_, warnings_); });
  if (!runs_->is_array()) return *runs_;
  Json report = (*runs_)[point];
  if (report["peak_offset_m"] == 0 && report["clamp_ticks"] == 0) return {{"detail", nothing_moves}};
  if (plant(point).matched && limit.metric->name == "invariant") return laws(point, limit);
  report["peak_to_peak_m"] = Json(report["peak_to_peak_m"][axis_called(limit.axis)]);
  report["detail"] = fmt::format("{:.1f}% of ticks are on the clamp", 100 * report["clamp_share"].get<double>());
  return report;
}

Json Evidence::laws(std::size_t point, const Limit& /*limit*/) {
  if (plant(point).matched) {
    const Json report = matched_laws_report(plant(point), {});
    return {{"passive", report["passivity"]["holds"]},
            {"keeps_going_undamped", report["undamped"]["holds"]},
            {"invariant", report["invariance"]["holds"]}};
  }
  const Passivity passivity = check_passivity(plant(point).spring);
  return {{"passive", passivity.holds()},
          {"keeps_going_undamped", check_persistence(plant(point).spring).holds()},
          {"detail", passivity.is_stable ? "" : "it is unstable"}};
}

Json Evidence::lag(std::size_t point, const Limit& limit) {
  const Lag lag = (plant(point).matched ? measure_matched_lag : measure_lag)(plant(point), axis_called(limit.axis),
                                                                             usual_speeds_m_s[0]);
  return {{"lag_m", or_null(lag.measured_m)}, {"detail", fmt::format("at {} m/s", lag.speed_m_s)}};
}

Json Evidence::ringdown(std::size_t point, const Limit& limit) {
  const Reading reading = softsim::ringdown(plant(point), {.axis = limit.axis}).readings.whole;
  return reading.measured ? to_json(reading.measured) : Json{{"detail", reading.status}};
}

Json Evidence::settling(std::size_t point, const Limit& limit) {
  const Ringdown result = softsim::ringdown(plant(point), {.axis = limit.axis});
  if (const std::optional<double> seen = observed_settling_s(plant(point), result))
    return {{"observed_settling_s", *seen}};
  const std::string_view status = result.readings.whole.status;
  return {{"detail", (result.trials.empty() && result.matched_trials.empty()) || status == "hit the clamp"
                         ? status
                         : "it never stays within 2%"}};
}

Json Evidence::excursion(std::size_t point, const Limit& limit) {
  const double frequency = std::min(usual_drive_hz / plant(point).rate_hz, 0.25);
  const std::optional<double> ratio = excursion_ratios(plant(point), frequency)[axis_called(limit.axis)];
  return {{"excursion_ratio", or_null(ratio)},
          {"detail", ratio ? fmt::format("under a drive at {:g} Hz", frequency * plant(point).rate_hz)
                           : "it does not settle to a swing clear of the clamp"}};
}

Json Evidence::band(std::size_t point, const Limit& limit) {
  const LinearResponse linear(plant(point), axis_called(limit.axis));
  const double rate_hz = plant(point).rate_hz;
  const double least = limit.least.value_or(0) / rate_hz;
  if (!linear.is_stable()) return {{"detail", "unstable"}};
  if (least > 0.5) return {{"detail", "the band is above half the tick rate"}};
  const double peak = linear.peak_between(least, std::min(limit.most.value_or(0) / rate_hz, 0.5));
  const double gain = std::abs(linear.at(peak));
  return {{"no_resonance_hz", gain < linear.resonant_gain()},
          {"detail", fmt::format("the gain reaches {:.2f} at {:.2f} Hz, and {:.2f} is resonant", gain, peak * rate_hz,
                                 linear.resonant_gain())}};
}

Json Evidence::spectrum(std::size_t point, const Limit& /*limit*/) {
  const std::array<Spectrum, 3> spectra = anchor_spectra(*job_, point, *progress_);
  if (spectra[0].segments == 0) return {{"detail", "the run is too short for a spectrum. Give a second or more"}};
  const auto is_flat = [](const Spectrum& each) { return std::ranges::max(each.amplitude_m) == 0; };
  if (std::ranges::all_of(spectra, is_flat)) return {{"detail", nothing_moves}};
  const std::vector<Resonance> found = find_resonances(plant(point), spectra);
  return {{"no_resonance", found.empty()}, {"detail", found.empty() ? "" : "it " + softsim::describe(found[0])}};
}

}  // namespace softsim
