#include <fmt/format.h>
#include <pybind11/stl.h>

#include <atomic>
#include <nlohmann/json.hpp>

#include "bindings.hpp"
#include "softsim/core/choice.hpp"
#include "softsim/probe/atlas.hpp"
#include "softsim/probe/sweep.hpp"
#include "softsim/probe/vr_findings.hpp"

namespace softsim::python {
namespace {

using Probe = decltype(SweepSetting::probe);

/// Lets one thread stop the cells that others are working on.
struct Stop {
  std::atomic<bool> is_set = false;
};

struct Stopped : std::exception {};

Probe ringdown_probe(const py::dict& arguments) {
  return [options = ringdown_options(arguments)](Scene scene, const Progress& /*progress*/) {
    return ringdown_report(make_plant({.scene = std::move(scene)}), options);
  };
}

Probe deadzone_probe(const py::dict& arguments) {
  DeadzoneOptions options = deadzone_choices(arguments).resolved(1);
  options.kicks = 0;
  options.most_listed = 1;
  return [options](Scene scene, const Progress& progress) {
    const Plant plant = make_plant({.scene = std::move(scene)});
    Json report = deadzone_report(plant, options, progress);
    report["complete"] =
        plant.matched ? report["verdict"] != "unproved"
                      : std::ranges::all_of(report["axes"], [](const Json& axis) { return axis["complete"] == true; });
    report["stable"] = q8::is_stable(plant.spring);
    return report;
  };
}

Probe atlas_probe(const py::dict& arguments) {
  return [options = deadzone_choices(arguments).resolved(1)](Scene scene, const Progress& progress) {
    return atlas_cell(make_plant({.scene = std::move(scene)}), options.max_states, progress);
  };
}

Probe conservation_probe(const py::dict& arguments) {
  return [input = input_options(arguments), options = conservation_options(arguments)](Scene scene,
                                                                                       const Progress& progress) {
    const Model model = compile(scene);
    Json report = conservation_report(std::move(scene), input, options, progress);
    Json points = Json::array();  // In the scene's order, whichever their solvers.
    for (const Point& point : model.points)
      points.push_back(std::move(report[point.is_matched() ? "matched_points" : "points"][point.slot]));
    report["points"] = std::move(points);
    return report;
  };
}

Probe response_probe(const py::dict& arguments) {
  ResponseOptions options = response_options(arguments);
  options.min_hz = options.max_hz = options.drive_hz = options.drive_hz.value_or(usual_drive_hz);
  return [input = input_options(arguments), options](Scene scene, const Progress& progress) {
    return response_report({.scene = std::move(scene)}, input, options, progress);
  };
}

Probe check_probe(const py::dict& arguments) {
  return [input = input_options(arguments), options = check_options(arguments)](const Scene& scene,
                                                                                const Progress& progress) {
    Json report = check_report(scene, input, options, progress);
    std::vector<std::string> missed;
    for (const Json& check : report["checks"]) {
      if (check["status"] == "failed" || check["status"] == "error") missed.push_back(check["name"].get<std::string>());
    }
    report["missed"] = fmt::format("{}", fmt::join(missed, ", "));
    return report;
  };
}

/// A hand that the recording lacks is left out, so the bodies go by name.
Probe lag_probe(const py::dict& arguments) {
  return [input = input_options(arguments)](Scene scene, const Progress& progress) {
    if (scene.vr.empty()) throw Error(scene.place, "there is no VR body to lag", "Give a scene such as vr-body");
    Json report = vr_report(prepare_or_make_up(std::move(scene), input), {}, progress);
    Json by_name;
    for (const Json& body : report["vr"]["bodies"]) by_name[body["name"].get<std::string>()] = body;
    report["bodies"] = std::move(by_name);
    return report;
  };
}

struct NamedProbe {
  std::string_view name;
  Probe (*make)(const py::dict& arguments);
};

constexpr std::array probes{NamedProbe{"ringdown", ringdown_probe},
                            NamedProbe{"deadzone", deadzone_probe},
                            NamedProbe{"atlas", atlas_probe},
                            NamedProbe{"conservation", conservation_probe},
                            NamedProbe{"response", response_probe},
                            NamedProbe{"check", check_probe},
                            NamedProbe{"lag", lag_probe}};

void require_sweepable(const Scene& scene) {
  if (scene.has_masses()) {
    throw Error(scene.place, "a sweep is of points, and the scene has particles or tissues",
                "Call run or check in a loop");
  }
  if (scene.rig.empty()) return;
  throw Error(scene.place, "a sweep is of points, and the scene has chains", "Call run or check in a loop");
}

/// The scene after its settings, and cut down to `part` if that is given.
Scene subject_of(const py::dict& arguments) {
  Scene scene = required_scene(arguments);
  require_sweepable(scene);
  const std::string part = text_from(arguments, "part");
  return part.empty() ? std::move(scene) : only_part(scene, part);
}

SweepSetting setting_from(const std::string& probe, const py::dict& arguments, const SpringColumns& springs) {
  try {
    SweepSetting setting{.scene = subject_of(arguments),
                         .input = input_options(arguments),
                         .hold_s = real_from(arguments, "hold_s").value_or(0)};
    springs.adapt(setting.scene);
    if (probe == "run" || !springs.empty()) require_points(setting.scene, "a sweep of springs");
    if (probe != "run") setting.probe = choose(probes, probe, "probe").make(arguments);
    return setting;
  } catch (const Error& error) {
    return {.error = error.what()};
  }
}

/// It points into the arrays of `columns`.
SpringColumns spring_columns(const py::dict& columns) {
  const auto column = [&]<typename Array>(const std::string& name, const Array& none) {
    if (!columns.contains(name)) return span_of(none);
    const py::object array = columns[name.c_str()];
    if (!py::isinstance<Array>(array)) throw py::type_error(name + " is not an array of the right type");
    return span_of(array.cast<Array>());
  };
  const Words words(0);
  const Reals reals(0);
  SpringColumns springs{.k = column("k", words),
                        .c = column("c", words),
                        .clamp_units = column("clamp_units", words),
                        .frequency_hz = column("frequency_hz", reals),
                        .zeta = column("zeta", reals)};
  for (std::size_t branch = 0; branch < q8::branch_names.size(); ++branch) {
    springs.k_of_branch[branch] = column(fmt::format("k_{}", q8::branch_names[branch]), words);
    springs.c_of_branch[branch] = column(fmt::format("c_{}", q8::branch_names[branch]), words);
  }
  return springs;
}

template <typename Number>
py::array_t<Number> to_array(const std::vector<Number>& values) {
  return py::array_t<Number>(std::ssize(values), values.data());
}

/// None if it was stopped.
py::object sweep_cells(const std::string& probe, const std::vector<py::dict>& arguments, const Words& setting_of_cell,
                       const py::dict& columns, const std::vector<std::string>& numbers,
                       const std::vector<std::string>& texts, std::size_t points, const Stop& stop) {
  const SpringColumns springs = spring_columns(columns);
  std::vector<SweepSetting> settings;
  settings.reserve(arguments.size());
  for (const py::dict& each : arguments) settings.push_back(setting_from(probe, each, springs));
  const q8::Kernel kernel = engine_from(arguments.at(0)).kernel;
  const SweepCells cells{settings, span_of(setting_of_cell), springs};
  const Progress progress = [&](std::string_view /*stage*/, double /*share*/) {
    if (stop.is_set) throw Stopped();
  };
  try {
    const SweepResults results = [&] {
      const py::gil_scoped_release released;
      return probe == "run" ? sweep_runs(cells, points, kernel, progress)
                            : sweep_probes(cells, numbers, texts, progress);
    }();
    return py::make_tuple(to_array(results.numbers), to_array(results.texts), to_array(results.error),
                          to_array(results.warning), to_array(results.final_hash), results.labels.texts(),
                          results.recording_warnings);
  } catch (const Stopped&) {
    return py::none();
  }
}

/// The scene with every default written out, and its limits and waivers.
std::string scene_document(const py::dict& arguments) {
  const Scene scene = required_scene(arguments);
  require_sweepable(scene);
  return to_document(scene).dump();
}

std::vector<std::string> point_names(const py::dict& arguments) {
  const Model model = compile(subject_of(arguments));
  std::vector<std::string> names(model.points.size());
  std::ranges::transform(model.points, names.begin(), &Point::name);
  return names;
}

}  // namespace

void bind_sweeps(py::module_& module) {
  py::class_<Stop>(module, "Stop").def(py::init<>()).def("set", [](Stop& stop) { stop.is_set = true; });
  module.def("sweep_cells", sweep_cells);
  module.def("scene_document", scene_document);
  module.def("point_names", point_names);
}

}  // namespace softsim::python
