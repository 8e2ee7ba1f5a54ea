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
void step_many(Stepper& stepper, const std::vector<std::array<double, 7>>& rows, std::int64_t ticks,
               std::optional<double> step_s) {
  const std::vector<Stepper::Pose> poses = to_poses(rows);
  for (std::int64_t done = 0; done < ticks; ++done) {
    if (done > 0 && PyErr_CheckSignals() != 0) throw py::error_already_set();
    stepper.step_for(step_s.value_or(1 / stepper.rate_hz()), poses);
  }
}

template <typename Item>
py::array_t<bool> truths(const std::vector<Item>& items, bool Item::* member) {
  py::array_t<bool> array(std::ssize(items));
  std::ranges::transform(items, array.mutable_data(), member);
  return array;
}

template <typename Item, typename Number>
py::array_t<Number> column(const std::vector<Item>& readings, std::array<Number, 3> Item::* member) {
  py::array_t<Number> array({readings.size(), std::size_t{3}});
  Number* next = array.mutable_data();
  for (const Item& reading : readings) next = std::ranges::copy(reading.*member, next).out;
  return array;
}

py::tuple read_state(const Stepper& stepper) {
  using Reading = Stepper::Reading;
  const std::vector<Reading> readings = stepper.read();
  using Status = Stepper::Status;
  const std::vector<Status> status = stepper.status();
  return py::make_tuple(column(readings, &Reading::anchor_m), column(readings, &Reading::position_m),
                        column(readings, &Reading::anchor_q8), column(readings, &Reading::position_q8),
                        column(readings, &Reading::velocity_q8), column(status, &Status::velocity_m_s),
                        truths(status, &Status::is_asleep), truths(status, &Status::is_clamped),
                        truths(status, &Status::is_capped));
}

/// (joint, 7): a position and a quaternion.
Reals read_joints(const Stepper& stepper) {
  const std::vector<Stepper::Pose> poses = stepper.read_joints();
  Reals array({poses.size(), std::size_t{7}});
  double* next = array.mutable_data();
  for (const auto& [position_m, rotation] : poses)
    next = std::ranges::copy(rotation, std::ranges::copy(position_m, next).out).out;
  return array;
}

/// (body, 14): a position, a quaternion, a velocity, a spin and the lag. Then what each holds.
py::tuple read_bodies(const Stepper& stepper) {
  const std::vector<Stepper::Body> bodies = stepper.read_bodies();
  Reals array({bodies.size(), std::size_t{14}});
  std::vector<std::string> held;
  double* next = array.mutable_data();
  for (const auto& [pose, velocity_m_s, spin_rad_s, lag_m, holds] : bodies) {
    next = std::ranges::copy(pose.rotation, std::ranges::copy(pose.position_m, next).out).out;
    next = std::ranges::copy(spin_rad_s, std::ranges::copy(velocity_m_s, next).out).out;
    *next++ = lag_m;
    held.push_back(holds);
  }
  return py::make_tuple(array, held);
}

/// Positions, and then velocities.
py::tuple as_arrays(const std::vector<Stepper::Mass>& masses) {
  return py::make_tuple(column(masses, &Stepper::Mass::position_m), column(masses, &Stepper::Mass::velocity_m_s));
}

py::dict read_levels(const Stepper& stepper) {
  py::dict levels;
  for (const auto& [part, level] : stepper.levels()) levels[py::str(part)] = level;
  return levels;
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
      .def("kick_m_s", &Stepper::kick_m_s)
      .def("read", read_state)
      .def("joints", &Stepper::joints)
      .def("read_joints", read_joints)
      .def("bodies", &Stepper::bodies)
      .def("read_bodies", read_bodies)
      .def("particles", &Stepper::particles)
      .def("read_particles", [](const Stepper& stepper) { return as_arrays(stepper.read_particles()); })
      .def("tissues", &Stepper::tissues)
      .def("read_tissue",
           [](const Stepper& stepper, const std::string& name) { return as_arrays(stepper.read_tissue(name)); })
      .def("levels", read_levels)
      .def("tick", &Stepper::tick)
      .def("hash", &Stepper::hash)
      .def("rate_hz", &Stepper::rate_hz)
      .def("points", &Stepper::points)
      .def("trackers", &Stepper::trackers)
      .def("warnings", &Stepper::warnings)
      .def("save", &Stepper::save);
}

}  // namespace softsim::python
