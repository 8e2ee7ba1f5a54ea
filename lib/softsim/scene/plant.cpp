#include "softsim/scene/plant.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <tuple>

#include "softsim/core/choice.hpp"

namespace softsim {
namespace {

q8::Branches to_branches(const std::vector<std::int64_t>& values, std::string_view flag) {
  if (values.size() == 1) return {values[0], values[0], values[0], values[0]};
  if (values.size() == 4) return {values[0], values[1], values[2], values[3]};
  throw Error(flag, values.empty() ? "it is missing" : "there are " + counted(values.size(), "value"),
              "Give --k and --c, each with one value or four: x, y above the anchor, y below it, z");
}

Scene scene_of_one_point(const PlantOptions& options) {
  PointSpec point;
  point.name = "plant";
  if (options.frequency_hz && options.zeta) {
    point.request = {require_in(frequency_range, *options.frequency_hz, "--frequency"),
                     require_in(zeta_range, *options.zeta, "--zeta")};
  } else if (options.frequency_hz || options.zeta) {
    throw Error(options.zeta ? "--frequency" : "--zeta", "it is missing", "Give both --frequency and --zeta");
  } else {
    point.k = to_branches(options.k, "--k");
    point.c = to_branches(options.c, "--c");
  }
  Scene scene;
  if (options.settings.rate_hz) scene.rate_hz = require_in(rate_range, *options.settings.rate_hz, "--rate");
  scene.points.push_back(point);
  return scene;
}

Scene scene_for(const PlantOptions& options) {
  const std::array ways{!options.preset.empty(), !options.k.empty() || !options.c.empty(),
                        options.frequency_hz || options.zeta, options.scene.has_value()};
  if (const auto given = std::ranges::count(ways, true); given != 1) {
    throw Error("", given == 0 ? "no plant is given" : "the plant is given in more than one way",
                "Give one of: --preset NAME; --k N --c N; --frequency HZ --zeta Z; SCENE --part NAME");
  }
  if (!options.part.empty() && !options.scene)
    throw Error("--part", "it names a part of a scene", "Give the scene too");
  if (options.scene) return *options.scene;
  return options.preset.empty() ? scene_of_one_point(options) : load_scene("body");
}

std::vector<double> asked_of(const Point& point) {
  const q8::Request request = point.requested.value_or(q8::Request{});
  if (!point.is_matched()) return {request.frequency_hz, request.zeta};
  const auto& [frequency_hz, zeta, drag, clamp_m, gravity, turns, rest_m] = point.matched;
  std::vector<double> values{clamp_m, gravity.x, gravity.y, gravity.z, turns ? 1.0 : 0.0, rest_m};
  for (const matched::Branches& each : {frequency_hz, zeta, drag})
    values.insert(values.end(), each.begin(), each.end());
  return values;
}

}  // namespace

Scene scene_of(const PlantOptions& options) {
  Scene scene = scene_for(options);
  apply(options.settings, scene);
  return scene;
}

Plant make_plant(const PlantOptions& options) {
  const Scene scene = scene_of(options);
  require_points(scene, "this probe");
  Model model = compile(scene);

  const Point* point = model.points.data();
  if (!options.preset.empty()) {
    point = &choose(model.points, options.preset, "preset", "--preset");
  } else if (!options.part.empty()) {
    point = &choose(model.points, options.part, "point", scene.place);
  } else if (model.points.size() > 1) {
    throw Error(scene.place, "the scene has " + counted(model.points.size(), "point"),
                fmt::format("Name one, as in --part {}", point->name));
  }
  const auto index = static_cast<std::size_t>(point - model.points.data());
  if (options.clamp_units) set_clamp(model, index, *options.clamp_units);
  Plant plant = plant_of(model, index);
  plant.warnings.insert(plant.warnings.begin(), model.warnings.begin(), model.warnings.end());
  if (point->is_adaptive() && !plant.matched) {
    plant.warnings.push_back(fmt::format("{}: this is its spring at {} sub-steps, the least. --substeps gives another",
                                         plant.name, plant.substeps));
  }
  return plant;
}

SignalOptions in_place_of(const PlantOptions& plant, SignalOptions reading) {
  reading.rate_hz = plant.settings.rate_hz;
  if (!plant.preset.empty() || !plant.k.empty() || !plant.c.empty() || plant.frequency_hz || plant.zeta ||
      plant.scene || !plant.part.empty() || plant.clamp_units ||
      plant.settings != SceneOptions{.rate_hz = reading.rate_hz}) {
    throw Error("--signal", "a signal takes the place of a plant", "Leave out the options that name or change one");
  }
  return reading;
}

void require_no_signal_options(const SignalOptions& reading) {
  if (reading == SignalOptions{}) return;
  throw Error("", "--column, --time-column, --time-unit, --from and --to describe a signal",
              "Give one with --signal FILE");
}

Plant plant_of(const Model& model, std::size_t point) {
  const Point& part = model.points[point];
  const std::int64_t count = model.adaptive.least_for(part.method.substeps);
  if (part.is_matched()) {
    return {part.name, {.snap = part.params.snap}, {}, model.rate_hz, model.unit_m, {}, count, part.matched};
  }
  return {part.name,      q8::capped(q8::carried(part.params, count)),
          part.requested, model.rate_hz * static_cast<double>(count),
          model.unit_m,   point_warnings(part, model.adaptive),
          count};
}

DistinctPlants distinct_plants(const Model& model) {
  DistinctPlants distinct;
  std::map<std::tuple<q8::Spring, std::int64_t, std::vector<double>>, std::size_t> index_of;
  for (std::size_t point = 0; point < model.points.size(); ++point) {
    const Point& part = model.points[point];
    const std::tuple key(part.is_matched() ? q8::Spring{} : model.springs[part.slot], part.method.substeps,
                         asked_of(part));
    const auto [entry, is_new] = index_of.emplace(key, index_of.size());
    if (is_new) distinct.plants.push_back(plant_of(model, point));
    distinct.plant_of_point.push_back(entry->second);
  }
  return distinct;
}

Json to_json(const Plant& plant) {
  if (plant.matched) {
    Json json = to_json(PointSpec{.name = plant.name, .method = {Solver::matched}, .matched = *plant.matched});
    json.erase("follow");
    json.erase("offset_m");
    json.update({{"snap", plant.spring.snap},
                 {"substeps", plant.substeps},
                 {"rate_hz", plant.rate_hz},
                 {"unit_m", plant.unit_m}});
    return json;
  }
  return {{"name", plant.name},
          {"solver", "q8"},
          {"k", plant.spring.k},
          {"c", plant.spring.c},
          {"clamp_units", plant.spring.limit / q8::per_unit},
          {"snap", plant.spring.snap},
          {"rounding", rounding_name(plant.spring.rounding)},
          {"substeps", plant.substeps},
          {"rate_hz", plant.rate_hz},
          {"unit_m", plant.unit_m}};
}

}  // namespace softsim
