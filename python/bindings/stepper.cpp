#include "softsim/sim/stepper.hpp"

#include <pybind11/stl.h>

#include <nlohmann/json.hpp>

#include "bindings.hpp"

namespace softsim::python {
namespace {

/// Rows of seven.
std::vector<Stepper::Pose> to_poses(const std::vector<std::array<double, 7>>& rows) {
  std::vector<Stepper::Pose> poses(rows.size());
  std::ranges::transform(rows, poses.begin(), [](const std::array<double, 7>& row) {
    return Stepper::Pose{{row[0], row[1], row[2]}, {row[3], row[4], row[5], row[6]}};
  });
  return poses;
}

/// It keeps the GIL, which is all that guards the state.
void step_many(Stepper& stepper, const std::vector<std::array<double, 7>>& rows, std::int64_t ticks) {
  const std::vector<Stepper::Pose> poses = to_poses(rows);
  for (std::int64_t done = 0; done < ticks; ++done) {
    if (done > 0 && PyErr_CheckSignals() != 0) throw py::error_already_set();
    stepper.step(poses);
  }
}

template <typename Number>
py::array_t<Number> column(const std::vector<Stepper::Reading>& readings,
                           std::array<Number, 3> Stepper::Reading::* member) {
  py::array_t<Number> array({readings.size(), std::size_t{3}});
  Number* next = array.mutable_data();
  for (const Stepper::Reading& reading : readings) next = std::ranges::copy(reading.*member, next).out;
  return array;
}

py::tuple read_state(const Stepper& stepper) {
  using Reading = Stepper::Reading;
  const std::vector<Reading> readings = stepper.read();
  return py::make_tuple(column(readings, &Reading::anchor_m), column(readings, &Reading::position_m),
                        column(readings, &Reading::anchor_q8), column(readings, &Reading::position_q8),
                        column(readings, &Reading::velocity_q8));
}

}  // namespace

void bind_stepper(py::module_& module) {
  py::class_<Stepper>(module, "Stepper")
      .def(
          py::init([](const py::dict& arguments) { return Stepper::parse(to_json(required_scene(arguments)).dump()); }))
      .def_static("restore", &Stepper::restore)
      .def("copy", [](const Stepper& stepper) { return stepper; })
      .def("seat",
           [](Stepper& stepper, const std::vector<std::array<double, 7>>& rows) { stepper.seat(to_poses(rows)); })
      .def("step", step_many)
      .def("kick", &Stepper::kick)
      .def("read", read_state)
      .def("tick", &Stepper::tick)
      .def("hash", &Stepper::hash)
      .def("rate_hz", &Stepper::rate_hz)
      .def("points", &Stepper::points)
      .def("trackers", &Stepper::trackers)
      .def("warnings", &Stepper::warnings)
      .def("save", &Stepper::save);
}

}  // namespace softsim::python
