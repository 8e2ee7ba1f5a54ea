#include "softsim/solver/q8_step_batch.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace softsim::q8 {
namespace {

/// One warning for all the points that `applies` to.
template <typename Test>
void warn(std::size_t points, const Test& applies, std::string_view what, std::vector<std::string>& warnings) {
  std::size_t count = 0;
  std::size_t first = points;
  for (std::size_t point = 0; point < points; ++point) {
    if (!applies(point)) continue;
    ++count;
    first = std::min(first, point);
  }
  if (count > 0) warnings.push_back(fmt::format("{}: {} of {} points, from point {}", what, count, points, first));
}

}  // namespace

std::vector<std::string> step_batch(const Batch& batch, std::span<State> states, const Engine& engine,
                                    const Progress& progress) {
  std::vector<Spring> springs(states.size());
  for (std::size_t point = 0; point < states.size(); ++point) {
    const Params params{batch.k[point], batch.c[point], batch.clamp_units[point], batch.snap, batch.rounding};
    springs[point] = compile(params, is_clamp(params.clamp_units) ? "" : fmt::format("point {}", point));
    if (const Fault fault = seat(states[point], batch.anchors.front()); fault != Fault::none) refuse(fault, 0, "0");
  }
  if (const auto refusal = advance(springs, states, batch.anchors, engine, progress)) {
    refuse(refusal->fault, static_cast<std::int64_t>(refusal->row), std::to_string(refusal->point));
  }
  std::vector<std::string> warnings;
  warn(
      springs.size(),
      [&](std::size_t point) { return springs[point].k != batch.k[point] || springs[point].c != batch.c[point]; },
      "K or C is capped, to 0..3600 and 0..1000", warnings);
  warn(
      springs.size(), [&](std::size_t point) { return !is_stable(springs[point]); },
      "unstable, since K + 2C is 4096 or more", warnings);
  return warnings;
}

}  // namespace softsim::q8
