// Recordings, stored runs, and outputs that the package writes.
#include <pybind11/stl.h>

#include <nlohmann/json.hpp>

#include "bindings.hpp"
#include "softsim/core/file.hpp"
#include "softsim/core/memory.hpp"
#include "softsim/core/output_file.hpp"
#include "softsim/core/text.hpp"
#include "softsim/probe/dump.hpp"
#include "softsim/store/stored_run.hpp"
#include "softsim/store/trace_file.hpp"
#include "softsim/store/verify.hpp"
#include "softsim/trace/frames.hpp"
#include "softsim/trace/report.hpp"
#include "softsim/trace/synthetic.hpp"

namespace softsim::python {
namespace {

using Content = py::array_t<char, py::array::c_style>;

/// As an array, since `bytes` would be a copy.
Content read_content(const std::string& path) {
  auto owned = std::make_unique<std::string>(read_file(path));
  const std::string& bytes = *owned;
  const py::capsule owner(
      owned.release(), [](void* held) { const std::unique_ptr<std::string> freed(static_cast<std::string*>(held)); });
  return Content(std::ssize(bytes), bytes.data(), owner);
}

std::shared_ptr<Trace> trace_from_bytes(const Content& content, const std::string& path, const py::dict& arguments) {
  const TraceOptions options = trace_options(arguments);
  const std::string_view bytes(content.data(), static_cast<std::size_t>(content.size()));
  const py::gil_scoped_release released;
  return std::make_shared<Trace>(parse_any_trace(bytes, path, options));
}

std::shared_ptr<Trace> trace_from_arrays(const Reals& time_s, const std::vector<std::pair<std::string, Reals>>& arrays,
                                         const py::dict& arguments) {
  std::vector<TrackerFrames> trackers;
  trackers.reserve(arrays.size());
  for (const auto& [name, values] : arrays) trackers.push_back({name, values.shape(1) == 7, span_of(values)});
  const TraceOptions options = trace_options(arguments);
  const py::gil_scoped_release released;
  return std::make_shared<Trace>(make_trace(span_of(time_s), trackers, options));
}

std::string generate_trace(const std::vector<std::string>& motions, const py::dict& arguments) {
  SyntheticOptions options;
  if (!motions.empty()) options.motions = motions;
  options.seconds = real_from(arguments, "seconds").value_or(options.seconds);
  options.rate_hz = real_from(arguments, "rate_hz").value_or(options.rate_hz);
  const std::string output = text_from(arguments, "output");
  const py::gil_scoped_release released;
  return write_synthetic_trace(options, output, interruptible()).dump();
}

std::string describe_run(const std::string& path, bool checks_content) {
  const py::gil_scoped_release released;
  if (checks_content) return info_report(path, interruptible()).dump();
  RunFile file(path);
  file.require_unbroken_seal();
  return describe(file).dump();
}

std::string verify_run(const std::string& path, const py::dict& arguments) {
  const q8::Engine engine = engine_from(arguments);
  const py::gil_scoped_release released;
  RunFile file(path);
  return to_json(verify(file, engine, interruptible())).dump();
}

void bind_output(py::module_& module) {
  module.def("require_distinct", [](const std::string& output, const std::vector<std::string>& inputs) {
    require_distinct(output, std::vector<std::filesystem::path>(inputs.begin(), inputs.end()));
  });
  py::class_<AtomicFile>(module, "AtomicFile")
      .def(py::init([](const std::string& path) { return std::make_unique<AtomicFile>(path); }))
      .def("append", &AtomicFile::append, py::call_guard<py::gil_scoped_release>())
      .def("publish", &AtomicFile::publish, py::call_guard<py::gil_scoped_release>());
}

}  // namespace

void bind_files(py::module_& module) {
  py::class_<Trace, std::shared_ptr<Trace>>(module, "Trace")
      .def_static("from_bytes", trace_from_bytes)
      .def_static("from_arrays", trace_from_arrays)
      .def("rename", [](Trace& trace, const std::string& name) { trace.name = printable(name); })
      .def("other_files",
           [](const Trace& trace) {
             py::list paths;
             for (const std::filesystem::path& path : trace.other_files) paths.append(py::bytes(path.string()));
             return paths;
           })
      .def("save",
           [](const Trace& trace, const std::string& output) {
             const py::gil_scoped_release released;
             write_trace(trace, output, interruptible());
           })
      .def("describe", [](const Trace& trace) { return describe(trace).dump(); });
  module.def("read_file", [](const std::string& path) { return py::bytes(read_file(path)); });
  module.def("require_memory", require_memory);
  module.def("read_content", read_content);
  module.def("generate_trace", generate_trace);
  module.def("describe_run", describe_run);
  module.def("verify_run", verify_run);
  module.def("printable", [](const std::string& text) { return printable(text); });
  module.def("name_cell", name_cell);
  module.def("suggest",
             [](const std::string& name, const std::vector<std::string>& allowed) { return suggest(name, allowed); });
  bind_output(module);
}

}  // namespace softsim::python
