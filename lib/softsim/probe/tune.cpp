#include "softsim/probe/tune.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "softsim/core/output_file.hpp"
#include "softsim/probe/chain_ringdown.hpp"
#include "softsim/probe/matched_ringdown.hpp"
#include "softsim/probe/model_tune.hpp"
#include "softsim/probe/safe_search.hpp"
#include "softsim/probe/tissue_ringdown.hpp"
#include "softsim/probe/tissue_tune.hpp"
#include "softsim/probe/tune_target.hpp"
#include "softsim/probe/vr_tune.hpp"

namespace softsim {
namespace {

/// Gives the target's scene the rate, the solver, the sub-steps and the clamp of the result.
void settle_method(const TuneOptions& options, bool is_of_plant, Scene& scene) {
  SceneOptions settings = options.plant.settings;
  if ((settings.firmness || settings.seed) && !is_of_plant) {
    throw Error("", "there is no body for --firmness or --seed to set", "Leave the option out");
  }
  settings.firmness = settings.seed = std::nullopt;
  settings.rate_hz =
      options.to_rate_hz ? std::optional(require_in(rate_range, *options.to_rate_hz, "--to-rate")) : std::nullopt;
  apply(settings, scene);
  PointSpec& point = scene.points[0];
  if (!is_of_plant) point.matched.clamp_m = matched::unbounded;
  if (const std::optional<std::int64_t>& units = options.plant.clamp_units) {
    require_in({0, q8::most_clamp_units}, static_cast<double>(*units), "--clamp");
    point.clamp_units = *units;
    point.matched.clamp_m = static_cast<double>(*units) * scene.unit_m;
  }
  if (point.method.solver == Solver::q8 && point.method.substeps == adaptive_substeps) {
    throw Error("--substeps", "each count gives another q8 spring, and a proof is of one", "Give a fixed count");
  }
  if (point.method.solver == Solver::q8 && scene.speed_cap_m_s)
    scene.warnings.emplace_back("the proof of rest leaves out the speed cap");
}

/// Sets the spring of the scene's point. Returns false if there is none to give it.
bool find_spring(TuneTarget& target, const DeadzoneOptions& proof, const Progress& progress) {
  PointSpec& point = target.scene.points[0];
  if (point.method.solver == Solver::matched) {
    const auto six_figures = [](double value) { return parse_number(fmt::format("{:.6g}", value)).value_or(value); };
    for (std::size_t branch = 0; branch < target.aims.size(); ++branch) {
      point.matched.frequency_hz[branch] = six_figures(target.aims[branch].frequency_hz.value);
      point.matched.zeta[branch] =
          six_figures(std::max(0.0, target.aims[branch].zeta.value - zeta_of_drag(point.matched, branch)));
    }
    return true;
  }
  const Plant like = plant_of(compile(target.scene), 0);
  const std::optional<q8::Spring> spring = nearest_safe_spring(target.aims, like.spring, like.rate_hz, proof, progress);
  if (!spring) return false;
  point.request.reset();
  for (std::size_t branch = 0; branch < point.k.size(); ++branch) {
    point.k[branch] = spring->k[branch] * like.substeps * like.substeps;
    point.c[branch] = spring->c[branch] * like.substeps;
  }
  return true;
}

/// As a person would write it: one value for branches that are alike, and no key that has its default.
Json as_written(const PointSpec& point) {
  const auto shortened = [](Json json) {
    for (const char* key : {"k", "c", "frequency_hz", "zeta", "air_drag_per_s"}) {
      if (json.contains(key) && std::ranges::count(json[key], json[key][0]) == 4) json[key] = Json(json[key][0]);
    }
    return json;
  };
  Json json = shortened(to_json(point));
  const Json usual = shortened(to_json(PointSpec{.method = {point.method.solver}}));
  for (const char* key : {"follow", "offset_m", "air_drag_per_s", "gravity_m_s2", "axes", "rest_m", "clamp_m"}) {
    if (json.contains(key) && json[key] == usual[key]) json.erase(key);
  }
  return json;
}

Json as_written(const Scene& scene) {
  Json json = to_json(scene);
  const Json usual = to_json(Scene{});
  for (const char* key : {"description", "anchor", "snap", "bodies", "kicks"}) {
    if (key == std::string_view("description") || json.value(key, Json()) == usual.value(key, Json())) json.erase(key);
  }
  json["points"][0] = as_written(scene.points[0]);
  return json;
}

Json to_json(const Goal& goal) {
  return {{"value", goal.value}, {"least", goal.range.least}, {"most", goal.range.most}};
}

Json against(const Aim& aim, const std::optional<Pole>& pole) {
  if (!pole) return nullptr;
  const Mode mode = mode_of(*pole);
  return {{"natural_hz", mode.natural_hz},
          {"zeta", mode.zeta},
          {"frequency_error", mode.natural_hz / aim.frequency_hz.value - 1},
          {"zeta_error", aim.zeta.value > 0 ? Json(mode.zeta / aim.zeta.value - 1) : Json()},
          {"within", aim.holds(mode)}};
}

/// Each branch's aim, and with a plant what that delivers.
Json branch_reports(const std::array<Aim, 4>& aims, const std::optional<Plant>& plant) {
  Json branches = Json::array();
  for (const Aim& aim : aims) {
    const std::size_t branch = branches.size();
    Reading reading;
    if (plant) {
      const Readings readings = ringdown(*plant, {.axis = std::string(q8::branch_names[branch].substr(0, 1))}).readings;
      reading = readings.sides.empty() ? readings.whole : readings.sides[branch - 1];
    }
    branches.push_back(
        {{"branch", q8::branch_names[branch]},
         {"frequency_hz", to_json(aim.frequency_hz)},
         {"zeta", to_json(aim.zeta)},
         {"predicted", against(aim, reading.predicted)},
         {"measured", against(aim, reading.measured ? std::optional(reading.measured->pole) : std::nullopt)},
         {"status", plant ? Json(reading.status) : Json()}});
  }
  return branches;
}

Json judged(const Plant& plant, const DeadzoneOptions& proof, const Progress& progress) {
  const bool is_stable = plant.matched || q8::is_stable(plant.spring);
  return {{"plant", to_json(plant)},
          {"verdict", is_stable ? deadzone({&plant, 1}, proof, progress)[0].verdict() : "unstable"}};
}

}  // namespace

SignalOptions take_signal_options(SignalOptions reading, TuneOptions& options) {
  TraceOptions& shared = options.input.reading;
  reading.time_unit = std::exchange(shared.time_unit, {});
  reading.from_s = std::exchange(shared.from_s, {});
  reading.to_s = std::exchange(shared.to_s, {});
  reading.rate_hz = options.plant.settings.rate_hz;
  reading.rate_may_be_unused = true;
  return reading;
}

namespace {

Json point_tune_report(const TuneOptions& options, const Progress& progress) {
  const DeadzoneOptions proof =
      DeadzoneChoices{.max_states = options.max_states, .kicks = 0, .no_timing = true}.resolved(1);
  std::optional<AtomicFile> output;
  if (!options.output.empty()) {
    require_distinct(options.output, options.files);
    output.emplace(options.output);
  }
  TuneTarget target = tune_target(options, progress);
  settle_method(options, target.plant.has_value(), target.scene);
  std::optional<Plant> plant;
  if (find_spring(target, proof, progress)) plant = plant_of(compile(target.scene), 0);

  const Json branches = branch_reports(target.aims, plant);
  const auto misses = [&](const char* source) {
    return std::ranges::any_of(
        branches, [&](const Json& each) { return !each[source].is_null() && each[source]["within"] == false; });
  };
  const Json result = plant ? judged(*plant, proof, progress) : Json();
  const bool keeps_frequency = plant && std::ranges::all_of(branches, [](const Json& each) {
                                 const Json& goal = each["frequency_hz"];
                                 return !each["predicted"].is_null() &&
                                        each["predicted"]["natural_hz"] >= goal["least"] &&
                                        each["predicted"]["natural_hz"] <= goal["most"];
                               });
  // To ask for a safe plant in the place of another is to ask for no damping in particular.
  const bool is_zeta_free = target.plant && plant && !plant->matched && options.zeta.empty() && options.band.empty() &&
                            !options.zeta_tolerance;
  const bool passes = keeps_frequency && (is_zeta_free || !misses("predicted"));
  std::vector<std::string>& warnings = target.warnings;
  if (passes && misses("predicted")) {
    warnings.emplace_back(
        "no spring that rests was found with this frequency and this damping, so the damping gave way");
  }
  warnings.insert(warnings.end(), target.scene.warnings.begin(), target.scene.warnings.end());
  if (passes && !misses("predicted") && misses("measured")) {
    warnings.emplace_back(
        "a swing within this clamp is measured outside the target, since rounding changes a small one. A wider clamp "
        "brings it nearer");
  }
  if (passes && std::ranges::any_of(branches, [](const Json& each) {
        return each["measured"].is_null() && each["status"] != "overdamped";
      })) {
    warnings.emplace_back("the result could not be measured, so it is within the target by prediction alone");
  }
  const Json scene = plant ? as_written(target.scene) : Json();
  if (output && passes) {
    output->append(scene.dump(2) + "\n");
    output->publish();
  }
  return {{"passed", passes},
          {"origin", target.origin},
          {"rate_hz", target.scene.rate_hz},
          {"before", target.plant ? judged(*target.plant, proof, progress) : Json()},
          {"after", result},
          {"branches", branches},
          {"point", plant ? scene["points"][0] : Json()},
          {"scene", scene},
          {"warnings", warnings}};
}

}  // namespace

Json tune_report(const TuneOptions& options, const Progress& progress) {
  const std::optional<Scene>& given = options.plant.scene;
  const bool is_of_lag = options.max_lag_m || options.percentile;
  if (is_of_tissue(options.plant) && !(is_of_lag && given && !given->vr.empty()))
    return tissue_tune_report(options, progress);
  if (!options.test.empty()) throw Error("--test", "it is for a tissue's spring", "Leave it out, or name a tissue");
  if (is_of_lag || (given && !given->has_points() && given->rig.empty() && !given->vr.empty()))
    return vr_tune_report(options, progress);
  if (options.plant.scene && is_of_chains(*options.plant.scene, options.plant.part))
    return model_tune_report(options, progress);
  if (options.to_scale) throw Error("--to-scale", "it is for a model's chains", "Leave it out, or give a .vrm file");
  return point_tune_report(options, progress);
}

}  // namespace softsim
