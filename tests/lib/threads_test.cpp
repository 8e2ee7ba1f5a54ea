// Every use of threads that a replay of the corpus does not reach. `make sanitize` runs these under TSan.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "softsim/core/backlog.hpp"
#include "softsim/probe/atlas.hpp"
#include "softsim/probe/check.hpp"
#include "softsim/probe/conservation.hpp"
#include "softsim/probe/findings.hpp"

namespace softsim {
namespace {

/// Three lots of the tick walker, with three kinds of spring.
Scene kicked_crowd() {
  Scene scene;
  for (std::int64_t index = 0; index < 130; ++index) {
    const std::int64_t k = 200 + 50 * (index % 3);
    scene.points.push_back({.name = std::to_string(index), .k = {k, k, k, k}, .c = {90, 90, 90, 90}, .clamp_units = 1});
  }
  scene.kicks.push_back({.tick = 1, .velocity_q8 = {40, -300, 25}});
  return scene;
}

TEST(Threads, ChangeNothingInARunsFindings) {
  const Job job = prepare(kicked_crowd(), {.ticks = 40});
  const auto found = [&](std::size_t threads) {
    const Measurements measured =
        simulate_and_measure(job, {q8::find_kernel("auto"), threads}, [](const Block& /*block*/) {}, no_progress);
    return findings(job, 1, measured, analyse(job.model, threads, no_progress), {nullptr, threads}, no_progress);
  };
  EXPECT_EQ(found(1), found(7));
}

TEST(Threads, DoABacklogInOrderAndStopAtItsFirstFailure) {
  std::vector<int> done;
  Backlog backlog(10);
  backlog.start_thread();
  for (int piece = 0; piece < 1000; ++piece) backlog.add([&done, piece] { done.push_back(piece); }, 3);
  backlog.finish();
  EXPECT_EQ(done.size(), 1000U);
  EXPECT_TRUE(std::ranges::is_sorted(done));

  backlog.add([] { throw std::length_error("full"); }, 10);
  EXPECT_THROW(backlog.add([&] { done.clear(); }, 1), std::length_error);
  EXPECT_THROW(backlog.finish(), std::length_error);
  EXPECT_EQ(done.size(), 1000U);
}

TEST(Threads, ChangeNothingInTheLaws) {
  const auto found = [](std::size_t threads) {
    return conservation_report(kicked_crowd(), {.ticks = 40}, {.engine = {nullptr, threads}}, no_progress);
  };
  EXPECT_EQ(found(1), found(7));
}

TEST(Threads, ChangeNothingInACheckOfChains) {
  const Scene scene = parse_scene(R"({
      "chains": [{"bones_m": [[0, -0.1, 0]]}, {"bones_m": [[0.1, 0, 0]], "gravity_power": 1}],
      "colliders": [{"shape": "sphere", "offset_m": [0.05, -0.1, 0], "radius_m": 0.06}]})",
                                  "scene");
  const auto found = [&](std::size_t threads) {
    return check_report(scene, {.ticks = 20}, {.engine = {nullptr, threads}}, no_progress);
  };
  EXPECT_EQ(found(1), found(7));
}

TEST(Threads, ChangeNothingInAnAtlas) {
  const PlantOptions plant{.k = {200, 400, 100}, .c = {100, 300, 100}, .clamp_units = 1};
  EXPECT_EQ(atlas_report(plant, {}, 1, no_progress), atlas_report(plant, {}, 7, no_progress));
}

}  // namespace
}  // namespace softsim
