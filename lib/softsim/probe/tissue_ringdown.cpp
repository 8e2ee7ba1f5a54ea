#include "softsim/probe/tissue_ringdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "softsim/core/choice.hpp"
#include "softsim/probe/decay_fit.hpp"
#include "softsim/probe/tissue_modes.hpp"
#include "softsim/scene/bulk_scene.hpp"

namespace softsim {
namespace {

namespace tissue = bulk::tissue;

/// Of the tissue's depth. The last is its linear limit.
constexpr std::array kick_shares{0.3, 0.1, 0.03, 0.01, 0.001, 0.0001};

struct TissueTrial {
  std::vector<double> time_s;
  std::vector<double> offset_m;
  Reading reading;
};

/// Sets a tissue going in the shape in which it sags, and follows its centre of mass.
class TissueBench {
 public:
  TissueBench(tissue::Params params, std::size_t axis, double rate_hz) : axis_(axis) {
    params.gravity_m_s2 = {};
    model_ = tissue::compile(params, 0);
    model_.shapes = tissue::shapes_of(model_);
    substeps_ = substeps_for(model_, bulk::Level::fine, 1 / rate_hz);
    span_s_ = 1 / rate_hz / static_cast<double>(substeps_);
  }

  [[nodiscard]] const tissue::Model& model() const { return model_; }
  [[nodiscard]] std::int64_t substeps() const { return substeps_; }
  [[nodiscard]] double depth_m() const { return model_.params.size_m[model_.params.facing % 3]; }

  /// With the tracker still, a tick is only a count of sub-steps. So it is sampled as often as its swing needs.
  [[nodiscard]] TissueTrial kick(double amplitude_m, std::int64_t refinement) const {
    tissue::Model model = model_;
    const double span_s = span_s_ / static_cast<double>(refinement);
    model.params.substeps_per_s = 1 / span_s;
    const double period_s = 1 / model.shapes.frequency_hz[axis_];
    const double step_s = span_s * std::max(1.0, std::floor(period_s / 32 / span_s));
    const double duration_s = period_s * std::clamp(1.2 / model.shapes.zeta[axis_], 1.5, 10.0);
    if (duration_s / span_s * static_cast<double>(model.cells.size()) > 2e8) {
      throw Error(model.params.name, "it swings too slowly to be rung down at so many sub-steps",
                  "Lower substeps_per_s");
    }
    tissue::State state{.level = bulk::Level::spring, .last_step_s = step_s};
    tissue::seat(model, state, {});
    state.velocity_m_s[axis_] = amplitude_m * 2 * std::numbers::pi / period_s;
    tissue::change(model, state, bulk::Level::fine);
    TissueTrial trial;
    for (std::size_t sample = 0; static_cast<double>(sample) * step_s <= duration_s; ++sample) {
      trial.time_s.push_back(static_cast<double>(sample) * step_s);
      trial.offset_m.push_back(tissue::center_of(model, state.vertices)[axis_] - model.center_m[axis_]);
      if (!tissue::step(model, state, {}, step_s)) return {.reading = {"unstable"}};
    }
    const Samples samples{trial.time_s, trial.offset_m};
    trial.reading = trial.time_s.size() < 2 * least_fit_samples ? Reading{"too few sub-steps"}
                                                                : plant_reading(fit_decay({&samples, 1}, {}));
    if (trial.reading.status == "poor fit" && model.shapes.zeta[axis_] > 0.95) trial.reading.status = "overdamped";
    return trial;
  }

