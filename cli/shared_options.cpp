#include "shared_options.hpp"

#include <fmt/format.h>

#include "softsim/core/parallel.hpp"

namespace softsim::cli {

Options joined(std::initializer_list<Options> groups) {
  Options all;
  for (const Options& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

Option json_option(bool& json) { return {"--json", "", "Print one JSON object and nothing else", &json}; }

Options reading_options(TraceOptions& reading) {
  return {{"--units", "m|cm|mm|in", "The recording's unit of length, if it does not say", &reading.units},
          {"--axes", "NAME", "Its axes, if it does not say: openxr (default), unity, unreal or z-up", &reading.axes},
          {"--time-unit", "s|ms|us|ns", "The unit of its time column, if the name does not say", &reading.time_unit}};
}

Options SceneFlags::spring_options() {
  return {{"--solver", "NAME", "The solver for points: q8", &settings.solver},
          {"--rate,--rate-hz", "HZ", "Ticks a second (default: the scene's, or 60)", &settings.rate_hz},
          {"--no-snap", "", "Leave out the solver's snap to rest", &no_snap},
          {"--firmness", "0..3", "Set the chest of each body from a firmness", &settings.firmness},
          {"--seed", "N", "Set the chest of each body from a seed", &settings.seed}};
}

Options SceneFlags::options() {
  return joined(
      {{{"--follow", "TRACKER", "The tracker that every part follows (default: hips, else head)", &settings.follow},
        {"--anchor", "q8|units", "Round anchors to 1/256 of a unit (default), or to whole units", &settings.anchor}},
       spring_options()});
}

SceneOptions SceneFlags::resolved() const {
  SceneOptions result = settings;
  if (no_snap) result.snap = false;
  return result;
}

Scene SceneFlags::load(const std::string& scene) const {
  Scene loaded = load_scene(scene);
  apply(resolved(), loaded);
  return loaded;
}

Options InputFlags::options() {
  return joined({{{"--trace", "FILE", "The recording that drives the scene: BSOR, BVH or CSV", &trace},
                  {"--ticks", "N", "Stop after N ticks. With no recording, the anchors stay still", &ticks}},
                 reading_options(reading)});
}

Option EngineFlags::threads_option() { return {"--threads", "N", "Threads to use (default: one a core)", &threads}; }

Options EngineFlags::options() {
  return {threads_option(),
          {"--kernel", "NAME",
           fmt::format("auto, {} (default: {}). All give the same bits", fmt::join(q8::kernel_names(), ", "), kernel),
           &kernel}};
}

q8::Engine EngineFlags::resolved() const { return {q8::find_kernel(kernel), thread_count(threads.value_or(0))}; }

Options PlantFlags::options() {
  return joined(
      {{{"SCENE", "", "A scene that holds the plant", &scene},
        {"--part", "NAME", "Which point of the scene", &plant.part},
        {"--preset", "NAME", "A region of the body: hair, chest, skirt, belly, glute or thigh", &plant.preset},
        {"--k", "N", "Stiffness per 1024: one value, or X,Y_UP,Y_DOWN,Z", &plant.k},
        {"--c", "N", "Damping per 1024: one value, or X,Y_UP,Y_DOWN,Z", &plant.c},
        {"--frequency,--frequency-hz", "HZ", "Derive the stiffness from a natural frequency", &plant.frequency_hz},
        {"--zeta", "Z", "Derive the damping from a damping ratio", &plant.zeta},
        {"--clamp,--clamp-units", "UNITS", "Greatest distance from the anchor (default: the plant's, or 6)",
         &plant.clamp_units}},
       settings.spring_options()});
}

Plant PlantFlags::resolved() const {
  PlantOptions options = plant;
  if (!scene.empty()) options.scene = load_scene(scene);
  options.settings = settings.resolved();
  return make_plant(options);
}

}  // namespace softsim::cli
