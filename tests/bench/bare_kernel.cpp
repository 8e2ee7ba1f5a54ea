// Prints the q8 workload as JSON, with the kernel's cycles and instructions for each point-tick of it.
// Usage: softsim_bare_kernel
#include <algorithm>

#include "bare.hpp"
#include "processor.hpp"
#include "workload.hpp"

namespace softsim::bench {
namespace {

/// What the calls of the kernel have cost. A kernel is a bare function, so this has nowhere else to live.
struct KernelCost {
  q8::Kernel kernel = q8::find_kernel("auto");
  double seconds = 0;
  double instructions = 0;
  double operations = 0;
};

KernelCost& cost() {
  static KernelCost shared;
  return shared;
}

void timed_kernel(q8::Tile& tile, const q8::TileDrive& drive) {
  cost().seconds += seconds_of([&] { cost().kernel(tile, drive); });
}

/// Counting is slow, so two ticks from the middle of each call stand for all of it.
void counted_kernel(q8::Tile& tile, const q8::TileDrive& drive) {
  q8::Tile copy = tile;
  const q8::Kernel kernel = cost().kernel;
  kernel(copy, {.ticks = drive.ticks / 2, .shared = drive.shared});
  const auto count = [&](std::size_t ticks) {
    return count_instructions([&] { kernel(copy, {.ticks = ticks, .shared = drive.shared + drive.ticks / 2}); });
  };
  const Counts none = count(0);
  const Counts two = count(2);
  cost().instructions += (two.instructions - none.instructions) / 2 * static_cast<double>(drive.ticks);
  cost().operations += (two.vector_operations - none.vector_operations) / 2 * static_cast<double>(drive.ticks);
  kernel(tile, drive);
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

Json measure_kernel(std::span<char*> /*words*/) {
  const Workload& work = workload();
  const q8::Batch batch = work.batch();
  Json result{{"k", batch.k},
              {"c", batch.c},
              {"clamp_units", batch.clamp_units},
              {"anchors", batch.anchors},
              {"clamp_share", work.clamp_share()}};
  const std::string name = q8::kernel_names().front();
  if (!name.starts_with("avx")) return result;

  std::vector<q8::State> states(Workload::points);
  std::array<std::vector<double>, 4> found;
  for (int repeat = 0; repeat < 101; ++repeat) {
    cost().seconds = 0;
    const double whole_s = seconds_of([&] { q8::step_batch(batch, states, {timed_kernel}); });
    const double hz = clock_hz();
    found[0].push_back(hz / 1e9);
    found[1].push_back(whole_s * hz / Workload::point_ticks);
    found[2].push_back(cost().seconds * hz / Workload::point_ticks);
    found[3].push_back(vector_operations_a_second(name != "avx2") / hz);
  }
  q8::step_batch(batch, states, {counted_kernel});
  result.update({{"clock_ghz", median(found[0])},
                 {"cycles", median(found[1])},
                 {"kernel_cycles", median(found[2])},
                 {"operations_a_cycle", median(found[3])},
                 {"instructions", cost().instructions / Workload::point_ticks},
                 {"operations", cost().operations / Workload::point_ticks}});
  return result;
}

}  // namespace
}  // namespace softsim::bench

int main(int argc, char** argv) { return softsim::bench::print_json(softsim::bench::measure_kernel, 0, argc, argv); }
