#include <fmt/format.h>
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "bindings.hpp"
#include "softsim/core/memory.hpp"
#include "softsim/store/write_run.hpp"

namespace softsim::python {
namespace {

/// Keeps each field in a buffer of its final size, which NumPy then takes over without a copy.
class MemorySink final : public FieldSink {
 public:
  void declare(const Field& field) override {
    auto bytes = std::make_unique<Bytes>();
    bytes->reserve(field.dimensions[0]->size * field.row_bytes());
    fields_.emplace_back(field, std::move(bytes));
  }

  void append(std::size_t field, std::span<const std::byte> rows) override {
    Bytes& bytes = *fields_[field].second;
    bytes.insert(bytes.end(), rows.begin(), rows.end());
  }

  /// For each path: the array, its dimensions' names and its unit.
  py::dict release() {
    py::dict result;
    for (auto& [field, bytes] : fields_) {
      const void* const data = bytes->data();
      const py::capsule owner(bytes.release(),
                              [](void* held) { const std::unique_ptr<Bytes> freed(static_cast<Bytes*>(held)); });
      py::list dimensions;
      for (const auto& dimension : field.dimensions) dimensions.append(dimension->name);
      result[py::str(field.path)] =
          py::make_tuple(py::array(dtype_of(field), field.shape(), data, owner), dimensions, field.units);
    }
    return result;
  }

 private:
  using Bytes = std::vector<std::byte>;

  static py::dtype dtype_of(const Field& field) {
    constexpr std::string_view kinds = "iufS";  // In the order of `ElementType`.
    return py::dtype(fmt::format("{}{}", kinds[static_cast<std::size_t>(field.type)], field.element_bytes));
  }

  std::vector<std::pair<Field, std::unique_ptr<Bytes>>> fields_;
};

/// A job and how to run it. Runs are deterministic, so saving one is running it again.
class PreparedRun {
 public:
  explicit PreparedRun(const py::dict& arguments)
      : options_{integer_from(arguments, "every").value_or(1), engine_from(arguments),
                 !arguments.contains("keep_model") || flag_from(arguments, "keep_model")} {
    Scene scene = required_scene(arguments);
    const InputOptions input = input_options(arguments);
    const py::gil_scoped_release released;
    job_ = prepare(std::move(scene), input);
    for (std::filesystem::path& file : job_.files)
      file = std::filesystem::absolute(file);  // Saving may follow a chdir.
  }

  [[nodiscard]] py::tuple record() const {
    require_memory(
        run_bytes(job_, options_.every), job_.scene.place, "the run's arrays",
        "Keep fewer ticks with --every, or stream it to a file with --output and read that with softsim.open");
    MemorySink sink;
    std::string findings;
    {
      const py::gil_scoped_release released;
      findings = record_run(job_, options_, sink, interruptible()).dump();
    }
    return py::make_tuple(findings, sink.release());
  }

  [[nodiscard]] std::string write(const std::string& path, const py::dict& arguments, const py::function& warn) const {
    const CheckpointOptions checkpoints{real_from(arguments, "checkpoint_every_s"), flag_from(arguments, "resume"),
                                        [&](const std::string& text) {
                                          const py::gil_scoped_acquire held;
                                          warn(text);
                                        }};
    const py::gil_scoped_release released;
    return write_run(job_, options_, path, checkpoints, interruptible()).dump();
  }

  /// Those that the run was read from.
  [[nodiscard]] std::vector<py::bytes> files() const {
    std::vector<py::bytes> names(job_.files.size());
    std::ranges::transform(job_.files, names.begin(), [](const auto& file) { return py::bytes(file.string()); });
    return names;
  }

 private:
  RunOptions options_;
  Job job_;
};

}  // namespace

void bind_runs(py::module_& module) {
  py::class_<PreparedRun>(module, "PreparedRun")
      .def(py::init<const py::dict&>())
      .def("record", &PreparedRun::record)
      .def("write", &PreparedRun::write)
      .def("files", &PreparedRun::files);
}

}  // namespace softsim::python
