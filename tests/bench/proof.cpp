// The proof of rest for hair, beside a visit to every state. kernels.py turns the timings into a ratio.
#include <benchmark/benchmark.h>

#include <vector>

#include "softsim/probe/cycle_search.hpp"

namespace softsim::bench {
namespace {

using q8::Q8;

constexpr Axis hair{{200, 60}, {200, 60}, 1536, true};

/// The peer takes the same step, once from each state, with one byte a state. Returns the endings besides rest.
std::int64_t count_by_visiting(const Axis& axis, std::vector<std::uint8_t>& marks) {
  constexpr std::uint8_t on_path = 1;
  constexpr std::uint8_t done = 2;
  const Q8 most_speed = axis.most_speed();
  const auto mark = [&](const AxisState& state) {
    return &marks[static_cast<std::size_t>((state.offset + axis.limit) * (2 * most_speed + 1) + state.velocity +
                                           most_speed)];
  };
  marks.assign(static_cast<std::size_t>((2 * axis.limit + 1) * (2 * most_speed + 1)), 0);
  *mark({}) = done;
  std::int64_t endings = 0;
  std::vector<std::uint8_t*> path;
  for (Q8 offset = -axis.limit; offset <= axis.limit; ++offset) {
    for (Q8 velocity = -most_speed; velocity <= most_speed; ++velocity) {
      AxisState state{offset, velocity};
      for (; *mark(state) == 0; state = step_axis(axis, state).state) *path.emplace_back(mark(state)) = on_path;
      endings += *mark(state) == on_path ? 1 : 0;
      for (; !path.empty(); path.pop_back()) *path.back() = done;
    }
  }
  return endings;
}

void rest(benchmark::State& timer, bool by_proof) {
  bool rests = true;
  std::vector<std::uint8_t> marks;
  while (timer.KeepRunning()) {
    if (by_proof) {
      const Endings endings = find_endings(hair, std::int64_t{1} << 28U);
      rests = endings.complete && endings.cycles.empty() && endings.stuck_offsets_q8.empty();
    } else {
      rests = count_by_visiting(hair, marks) == 0;
    }
  }
  if (!rests) timer.SkipWithError("it did not find that hair rests");
}

BENCHMARK_CAPTURE(rest, proof, true)->UseRealTime();
BENCHMARK_CAPTURE(rest, every_state, false)->UseRealTime();

}  // namespace
}  // namespace softsim::bench
