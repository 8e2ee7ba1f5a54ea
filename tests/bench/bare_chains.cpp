// Times the ticks of a model on a trace, and prints the times and the last place of each node as JSON.
// Usage: softsim_bare_chains MODEL TRACE SOLVER KERNEL REPEATS
#include "bare.hpp"
#include "softsim/sim/simulate.hpp"

namespace softsim::bench {
namespace {

/// With `poses_all`, each tick also works out every node's world frame and rotation.
double time_ticks(const Job& job, std::span<const Pose> poses, const Pace& pace, bool poses_all,
                  rig::Posture& posture) {
  State state = seated(job);
  return 1e9 * seconds_of([&] {
           for (std::size_t row = 1; row < poses.size(); ++row) {
             step(job.model, state, poses.subspan(row, 1), pace);
             if (poses_all || row + 1 == poses.size())
               chains::read(job.model.chains, state.chains, poses.subspan(row, 1), posture);
           }
         });
}

Json time_model(std::span<char*> words) {
  Scene scene = load_scene(words[0]);
  apply({.solver = words[2]}, scene);
  const Job job = prepare(std::move(scene), {.trace = words[1], .reading = {.units = "m"}});
  std::vector<Pose> poses(static_cast<std::size_t>(job.ticks) + 1);
  job.read_input(0, poses);
  const Pace pace{0, Kernels(q8::find_kernel(words[3]))};
  rig::Posture posture;
  Json result;
  for (int repeat = std::stoi(words[4]); repeat > 0; --repeat) {
    result["times_ns"].push_back(time_ticks(job, poses, pace, false, posture));
    result["posed_times_ns"].push_back(time_ticks(job, poses, pace, true, posture));
  }
  for (std::size_t node = 1; node < job.scene.rig.nodes.size(); ++node) {
    const auto [x, y, z] = posture.world[node].origin;
    result["places"][job.scene.rig.nodes[node].name] = {x, y, z};
  }
  return result;
}

}  // namespace
}  // namespace softsim::bench

int main(int argc, char** argv) { return softsim::bench::print_json(softsim::bench::time_model, 5, argc, argv); }
