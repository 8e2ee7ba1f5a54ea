#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <cstdint>
#include <string>

#include "softsim/probe/check.hpp"
#include "softsim/probe/conservation.hpp"
#include "softsim/probe/deadzone.hpp"
#include "softsim/probe/detail.hpp"
#include "softsim/probe/rates.hpp"
#include "softsim/probe/response.hpp"
#include "softsim/probe/ringdown.hpp"
#include "softsim/probe/tune.hpp"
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
void bind_files(py::module_& module);
void bind_stepper(py::module_& module);
void bind_sweeps(py::module_& module);

/// The package has checked the shape of each.
using Words = py::array_t<std::int64_t, py::array::c_style>;
using Reals = py::array_t<double, py::array::c_style>;

template <typename Number>
std::span<const Number> span_of(const py::array_t<Number, py::array::c_style>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

/// Each takes the keys that it knows from `arguments`, and raises TypeError for a value of the wrong type.
SceneOptions scene_options(const py::dict& arguments);
TraceOptions trace_options(const py::dict& arguments);
InputOptions input_options(const py::dict& arguments);
PlantOptions plant_options(const py::dict& arguments);
q8::Engine engine_from(const py::dict& arguments);
RingdownOptions ringdown_options(const py::dict& arguments);
DeadzoneChoices deadzone_choices(const py::dict& arguments);
ConservationOptions conservation_options(const py::dict& arguments);
ResponseOptions response_options(const py::dict& arguments);
CheckOptions check_options(const py::dict& arguments);
RatesOptions rates_options(const py::dict& arguments);
TuneOptions tune_options(const py::dict& arguments);
DetailOptions detail_options(const py::dict& arguments);

/// From `scene`, a name or a path, or from `scene_json`. Nothing if both are None.
std::optional<Scene> scene_from(const py::dict& arguments);

/// The same, with the settings applied, for a call that cannot do without one.
Scene required_scene(const py::dict& arguments);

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
