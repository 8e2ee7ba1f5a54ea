// A scene's tick under the matched solver beside a plain loop, and what sub-steps and sleep do to it.
#include <benchmark/benchmark.h>

#include <cmath>
#include <random>
#include <string>

#include "matched_loop.hpp"
#include "softsim/sim/state.hpp"

namespace softsim::bench {
namespace {

constexpr std::size_t crowd_trackers = 2;  ///< The first has a tenth of the points.
constexpr std::size_t crowd_points = 1000;
constexpr int crowd_ticks = 240;

struct Crowding {
  Solver solver = Solver::matched;
  std::int64_t substeps = 1;
  std::size_t moving_trackers = crowd_trackers;  ///< The points of the others sleep.
  bool is_two_sided = false;
};

Model crowd_model(const Crowding& crowding, unsigned seed) {
  std::mt19937 random(seed);
  const auto between = [&](double least, double most) {
    return std::lerp(least, most, static_cast<double>(random()) * 0x1p-32);
  };
  Scene scene;
  for (std::size_t index = 0; index < crowd_points; ++index) {
    const double hz = between(2, 6);
    const double zeta = between(0.05, 0.7);
    scene.points.push_back(
        {.name = std::to_string(index),
         .follow = std::to_string(index < crowd_points / 10 ? 0 : 1),
         .offset_m = {between(-0.2, 0.2), between(-0.2, 0.2), between(-0.2, 0.2)},
         .request = q8::Request{hz, zeta},
         .method = {crowding.solver, crowding.substeps},
         .matched = {.frequency_hz = {between(2, 6), hz, crowding.is_two_sided ? 2 * hz : hz, between(2, 6)},
                     .zeta = matched::on_all(zeta),
                     .clamp_m = between(0.03, 0.1)}});
  }
  return compile(scene);
}

/// (tick, tracker)
std::vector<Pose> crowd_poses(std::size_t moving_trackers) {
  std::vector<Pose> poses((crowd_ticks + 1) * crowd_trackers);
  for (std::size_t index = 0; index < poses.size(); ++index) {
    const std::size_t tick = index / crowd_trackers;
    const auto t = static_cast<double>(tick);
    const auto phase = static_cast<double>(index % crowd_trackers);
    if (index % crowd_trackers >= moving_trackers) continue;
    poses[index] = {{0.03 * std::sin(0.13 * t + phase), 0.02 * std::sin(0.26 * t + phase), 0.02 * t},
                    axis_rotation(1, 0.1 * std::sin(0.1 * t + phase))};
  }
  return poses;
}

State run_crowd(const Model& model, std::span<const Pose> poses, const Kernels& kernel) {
  State state = seat(model, poses.first(crowd_trackers));
  for (std::size_t tick = 1; tick <= crowd_ticks; ++tick)
    step(model, state, poses.subspan(tick * crowd_trackers, crowd_trackers), {0, kernel});
  return state;
}

void crowd(benchmark::State& timer, const Crowding& crowding) {
  const Model model = crowd_model(crowding, 1);
  const std::vector<Pose> poses = crowd_poses(crowding.moving_trackers);
  const Kernels kernel = Kernels(q8::find_kernel("auto"));
  while (timer.KeepRunning()) benchmark::DoNotOptimize(run_crowd(model, poses, kernel));
  timer.counters["point_ticks"] = static_cast<double>(crowd_points * crowd_ticks);
}

void crowd_loop(benchmark::State& timer, const Crowding& crowding) {
  const Model model = crowd_model(crowding, 1);
  const std::vector<Pose> poses = crowd_poses(crowd_trackers);
  std::vector<LoopPoint> all;
  for (const matched::Member& member : model.crowd.members())
    all.push_back({member.spring, matched::responses(member.spring, model.step_s())});
  while (timer.KeepRunning()) {
    for (LoopPoint& point : all) point.motion = {};
    for (std::size_t tracker = 0; tracker < crowd_trackers; ++tracker) {
      const std::span<LoopPoint> own =
          tracker == 0 ? std::span(all).first(all.size() / 10) : std::span(all).subspan(all.size() / 10);
      Path path{poses[tracker]};
      for (std::size_t tick = 1; tick <= crowd_ticks; ++tick) {
        const Arc arc = extend(path, poses[tick * crowd_trackers + tracker], model.step_s(), model.step_s());
        plain_matched_loop(own, matched::moment_of(arc, true, 0, 1, matched::unbounded));
      }
    }
  }
  const State expected = run_crowd(model, poses, Kernels(q8::find_kernel("auto")));
  for (std::size_t slot = 0; slot < all.size(); ++slot) {
    if (matched::to_vec(all[slot].motion.offset_m) ==
        matched::to_vec(model.crowd.read(expected.crowd, slot).motion.offset_m))
      continue;
    timer.SkipWithError("the final states differ from the plain loop's");
    return;
  }
  timer.counters["point_ticks"] = static_cast<double>(crowd_points * crowd_ticks);
}

BENCHMARK_CAPTURE(crowd_loop, matched_loop, Crowding{})->UseRealTime();
BENCHMARK_CAPTURE(crowd_loop, two_sided_loop, Crowding{.is_two_sided = true})->UseRealTime();
BENCHMARK_CAPTURE(crowd, two_sided, Crowding{.is_two_sided = true})->UseRealTime();
BENCHMARK_CAPTURE(crowd, matched_1, Crowding{})->UseRealTime();
BENCHMARK_CAPTURE(crowd, matched_4, Crowding{.substeps = 4})->UseRealTime();
BENCHMARK_CAPTURE(crowd, matched_8, Crowding{.substeps = 8})->UseRealTime();
BENCHMARK_CAPTURE(crowd, matched_asleep, Crowding{.moving_trackers = 1})->UseRealTime();
BENCHMARK_CAPTURE(crowd, q8_4, Crowding{.solver = Solver::q8, .substeps = 4})->UseRealTime();
BENCHMARK_CAPTURE(crowd, q8_8, Crowding{.solver = Solver::q8, .substeps = 8})->UseRealTime();

}  // namespace
}  // namespace softsim::bench
