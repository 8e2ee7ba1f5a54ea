// Times the ticks of a VR body on a trace, and prints the times and the last body's final place as JSON.
// Usage: softsim_bare_vr SCENE TRACE REPEATS
#include <fmt/format.h>

#include <chrono>
#include <nlohmann/json.hpp>
#include <span>

#include "softsim/sim/simulate.hpp"

namespace softsim {
namespace {

void time_body(std::span<char*> words) {
  const Job job = prepare(load_scene(words[0]), {.trace = words[1]});
  const std::size_t trackers = job.model.trackers.size();
  std::vector<Pose> poses((static_cast<std::size_t>(job.ticks) + 1) * trackers);
  job.read_input(0, poses);
  Json result;
  for (int repeat = std::stoi(words[2]); repeat > 0; --repeat) {
    State state = seated(job);
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t first = trackers; first < poses.size(); first += trackers) {
      step(job.model, state, std::span(poses).subspan(first, trackers));
    }
    result["times_s"].push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    const auto [x, y, z] = state.vr.bodies.back().pose.position_m;
    result["last_m"] = {x, y, z};
  }
  fmt::print("{}\n", result.dump());
}

}  // namespace
}  // namespace softsim

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument("usage: softsim_bare_vr SCENE TRACE REPEATS");
  softsim::time_body(std::span(argv + 1, argv + argc));
  return 0;
} catch (const std::exception& error) {
  std::ignore = std::fputs(error.what(), stderr);
  return 2;
}
