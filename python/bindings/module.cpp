#include <pybind11/numpy.h>

#include <utility>

#include "bindings.hpp"
#include "softsim/core/error.hpp"
#include "softsim/core/parallel.hpp"
#include "softsim/core/version.hpp"
#include "softsim/math/elementary.hpp"

namespace softsim::python {
namespace {

void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const Error& error) {
    const py::object raised =
        py::module_::import("softsim._errors").attr("from_core")(static_cast<int>(error.kind()), error.what());
    py::set_error(py::type::handle_of(raised), raised);
  }
}

/// So that the tests can hold them against high-precision values and the oracle.
void bind_elementary(py::module_& module) {
  module.def("sin", py::vectorize(math::sin));
  module.def("cos", py::vectorize(math::cos));
  module.def("exp", py::vectorize(math::exp));
  module.def("log", py::vectorize(math::log));
  module.def("atan2", py::vectorize(math::atan2));
}

}  // namespace
}  // namespace softsim::python

PYBIND11_MODULE(_core, module) {
  module.attr("version") = softsim::version;
  module.def("thread_count", softsim::thread_count);
  pybind11::register_local_exception_translator(softsim::python::translate);
  softsim::python::bind_elementary(module);
  softsim::python::bind_runs(module);
  softsim::python::bind_probes(module);
  softsim::python::bind_batch(module);
  softsim::python::bind_files(module);
  softsim::python::bind_stepper(module);
  softsim::python::bind_sweeps(module);
}
