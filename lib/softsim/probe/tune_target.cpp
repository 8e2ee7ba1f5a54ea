#include "softsim/probe/tune_target.hpp"

#include <fmt/format.h>

#include <numbers>

#include "softsim/core/choice.hpp"
#include "softsim/probe/marker_fit.hpp"
#include "softsim/probe/signal_ringdown.hpp"
#include "softsim/scene/conversion.hpp"
#include "softsim/scene/variation.hpp"
#include "softsim/trace/report.hpp"

namespace softsim {
namespace {

using BranchModes = std::array<Mode, 4>;

bool names_plant(const PlantOptions& plant) {
  return !plant.preset.empty() || !plant.k.empty() || !plant.c.empty() || plant.scene || !plant.part.empty();
}

/// What each branch delivers. One that is too stiff to ring at its rate has what its coefficients stand for.
BranchModes modes_of(const Plant& plant, std::vector<std::string>& warnings) {
  const matched::Params asked =
      plant.matched ? *plant.matched : nominal({plant.spring.k, plant.spring.c}, plant.rate_hz, 0, plant.name);
  BranchModes modes;
  bool is_nominal = false;
  for (std::size_t branch = 0; branch < modes.size(); ++branch) {
    modes[branch] = {asked.frequency_hz[branch], 0, asked.zeta[branch]};
    if (plant.matched) {
      modes[branch].zeta += zeta_of_drag(asked, branch);
      continue;
    }
    const Prediction prediction = predict(Side{plant.spring.k[branch], plant.spring.c[branch]}, plant.rate_hz);
    if (prediction.pole && prediction.status != "alternates every tick") {
      modes[branch] = mode_of(*prediction.pole);
    } else {
      is_nominal = true;
    }
  }
  if (is_nominal)
    warnings.push_back(plant.name + " is too stiff to ring at its rate, so the target is what its K and C stand for");
  return modes;
}

BranchModes take_plant(const TuneOptions& options, TuneTarget& target) {
  PlantOptions own = options.plant;
  own.settings = {.rate_hz = own.settings.rate_hz,
                  .snap = own.settings.snap,
                  .firmness = own.settings.firmness,
                  .seed = own.settings.seed};
  const Plant& plant = target.plant.emplace(make_plant(own));
  target.scene = only_part(scene_of(own), plant.name);
  target.scene.kicks.clear();
  target.origin = {{"kind", "plant"}};
  return modes_of(plant, target.warnings);
}

BranchModes take_signal(const Signal& signal, TuneTarget& target, const Progress& progress) {
  const Json report = ringdown_report(signal, {}, progress);
  if (report["status"] != "ok") {
    throw Error(signal.name, "no decay can be measured in it: " + report["status"].get<std::string>(),
                "To see why, give it to softsim ringdown --signal");
  }
  const auto mode_in = [](const Json& reading) {
    return Mode{reading["measured"]["natural_hz"].get<double>(), 0,
                std::max(0.0, reading["measured"]["zeta"].get<double>())};
  };
  target.origin = {{"kind", "signal"}, {"signal", report["signal"]}, {"measured", report["measured"]}};
  for (const Json& warning : report["warnings"]) target.warnings.push_back(warning.get<std::string>());
  const Json& sides = report["branches"];
  return {mode_in(report), mode_in(sides.empty() ? report : sides[0]), mode_in(sides.empty() ? report : sides[1]),
          mode_in(report)};
}

BranchModes take_marker(const TuneOptions& options, TuneTarget& target, const Progress& progress) {
  const std::string& follow = options.plant.settings.follow;
  if (!options.input.has_trace() || options.marker.empty() || follow.empty()) {
    throw Error("--marker", "a marker needs its recording and its anchor",
                "Give --trace FILE, --marker NAME and --follow NAME");
  }
  const std::shared_ptr<const Trace> trace = with_trace_loaded(options.input).loaded;
  const std::string place = options.input.trace.empty() ? "trace" : options.input.trace.string();
  const auto tracker = [&](const std::string& name) -> const Tracker& {
    if (const Tracker* found = trace->find(name)) return *found;
    throw Error(place, "there is no tracker " + in_quotes(name), suggest(name, tracker_names(*trace)));
  };
  const Tracker& anchor = tracker(follow);
  const Tracker& marker = tracker(options.marker);
  const MarkerFit fit = fit_marker(*trace, anchor, marker, place, progress);
  const Json source = describe(*trace, std::vector{anchor.name, marker.name});
  target.origin = {
      {"kind", "marker"}, {"source", source}, {"marker", marker.name}, {"follow", anchor.name}, {"fit", to_json(fit)}};
  for (const Json& warning : source["warnings"]) target.warnings.push_back(warning.get<std::string>());
  if (fit.frequency_spread > 0.05 || fit.zeta_spread > 0.3) {
    target.warnings.push_back(fmt::format(
        "the two halves of the recording differ by {:.0f}% in frequency and {:.0f}% in ζ, so the target is as rough",
        100 * fit.frequency_spread, 100 * fit.zeta_spread));
  }
  PointSpec& point = target.scene.points[0];
  point.name = marker.name;
  for (std::size_t axis = 0; axis < 3; ++axis) point.offset_m[axis] = std::round(1e4 * fit.offset_m[axis]) / 1e4 + 0.0;
  return {fit.mode, fit.mode, fit.mode, fit.mode};
}

/// `least_reach` keeps some room about a value near 0.
Goal goal_about(double value, double tolerance, double least_reach) {
  const double reach = std::max(value * tolerance, least_reach);
  return {value, {std::max(0.0, value - reach), value + reach}};
}

/// From one value, or the two ends of a range.
Goal goal_from(const std::vector<double>& given, const Range& allowed, double tolerance, double least_reach,
               const char* flag) {
  for (const double each : given) require_in(allowed, each, flag);
  if (given.size() == 1) return goal_about(given[0], tolerance, least_reach);
  if (given.size() != 2 || given[0] >= given[1])
    throw Error(flag, "this is not a value or a range", "Give one number, or LOW:HIGH");
  return {(given[0] + given[1]) / 2, {given[0], given[1]}};
}

std::vector<double> band_of(const std::string& band, std::string_view metric) {
  if (band != "soft_tissue") {
    throw Error("--band", "there is no band " + in_quotes(band),
                "Give soft_tissue, or ranges such as --frequency 4:5.2");
  }
  const Limit& limit = *std::ranges::find(bands(band), metric, [](const Limit& each) { return each.metric->name; });
  return {limit.least.value_or(0), limit.most.value_or(0)};
}

}  // namespace

double zeta_of_drag(const matched::Params& params, std::size_t branch) {
  return params.air_drag_per_s[branch] / (4 * std::numbers::pi * params.frequency_hz[branch]);
}

TuneTarget tune_target(const TuneOptions& options, const Progress& progress) {
  const bool has_marker = !options.marker.empty() || !options.input.is_empty();
  if (std::ranges::count(std::array{names_plant(options.plant), options.signal.has_value(), has_marker}, true) > 1) {
    throw Error("", "the target is given in more than one way",
                "Give one of a plant, --signal FILE, or --trace FILE with --marker");
  }
  const double frequency_tolerance = require_in({1e-6, 1}, options.tolerance.value_or(0.03), "--tolerance");
  const double zeta_tolerance = require_in({1e-6, 100}, options.zeta_tolerance.value_or(0.1), "--zeta-tolerance");
  constexpr double least_zeta_reach = 0.001;

  TuneTarget target{.origin = {{"kind", "values"}}};
  target.scene.points.push_back({.name = "tuned", .k = {1, 1, 1, 1}});
  if (options.plant.settings.rate_hz)
    target.scene.rate_hz = require_in(rate_range, *options.plant.settings.rate_hz, "--rate");
  std::optional<BranchModes> modes;
  if (names_plant(options.plant)) modes = take_plant(options, target);
  if (options.signal) modes = take_signal(*options.signal, target, progress);
  if (has_marker) modes = take_marker(options, target, progress);

  const auto given = [&](const std::vector<double>& values, std::string_view metric) {
    const std::vector<double> of_band = options.band.empty() ? values : band_of(options.band, metric);
    return values.empty() ? of_band : values;
  };
  const std::vector<double> frequency_hz = given(options.frequency_hz, "natural_hz");
  const std::vector<double> zeta = given(options.zeta, "zeta");
  if (!modes && (frequency_hz.empty() || zeta.empty())) {
    throw Error("", "there is no whole target",
                "Give --frequency and --zeta; --band NAME; --signal FILE; --trace FILE with --marker; or a plant, as "
                "in --preset skirt");
  }
  if ((options.tolerance && frequency_hz.size() == 2) || (options.zeta_tolerance && zeta.size() == 2)) {
    throw Error("", "a tolerance is about one value, and this target is a range", "Leave the tolerance out");
  }
  for (std::size_t branch = 0; branch < target.aims.size(); ++branch) {
    const Mode mode = modes ? (*modes)[branch] : Mode{};
    target.aims[branch] = {goal_from(frequency_hz.empty() ? std::vector{mode.natural_hz} : frequency_hz,
                                     frequency_range, frequency_tolerance, 0, "--frequency"),
                           goal_from(zeta.empty() ? std::vector{mode.zeta} : zeta, zeta_range, zeta_tolerance,
                                     least_zeta_reach, "--zeta")};
  }
  return target;
}

}  // namespace softsim
