// step_batch beside a plain loop, on the same plants and path. kernels.py turns the timings into ratios.
#include <benchmark/benchmark.h>

#include <vector>

#include "workload.hpp"

namespace softsim::bench {
namespace {

template <typename Step>
void measure(benchmark::State& timer, const Step& step) {
  std::vector<q8::State> states(Workload::points);
  const q8::Batch batch = workload().batch();
  while (timer.KeepRunning()) step(batch, states);
  if (states != workload().expected()) timer.SkipWithError("the final states differ from the plain loop's");
  timer.counters["point_ticks"] = Workload::point_ticks;
}

void plain(benchmark::State& timer, decltype(&plain_tick_by_tick) loop) { measure(timer, loop); }

void tuned(benchmark::State& timer, std::size_t threads) {
  const q8::Engine engine{.threads = threads};
  measure(timer, [&](const q8::Batch& batch, std::span<q8::State> states) { q8::step_batch(batch, states, engine); });
}

BENCHMARK_CAPTURE(plain, point_by_point, plain_point_by_point)->UseRealTime();
BENCHMARK_CAPTURE(plain, tick_by_tick, plain_tick_by_tick)->UseRealTime();
BENCHMARK_CAPTURE(tuned, one_thread, 1)->UseRealTime();
BENCHMARK_CAPTURE(tuned, two_threads, 2)->UseRealTime();

}  // namespace
}  // namespace softsim::bench

BENCHMARK_MAIN();
