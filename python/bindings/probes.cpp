#include <nlohmann/json.hpp>

#include "bindings.hpp"
#include "softsim/probe/conservation.hpp"
#include "softsim/probe/deadzone.hpp"
#include "softsim/probe/ringdown.hpp"
#include "softsim/store/stored_run.hpp"

namespace softsim::python {
namespace {

std::string ringdown(const py::dict& arguments) {
  const PlantOptions plant = plant_options(arguments);
  const RingdownOptions options{text_from(arguments, "axis"), integer_from(arguments, "amplitude_q8")};
  const py::gil_scoped_release released;
  return ringdown_report(make_plant(plant), options).dump();
}

std::string deadzone(const py::dict& arguments) {
  const PlantOptions plant = plant_options(arguments);
  DeadzoneOptions options;
  options.max_states = integer_from(arguments, "max_states").value_or(options.max_states);
  options.threads = engine_from(arguments).threads;
  const py::gil_scoped_release released;
  return deadzone_report(make_plant(plant), options, interruptible()).dump();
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
  module.def("conservation", conservation);
}

}  // namespace softsim::python
