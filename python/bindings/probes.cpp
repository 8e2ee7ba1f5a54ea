#include <nlohmann/json.hpp>

#include "bindings.hpp"
#include "softsim/probe/conservation.hpp"
#include "softsim/probe/atlas.hpp"
#include "softsim/probe/signal_rest.hpp"
#include "softsim/probe/signal_ringdown.hpp"
#include "softsim/store/stored_run.hpp"

namespace softsim::python {
namespace {

std::string ringdown(const py::dict& arguments) {
  const PlantOptions plant = plant_options(arguments);
  const std::optional<Signal> signal = signal_from(arguments);
  const RingdownOptions options{text_from(arguments, "axis"), text_from(arguments, "protocol"), text_from(arguments, "side"),
                                integer_from(arguments, "amplitude_q8"), integer_from(arguments, "kick_q8"),
                                integers_from(arguments, "amplitudes"), integer_from(arguments, "modes")};
  const py::gil_scoped_release released;
  return (signal ? ringdown_report(*signal, options, interruptible()) : ringdown_report(make_plant(plant), options)).dump();
}

DeadzoneChoices deadzone_choices(const py::dict& arguments) {
  return {integer_from(arguments, "max_states"), integer_from(arguments, "kicks"), integer_from(arguments, "search"),
          integer_from(arguments, "search_seed")};
}

std::string deadzone(const py::dict& arguments) {
  const PlantOptions plant = plant_options(arguments);
  const std::optional<Signal> signal = signal_from(arguments);
  const DeadzoneChoices choices = deadzone_choices(arguments);
  const SignalRestOptions rest{real_from(arguments, "rest"), real_from(arguments, "tolerance")};
  const std::size_t threads = engine_from(arguments).threads;
  require_one_kind(signal.has_value(), choices, rest);
  const py::gil_scoped_release released;
  if (signal) return deadzone_report(*signal, rest, interruptible()).dump();
  return deadzone_report(make_plant(plant), choices.resolved(threads), interruptible()).dump();
}

std::string atlas(const py::dict& arguments) {
  const PlantOptions plant = plant_options(arguments);
  const DeadzoneChoices choices = deadzone_choices(arguments);
  const std::size_t threads = engine_from(arguments).threads;
  const py::gil_scoped_release released;
  return atlas_report(plant, choices, threads, interruptible()).dump();
}

std::string conservation(const py::dict& arguments) {
  const SceneOptions settings = scene_options(arguments);
  const InputOptions input = input_options(arguments);
  const q8::Engine engine = engine_from(arguments);
  const std::string target = text_from(arguments, "scene");
  std::optional<Scene> scene = target.empty() ? scene_from(arguments) : std::nullopt;
  const py::gil_scoped_release released;
  if (!scene) return conservation_of(target, settings, input, engine, interruptible()).dump();
  apply(settings, *scene);
  return conservation_report(std::move(*scene), input, engine, interruptible()).dump();
}

}  // namespace

void bind_probes(py::module_& module) {
  module.def("ringdown", ringdown);
  module.def("deadzone", deadzone);
  module.def("atlas", atlas);
  module.def("conservation", conservation);
}

}  // namespace softsim::python
