#include "softsim/probe/response.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "softsim/probe/findings.hpp"
#include "softsim/probe/resonance.hpp"
#include "softsim/probe/sine_drive.hpp"

namespace softsim {
namespace {

/// Of the tick rate. Nearer to a half, a sine and its alias cannot be told apart.
constexpr Range drive_percent{0.001, 49};

double require_frequency(double hz, const Plant& plant, std::string_view flag) {
  return require_in({plant.rate_hz * drive_percent.least / 100, plant.rate_hz * drive_percent.most / 100}, hz, flag);
}

std::vector<double> frequencies_for(const Plant& plant, const LinearResponse& linear, const ResponseOptions& options) {
  const double stiffness = std::clamp(linear.least_stiffness(), plant.matched ? 1e-7 : 1.0 / q8::coefficient_one, 4.0);
  const double rough_hz = std::sqrt(stiffness) * plant.rate_hz / (2 * std::numbers::pi);
  const double usual_least = std::max(std::min(rough_hz / 4, 0.5), rough_hz / 40);
  const double usual_most = std::min(std::max(3 * rough_hz, 10.0), 0.45 * plant.rate_hz);
  const double least = require_frequency(options.min_hz.value_or(usual_least), plant, "--min-hz");
  const double most = require_frequency(options.max_hz.value_or(usual_most), plant, "--max-hz");
  if (least > most)
    throw Error("--min-hz", fmt::format("{:g} Hz is above the top, {:g} Hz", least, most), "Give --max-hz too");
  const double steps = require_in({1, 10000}, static_cast<double>(options.steps.value_or(61)), "--steps");
  std::vector<double> frequencies{least};
  while (least < most && static_cast<double>(frequencies.size()) < steps) {
    frequencies.push_back(least * std::pow(most / least, static_cast<double>(frequencies.size()) / (steps - 1)));
  }
  return frequencies;
}

Json to_json(const std::optional<std::complex<double>>& response) {
  if (!response || !std::isfinite(std::abs(*response))) return nullptr;
  return {
      {"gain", std::abs(*response)}, {"phase_rad", std::arg(*response)}, {"offset_gain", std::abs(*response - 1.0)}};
}

Json row_at(double hz, const Plant& plant, std::size_t axis, const ResponseOptions& options) {
  const LinearResponse linear(plant, axis);
  const Driven driven = drive(plant, axis, hz / plant.rate_hz, options.amplitude_q8);
  return {{"frequency_hz", hz},
          {"status", driven.status},
          {"predicted", linear.predicts() ? to_json(std::optional(linear.at(hz / plant.rate_hz))) : Json()},
          {"measured", to_json(driven.response)},
          {"amplitude_q8", driven.amplitude_q8},
          {"clamp_share", driven.clamp_share}};
}

Json ratios_to_json(const std::array<std::optional<double>, 3>& ratios) {
  return {{"x", or_null(ratios[0])}, {"z", or_null(ratios[2])}};
}

/// Adds the recording's spectrum, the resonances with it, and the excursions on it.
void compare_with_recording(const Job& job, const Plant& plant, Json& report, const Progress& progress) {
  const std::size_t point = job.model.points_of(plant.name, "--part").first;
  const std::array<Spectrum, 3> spectra = anchor_spectra(job, point, progress);
  if (spectra[0].segments == 0)
    throw Error("--trace", "the recording is too short for a spectrum", "Give a second or more");
  Json amplitudes;
  for (std::size_t axis = 0; axis < 3; ++axis) amplitudes[std::string(axis_names[axis])] = spectra[axis].amplitude_m;
  const Json source = Json::parse(job.source);
  for (const Json& warning : source["warnings"]) report["warnings"].push_back(warning);

  Json resonances = Json::array();
  for (const Resonance& each : find_resonances(plant, spectra)) {
    resonances.push_back({{"axis", axis_names[each.axis]},
                          {"frequency_hz", each.line.frequency_hz},
                          {"amplitude_m", each.line.amplitude_m},
                          {"gain", each.gain},
                          {"share", each.share}});
    report["warnings"].push_back(plant.name + " " + describe(each));
  }
  const Measurements measurements = simulate_and_measure(job, {}, [](const Block&) {}, progress);
  for (const std::string& warning : measurements.books.warnings(job.model)) report["warnings"].push_back(warning);
  const Summary& summary = measurements.summaries[point];
  const Vec3& span = summary.peak_to_peak_m;
  std::array<std::optional<double>, 3> ratios;
  if (span.y > 0) ratios = {span.x / span.y, std::nullopt, span.z / span.y};
  report["resonates"] = !resonances.empty();
  report["recording"] = {
      {"source", source},
      {"follow", job.model.trackers[job.model.points[point].tracker]},
      {"resonances", std::move(resonances)},
      {"peak_to_peak_m", {span.x, span.y, span.z}},
      {"clamp_share", summary.clamp_share},
      {"excursion_ratios", ratios_to_json(ratios)},
      {"spectrum",
       {{"step_hz", spectra[0].step_hz}, {"segment_s", spectra[0].segment_s}, {"amplitude_m", amplitudes}}}};
}

}  // namespace

Json response_report(const PlantOptions& plant_options, const InputOptions& input, const ResponseOptions& options,
                     const Progress& progress) {
  const Plant plant = make_plant(plant_options);
  const std::size_t axis = axis_called(options.axis);
  const LinearResponse linear(plant, axis);
  const std::vector<double> frequencies = frequencies_for(plant, linear, options);
  const double drive_hz =
      require_frequency(options.drive_hz.value_or(std::min(usual_drive_hz, plant.rate_hz / 4)), plant, "--drive-hz");
  if (options.amplitude_q8) require_in({1, 1e8}, static_cast<double>(*options.amplitude_q8), "--amplitude");
  std::optional<Job> job;
  if (input.has_trace()) {
    job = prepare(scene_of(plant_options), input);
    if (plant_options.clamp_units)
      set_clamp(job->model, job->model.points_of(plant.name, "--part").first, *plant_options.clamp_units);
  } else if (!input.is_empty() || !plant_options.settings.follow.empty() || !plant_options.settings.anchor.empty() ||
             plant_options.settings.speed_cap_m_s) {
    throw Error(
        "", "--ticks, --follow, --anchor, --speed-cap, --units and the other options for reading are about a recording",
        "Give one with --trace FILE");
  }

  Json rows = Json::array();
  for (const double hz : frequencies) {
    progress("driving", static_cast<double>(rows.size()) / static_cast<double>(frequencies.size()));
    rows.push_back(row_at(hz, plant, axis, options));
  }
  const double peak = linear.peak_between(drive_percent.least / 100, drive_percent.most / 100);
  const bool has_peak = linear.predicts() && linear.least_stiffness() > 0 && peak > drive_percent.least / 100;
  Json report{{"plant", to_json(plant)},
              {"axis", axis_names[axis]},
              {"stable", linear.is_stable()},
              {"peak", has_peak ? row_at(peak * plant.rate_hz, plant, axis, options) : Json()},
              {"frequencies", std::move(rows)},
              {"drive_hz", drive_hz},
              {"excursion_ratios", ratios_to_json(excursion_ratios(plant, drive_hz / plant.rate_hz))},
              {"resonates", nullptr},
              {"recording", nullptr},
              {"warnings", plant.warnings}};
  if (job) compare_with_recording(*job, plant, report, progress);
  return report;
}

}  // namespace softsim
