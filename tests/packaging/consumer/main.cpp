// An outside program that uses each public name. test_cmake.py compares what it gets with the command's results.

#include <iostream>
#include <softsim/softsim.hpp>
#include <string>
#include <vector>

namespace {

struct Stopped : std::exception {};

softsim::RunSettings settings_for(const std::string& job) {
  if (job == "run-with-settings") {
    return {.ticks = 100,
            .every = 4,
            .units = "cm",
            .axes = "unity",
            .time_unit = "s",
            .rate_hz = 90,
            .solver = "q8",
            .follow = "head",
            .anchor = "units",
            .snap = false,
            .firmness = 2,
            .threads = 1};
  }
  if (job == "stop") {
    return {.progress = [](std::string_view /*stage*/, double /*share*/) { throw Stopped(); }};
  }
  return {};
}

/// Prints the first point's height and the hash, for a copy that was kicked and then for the original.
void step(const std::string& scene, int ticks) {
  softsim::Stepper original = softsim::Stepper::load(scene);
  softsim::Stepper kicked = original;
  kicked.kick({0, 500, 0});
  for (softsim::Stepper* stepper : {&kicked, &original}) {
    while (stepper->tick() < ticks) stepper->step();
    std::cout << stepper->read().front().position_q8[1] << ' ' << stepper->hash() << '\n';
  }
}

}  // namespace

/// consumer version | step SCENE TICKS | run|run-with-settings|stop TRACE OUTPUT
int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.at(0) == "version") {
    std::cout << softsim::version << '\n';
  } else if (words[0] == "step") {
    step(words.at(1), std::stoi(words.at(2)));
  } else {
    std::cout << softsim::run("body", words.at(1), words.at(2), settings_for(words[0])) << '\n';
  }
  return 0;
} catch (const softsim::Error& error) {
  std::cerr << (error.kind() == softsim::Error::Kind::missing_file ? "missing file: " : "error: ") << error.what()
            << '\n';
  return 2;
} catch (const Stopped&) {
  std::cerr << "stopped by the caller\n";
  return 3;
} catch (const std::exception& error) {
  std::cerr << "unexpected: " << error.what() << '\n';
  return 1;
}
