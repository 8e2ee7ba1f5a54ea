// Times the ticks of a VR body on a trace, and prints the time and the last body's final place as JSON.
// Usage: softsim_bare_vr SCENE TRACE
#include "bare.hpp"
#include "softsim/sim/simulate.hpp"

namespace softsim::bench {
namespace {

Json time_body(std::span<char*> words) {
  const Job job = prepare(load_scene(words[0]), {.trace = words[1]});
  const std::size_t trackers = job.model.trackers.size();
  std::vector<Pose> poses((static_cast<std::size_t>(job.ticks) + 1) * trackers);
  job.read_input(0, poses);
  State state = seated(job);
  const double seconds = seconds_of([&] {
    for (std::size_t first = trackers; first < poses.size(); first += trackers) {
      step(job.model, state, std::span(poses).subspan(first, trackers));
    }
  });
  const auto [x, y, z] = state.vr.bodies.back().pose.position_m;
  return {{"seconds", seconds}, {"last_m", {x, y, z}}};
}

}  // namespace
}  // namespace softsim::bench

int main(int argc, char** argv) { return softsim::bench::print_json(softsim::bench::time_body, 2, argc, argv); }
