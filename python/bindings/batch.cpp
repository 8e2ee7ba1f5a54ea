#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include "bindings.hpp"
#include "softsim/solver/q8_step_batch.hpp"

namespace softsim::python {
namespace {

/// The array's own memory as rows of `Row`. The package has checked its shape.
template <typename Row>
std::span<const Row> rows_of(const Words& array) {
  return {reinterpret_cast<const Row*>(array.data()), static_cast<std::size_t>(array.nbytes()) / sizeof(Row)};
}

py::tuple step_batch(const Words& k, const Words& c, const Words& clamp_units, const Words& anchor_q8,
                     const py::dict& arguments) {
  const SceneOptions settings = scene_options(arguments);
  const q8::Batch batch{rows_of<q8::Branches>(k),           rows_of<q8::Branches>(c),
                        rows_of<std::int64_t>(clamp_units), rows_of<q8::Q8Vec>(anchor_q8),
                        settings.snap.value_or(true),       parse_rounding(settings.rounding, "rounding")};
  const q8::Engine engine = engine_from(arguments);
  Words result({batch.k.size(), std::size_t{6}});
  const std::span states(reinterpret_cast<q8::State*>(result.mutable_data()), batch.k.size());
  std::vector<std::string> warnings;
  {
    const py::gil_scoped_release released;
    warnings = q8::step_batch(batch, states, engine, interruptible());
  }
  return py::make_tuple(result, warnings);
}

py::tuple read_out(const Words& position_q8, const Words& velocity_q8, const Words& anchor_q8) {
  const auto positions = rows_of<q8::Q8Vec>(position_q8);
  const auto velocities = rows_of<q8::Q8Vec>(velocity_q8);
  const auto anchors = rows_of<q8::Q8Vec>(anchor_q8);
  Words lengths(std::ssize(positions));
  Words energies(std::ssize(positions));
  const std::span length(lengths.mutable_data(), positions.size());
  const std::span energy(energies.mutable_data(), positions.size());
  for (std::size_t index = 0; index < positions.size(); ++index) {
    const q8::Readout readout = q8::read_out({positions[index], velocities[index]}, anchors[index]);
    length[index] = readout.length;
    energy[index] = readout.energy_proxy;
  }
  return py::make_tuple(lengths, energies);
}

/// The offset and the velocity at each tick from a start, with a still anchor.
Words orbit(const q8::Branches& k, const q8::Branches& c, std::int64_t clamp_units, bool snap,
            const std::string& rounding, const q8::Q8Vec& offset, const q8::Q8Vec& velocity, std::size_t ticks) {
  const q8::Spring spring = q8::compile({k, c, clamp_units, snap, parse_rounding(rounding, "rounding")}, "orbit");
  if (!q8::within(offset, q8::most_magnitude) || !q8::within(velocity, q8::most_magnitude)) {
    q8::refuse(q8::Fault::jump, 0, "0");
  }
  Words result({ticks + 1, std::size_t{6}});
  const std::span states(reinterpret_cast<q8::State*>(result.mutable_data()), ticks + 1);
  states[0] = {offset, velocity};
  for (std::size_t tick = 1; tick <= ticks; ++tick) {
    states[tick] = states[tick - 1];
    if (const q8::Fault fault = q8::step(spring, states[tick], {}); fault != q8::Fault::none) {
      q8::refuse(fault, static_cast<std::int64_t>(tick), "0");
    }
  }
  return result;
}

}  // namespace

void bind_batch(py::module_& module) {
  module.def("step_batch", step_batch);
  module.def("read_out", read_out);
  module.def("orbit", orbit);
  module.def("kernels", q8::kernel_names);
}

}  // namespace softsim::python