 private:
  tissue::Model model_;
  std::size_t axis_;
  std::int64_t substeps_ = 1;
  double span_s_ = 0;
};

Json trial_row(const Reading& reading, const std::optional<Pole>& predicted) {
  Json row{{"status", reading.status},
           {"natural_hz", nullptr},
           {"damped_hz", nullptr},
           {"zeta", nullptr},
           {"frequency_error", nullptr}};
  if (!reading.measured) return row;
  row.update(to_json(std::optional(reading.measured->pole)));
  if (predicted)
    row["frequency_error"] = mode_of(reading.measured->pole).natural_hz / mode_of(*predicted).natural_hz - 1;
  return row;
}

Json band_verdicts(const Json& measured) {
  Json verdicts = Json::object();
  for (const Limit& limit : bands("soft_tissue")) {
    const std::string name(limit.metric->name);
    if (!measured.contains(name)) continue;
    verdicts[name] = {
        {"least", or_null(limit.least)},
        {"most", or_null(limit.most)},
        {"within", measured[name] >= limit.least.value_or(0) && measured[name] <= limit.most.value_or(0)}};
  }
  return verdicts;
}

}  // namespace

bool is_of_tissue(const PlantOptions& plant) {
  if (!plant.scene) return plant.preset == "tissue";
  const Scene& scene = *plant.scene;
  return (!scene.tissues.empty() && !scene.has_points() && scene.rig.empty()) ||
         std::ranges::count(scene.tissues, plant.part, &tissue::Params::name) > 0;
}

Scene tissue_scene_of(const PlantOptions& plant) {
  PlantOptions given = plant;
  if (!given.scene) given.scene = load_scene(std::exchange(given.preset, {}));
  if (!given.is_only_a_scene()) {
    throw Error(given.scene->place, "a tissue is given by its material, and has no spring or clamp to set",
                "Leave out the options that name or change one");
  }
  const Scene& whole = *given.scene;
  if (plant.part.empty() && whole.tissues.size() > 1) {
    throw Error(whole.place, fmt::format("the scene has {} tissues", whole.tissues.size()),
                "Name one, as in --part " + whole.tissues[0].name);
  }
  Scene scene{.place = whole.place, .file = whole.file, .rate_hz = whole.rate_hz};
  scene.tissues = {plant.part.empty() ? whole.tissues.at(0) : choose(whole.tissues, plant.part, "tissue", whole.place)};
  apply(plant.settings, scene);
  return scene;
}

Reading ring_tissue(const tissue::Params& tissue, std::size_t axis, double rate_hz) {
  const TissueBench bench(tissue, axis, rate_hz);
  return bench.kick(bench.depth_m() * kick_shares.back(), 1).reading;
}

Json tissue_ringdown_report(const PlantOptions& plant, const RingdownOptions& options, const Progress& progress) {
  const Scene scene = tissue_scene_of(plant);
  if (options != RingdownOptions{.axis = options.axis} &&
      options != RingdownOptions{.axis = options.axis, .amplitudes_q8 = {{}}}) {
    throw Error(scene.place, "a tissue is rung down in one way, by kicks that fall to its linear limit",
                "Leave out the options that choose a protocol or an amplitude");
  }
  const std::size_t axis = axis_called(options.axis);
  const TissueBench bench(scene.tissues[0], axis, scene.rate_hz);
  progress("finding modes", 0);
  const std::vector<TissueMode> modes = modes_of(bench.model());
  const auto own = std::ranges::max_element(modes, {}, [&](const TissueMode& mode) { return mode.shares[axis]; });
  const std::optional<Pole> predicted = own->shares[axis] > 0.2 ? std::optional(own->pole) : std::nullopt;
  Json listed = Json::array();
  for (const TissueMode& mode : modes)
    listed.emplace_back(to_json(std::optional(mode.pole)))["mass_share"] = to_json(mode.shares);

  Json amplitudes = Json::array();
  TissueTrial linear;
  for (const double share : kick_shares) {
    progress("ringing down", static_cast<double>(amplitudes.size()) / (kick_shares.size() + 6));
    linear = bench.kick(bench.depth_m() * share, 1);
    amplitudes.emplace_back(Json{{"amplitude_m", greatest_magnitude(linear.offset_m)}})
        .update(trial_row(linear.reading, predicted));
  }
  Json refinements = Json::array();
  for (const std::int64_t times : {1, 2, 4}) {
    progress("ringing down", static_cast<double>(std::ssize(kick_shares) + times - 1) / (kick_shares.size() + 6));
    const Reading reading =
        times == 1 ? linear.reading : bench.kick(bench.depth_m() * kick_shares.back(), times).reading;
    refinements.emplace_back(Json{{"substeps", bench.substeps() * times}}).update(trial_row(reading, predicted));
  }
  const Json measured = to_json(linear.reading.measured);
  const Json& error = refinements[0]["frequency_error"];
  Json warnings = bulk_warnings({.tissues = {bench.model()}}, scene.rate_hz);
  if (!error.is_null() && std::abs(error.get<double>()) > 0.02) {
    warnings.push_back(
        "it rings over 2% off its computed mode. Raise substeps_per_s, unless several modes share its motion");
  }
  if (predicted && !measured.is_null() &&
      std::abs(measured["zeta"].get<double>() / mode_of(*predicted).zeta - 1) > 0.1) {
    warnings.push_back("its damping ratio is over 10% off that of its computed mode. Raise substeps_per_s");
  }
  return {{"tissue", to_json(scene)["tissues"][0]},
          {"rate_hz", scene.rate_hz},
          {"axis", axis_names.at(axis)},
          {"mass_kg", bench.model().mass_kg},
          {"status", linear.reading.status},
          {"predicted", to_json(predicted)},
          {"measured", measured},
          {"frequency_error", error},
          {"bands", band_verdicts(measured)},
          {"modes", std::move(listed)},
          {"amplitudes", std::move(amplitudes)},
          {"refinements", std::move(refinements)},
          {"curve", {{"time_s", linear.time_s}, {"offset_m", linear.offset_m}}},
          {"warnings", std::move(warnings)}};
}

}  // namespace softsim
