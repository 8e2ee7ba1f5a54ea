// The kernel alone on a sweep's plants and path, for sweep.py: no Python, no recording to read, no scene, no labels.
// Its input is a file of 64-bit words: threads, hold ticks, rows and plants; the anchors; each plant's K, C and clamp.
#include <cstring>
#include <vector>

#include "bare.hpp"
#include "softsim/core/file.hpp"
#include "softsim/sim/state.hpp"
#include "softsim/solver/q8_tally.hpp"

namespace softsim::bench {
namespace {

Json time_sweep(std::span<char*> arguments) {
  const std::string bytes = read_file(arguments[0]);
  std::vector<std::int64_t> words(bytes.size() / sizeof(std::int64_t));
  std::memcpy(words.data(), bytes.data(), words.size() * sizeof(std::int64_t));
  std::size_t taken = 0;
  const auto next = [&] { return words.at(taken++); };
  const auto count = [&] { return static_cast<std::size_t>(next()); };

  const q8::Engine engine{.threads = count()};
  std::vector<q8::Q8Vec> held(1 + count());
  std::vector<q8::Q8Vec> anchors(count());
  std::vector<q8::Spring> springs(count());
  for (q8::Q8Vec& anchor : anchors) anchor = {next(), next(), next()};
  for (q8::Spring& spring : springs) {
    spring.k.fill(next());
    spring.c.fill(next());
    spring.limit = next() * q8::per_unit;
  }
  std::ranges::fill(held, anchors.back());
  const std::int64_t ticks = std::ssize(anchors) - 1;

  std::vector<q8::Tally> tallies(springs.size(), {.state = {anchors.front(), {}}});
  double with_metrics =
      seconds_of([&] { q8::advance_and_tally(springs, tallies, anchors, 0, q8::Phase::driven, engine); });
  std::uint64_t hashes = 0;
  for (const q8::Tally& tally : tallies) hashes ^= state_hash({ticks, {&tally.state, 1}});
  with_metrics += seconds_of([&] { q8::advance_and_tally(springs, tallies, held, ticks, q8::Phase::held, engine); });
  return {{"seconds", with_metrics}, {"hashes", hashes}};
}

}  // namespace
}  // namespace softsim::bench

int main(int argc, char** argv) { return softsim::bench::print_json(softsim::bench::time_sweep, 1, argc, argv); }
