#pragma once

#include <pybind11/pybind11.h>

#include <cstdint>
#include <string>

#include "softsim/scene/plant.hpp"
#include "softsim/sim/job.hpp"
#include "softsim/solver/q8_batch.hpp"

/// softsim._core. It is private: the softsim package wraps it, and passes its keyword arguments on as a dict.
/// Reports come back as the JSON text that the command line prints.
namespace softsim::python {

namespace py = pybind11;

void bind_runs(py::module_& module);
void bind_probes(py::module_& module);
void bind_batch(py::module_& module);

/// Each takes the keys that it knows from `arguments`, and raises TypeError for a value of the wrong type.
SceneOptions scene_options(const py::dict& arguments);
InputOptions input_options(const py::dict& arguments);
PlantOptions plant_options(const py::dict& arguments);
q8::Engine engine_from(const py::dict& arguments);

/// From `scene`, a name or a path, or from `scene_json`. Nothing if both are None.
std::optional<Scene> scene_from(const py::dict& arguments);

/// From `signal`, a path, or from `signal_time_s` and `signal_values`. Nothing if there is neither.
std::optional<Signal> signal_from(const py::dict& arguments);

std::optional<double> real_from(const py::dict& arguments, const char* key);
std::optional<std::vector<std::int64_t>> integers_from(const py::dict& arguments, const char* key);
std::vector<double> reals_from(const py::dict& arguments, const char* key);
bool flag_from(const py::dict& arguments, const char* key);
std::optional<std::int64_t> integer_from(const py::dict& arguments, const char* key);
std::string text_from(const py::dict& arguments, const char* key);

/// For work that runs without the GIL. It lets Ctrl-C through as KeyboardInterrupt.
Progress interruptible();

}  // namespace softsim::python
