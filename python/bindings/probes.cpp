#include <nlohmann/json.hpp>

#include "bindings.hpp"
#include "softsim/probe/atlas.hpp"
#include "softsim/probe/chain_ringdown.hpp"
#include "softsim/probe/diff.hpp"
#include "softsim/probe/junit.hpp"
#include "softsim/probe/signal_rest.hpp"
#include "softsim/probe/signal_ringdown.hpp"
#include "softsim/probe/tissue_ringdown.hpp"
#include "softsim/store/export.hpp"
#include "softsim/store/run_trajectory.hpp"
#include "softsim/store/stored_conservation.hpp"

namespace softsim::python {
namespace {

std::string ringdown(const py::dict& arguments) {
  const PlantOptions plant = plant_options(arguments);
  const std::optional<Signal> signal = signal_from(arguments);
  const RingdownOptions options = ringdown_options(arguments);
  const py::gil_scoped_release released;
  if (is_of_tissue(plant)) return tissue_ringdown_report(plant, options, interruptible()).dump();
  if (plant.scene && is_of_chains(*plant.scene, plant.part))
    return chain_ringdown_report(plant, options, interruptible()).dump();
  if (!signal) return ringdown_report(make_plant(plant), options).dump();
  std::vector<double> fitted;
  Json report = ringdown_report(*signal, options, interruptible(), &fitted);
  report["samples"] = samples_to_json(*signal, fitted);
  return report.dump();
}

std::string deadzone(const py::dict& arguments) {
  const PlantOptions plant = plant_options(arguments);
  const std::optional<Signal> signal = signal_from(arguments);
  const DeadzoneChoices choices = deadzone_choices(arguments);
  const SignalRestOptions rest{real_from(arguments, "rest"), real_from(arguments, "tolerance")};
  const std::size_t threads = engine_from(arguments).threads;
  require_one_kind(signal.has_value(), choices, rest);
  const py::gil_scoped_release released;
  if (!signal) return deadzone_report(make_plant(plant), choices.resolved(threads), interruptible()).dump();
  Json report = deadzone_report(*signal, rest, interruptible());
  report["samples"] = samples_to_json(*signal);
  return report.dump();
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
  const ConservationOptions options = conservation_options(arguments);
  const std::string target = text_from(arguments, "scene");
  std::optional<Scene> scene = target.empty() ? scene_from(arguments) : std::nullopt;
  const py::gil_scoped_release released;
  if (!scene) return conservation_of(target, settings, input, options, interruptible()).dump();
  apply(settings, *scene);
  return conservation_report(std::move(*scene), input, options, interruptible()).dump();
}

std::string response(const py::dict& arguments) {
  const PlantOptions plant = plant_options(arguments);
  const InputOptions input = input_options(arguments);
  const ResponseOptions options = response_options(arguments);
  const py::gil_scoped_release released;
  return response_report(plant, input, options, interruptible()).dump();
}

std::string check(const py::dict& arguments) {
  withdraw_junit(text_from(arguments, "junit"));
  const Scene scene = required_scene(arguments);
  const InputOptions input = input_options(arguments);
  const CheckOptions options = check_options(arguments);
  const py::gil_scoped_release released;
  return check_report(scene, input, options, interruptible()).dump();
}

std::string rates(const py::dict& arguments) {
  const Scene scene = required_scene(arguments);
  const InputOptions input = input_options(arguments);
  const RatesOptions options = rates_options(arguments);
  const py::gil_scoped_release released;
  return rates_report(scene, input, options, interruptible()).dump();
}

std::string tune(const py::dict& arguments) {
  const TuneOptions options = tune_options(arguments);
  const py::gil_scoped_release released;
  return tune_report(options, interruptible()).dump();
}

std::string detail(const py::dict& arguments) {
  const Scene scene = required_scene(arguments);
  const InputOptions input = input_options(arguments);
  const DetailOptions options = detail_options(arguments);
  const py::gil_scoped_release released;
  return detail_report(scene, input, options, interruptible()).dump();
}

std::string diff(const py::dict& arguments) {
  const std::string first = text_from(arguments, "a");
  const std::string second = text_from(arguments, "b");
  const DiffOptions options{text_from(arguments, "tolerance"), text_from(arguments, "part"),
                            flag_from(arguments, "common"), integer_from(arguments, "tick_offset").value_or(0)};
  const py::gil_scoped_release released;
  const Progress progress = interruptible();
  Trajectory a = open_trajectory(first, progress);
  return diff_report(std::move(a), open_trajectory(second, progress), options, progress).dump();
}

std::string export_to(const py::dict& arguments) {
  const std::string run = text_from(arguments, "run");
  const std::string output = text_from(arguments, "output");
  const ExportOptions options{text_from(arguments, "format"), text_from(arguments, "part"),
                              integer_from(arguments, "sample_rate_hz")};
  const py::gil_scoped_release released;
  return export_run(run, output, options, interruptible()).dump();
}

}  // namespace

void bind_probes(py::module_& module) {
  module.def("ringdown", ringdown);
  module.def("deadzone", deadzone);
  module.def("atlas", atlas);
  module.def("conservation", conservation);
  module.def("response", response);
  module.def("check", check);
  module.def("rates", rates);
  module.def("tune", tune);
  module.def("detail", detail);
  module.def("diff", diff);
  module.def("export", export_to);
}

}  // namespace softsim::python
