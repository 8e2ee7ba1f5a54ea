#include "softsim/probe/matched_laws.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "softsim/probe/matched_ledger.hpp"
#include "softsim/probe/matched_rig.hpp"

namespace softsim {
namespace {

constexpr int law_ticks = 2048;

/// Releases, and kicks that reach far past the clamp, on each axis alone and on all three.
Json try_passivity(const Plant& plant) {
  MatchedRig rig(plant, weightless(plant), false);
  const double reach_m = std::min(rig.spring().clamp_m, 1.0);
  const double omega = std::sqrt(rig.spring().branch[2].k);
  std::int64_t ticks = 0;
  std::array<double, 2> gains{};  // Off the clamp, and on it.
  for (const Vec3& way : {Vec3{1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, -1}, {0.5, -0.5, 0.5}}) {
    for (const auto& [offset, kick] : {std::pair(0.9, 0.0), {0, 0.5}, {0, 4}}) {
      rig.start(way * (offset * reach_m), way * (kick * std::max(reach_m, 0.001) * omega));
      const double least = 1e-30 * rig.energy();
      for (int tick = 0; tick < law_ticks / 4 && rig.energy() > least; ++tick, ++ticks) {
        const double before = rig.energy();
        rig.step();
        double& gain = gains[rig.is(mark::clamped) ? 1 : 0];
        gain = std::max(gain, rig.energy() / before - 1);
      }
    }
  }
  return {{"holds", std::ranges::max(gains) <= matched_tolerance},
          {"stable", true},
          {"ticks", ticks},
          {"gain_share", gains[0]},
          {"clamp_gain_share", gains[1]},
          {"bound_share", matched_tolerance}};
}

Json try_undamped(const Plant& plant) {
  matched::Params params = unconfined(plant);
  params.zeta = params.air_drag_per_s = {};
  MatchedRig twin(plant, params, plant.spring.snap);
  bool stops = false;
  double drift = 0;
  for (const double speed_m_s : {1.0, 1e-9}) {
    twin.start({}, Vec3{1, 1, -1} * speed_m_s);
    const double first = twin.energy();
    for (int tick = 0; tick < law_ticks; ++tick) {
      twin.step();
      stops = stops || twin.is(mark::asleep);
      drift = std::max(drift, std::abs(twin.energy() / first - 1));
    }
  }
  return {{"holds", !stops && drift <= matched_tolerance},
          {"stops", stops},
          {"drift", drift},
          {"bound", matched_tolerance}};
}

/// The anchor keeps to whole 2^-20 m, so that the far one is exactly the near one, moved.
Json try_invariance(const Plant& plant) {
  const auto on_grid = [](double metres) { return std::round(metres * 0x1p20) * 0x1p-20; };
  const auto in_mirror = [](const Vec3& v) { return Vec3{-v.x, v.y, -v.z}; };
  const Vec3 far{1e5, -1e5, 1e5};
  MatchedRig near(plant, weightless(plant), false);
  MatchedRig moved = near;
  MatchedRig mirrored = near;
  moved.start({}, {}, far);
  std::optional<std::int64_t> moved_tick;
  std::optional<std::int64_t> mirrored_tick;
  for (int tick = 1; tick <= law_ticks / 4; ++tick) {
    const Vec3 anchor{on_grid(0.05 * std::sin(0.2 * tick)), on_grid(0.04 * std::sin(0.31 * tick)),
                      on_grid(0.01 * tick)};
    near.step(anchor);
    moved.step(anchor + far);
    mirrored.step(in_mirror(anchor));
    if (!moved_tick && moved.offset_m() != near.offset_m()) moved_tick = tick;
    if (!mirrored_tick && mirrored.offset_m() != in_mirror(near.offset_m())) mirrored_tick = tick;
  }
  return invariance_to_json(moved_tick, mirrored_tick);
}

}  // namespace

Lag measure_matched_lag(const Plant& plant, std::size_t axis, double speed_m_s) {
  MatchedRig rig(plant, weightless(plant), false);
  const matched::Branch& branch = rig.spring().branch[q8::branch_of(axis, -1)];
  Lag lag{axis, speed_m_s, branch.drag * speed_m_s / branch.k};
  double behind_m = 0;
  for (int tick = 1; tick <= 2 * law_ticks; ++tick) {
    rig.step(along_axis(axis, speed_m_s * tick / plant.rate_hz));
    if (tick <= law_ticks) continue;
    // Under a Hann window, so that what is left of the start's ringing averages out.
    behind_m -= rig.offset_m()[axis] * (1 - std::cos(2 * std::numbers::pi * tick / law_ticks)) / law_ticks;
    lag.clamp_share += rig.is(mark::clamped) ? 1.0 / law_ticks : 0;
  }
  lag.measured_m = behind_m;
  return lag;
}

Json matched_laws_report(const Plant& plant, std::span<const double> speeds_m_s) {
  Json report{{"holds", true},
              {"passivity", try_passivity(plant)},
              {"undamped", try_undamped(plant)},
              {"invariance", try_invariance(plant)},
              {"lag", Json::array()}};
  for (const char* law : {"passivity", "undamped", "invariance"}) {
    if (report[law]["holds"] == false) report["holds"] = false;
  }
  for (const double speed_m_s : speeds_m_s) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      report["lag"].push_back(to_json(measure_matched_lag(plant, axis, speed_m_s)));
  }
  return report;
}

}  // namespace softsim
