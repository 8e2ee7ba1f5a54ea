#include "softsim/probe/sleep_trials.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "softsim/probe/matched_rig.hpp"

namespace softsim {

SleepTrials try_sleep(const Plant& plant, std::int64_t most_steps) {
  MatchedRig rig(plant, matched_of(plant), plant.spring.snap);
  const matched::Spring& spring = rig.spring();
  SleepTrials result{.start_m = std::isfinite(spring.clamp_m) ? spring.clamp_m : 1};
  if (spring.rest_m == 0) {
    result.verdict = std::ranges::count(spring.branch, 0.0, &matched::Branch::c) > 0 ? "cycles" : "decays";
    return result;
  }
  const double omega = std::sqrt(std::ranges::max(spring.branch, {}, &matched::Branch::k).k);
  std::int64_t ticks_left = most_steps / matched::substeps_for(spring, plant.substeps, 1 / plant.rate_hz);
  for (const Vec3& way : {Vec3{1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0.48, -0.6, 0.64}}) {
    const Vec3 across{way.y, way.z, way.x};
    for (const double kick : {0, 2}) {
      rig.start(way * result.start_m, across * (kick * omega * result.start_m));
      std::int64_t ticks = 0;
      for (; !rig.is(mark::asleep) && ticks_left > 0; ++ticks, --ticks_left) rig.step();
      ++result.trials;
      if (!rig.is(mark::asleep)) continue;
      ++result.slept;
      result.worst_ticks = std::max(result.worst_ticks, ticks);
    }
  }
  result.verdict = result.slept == result.trials ? "rests" : "unproved";
  return result;
}

Json to_json(const SleepTrials& trials) {
  return {{"trials", trials.trials},
          {"slept", trials.slept},
          {"worst_ticks", trials.worst_ticks},
          {"start_m", trials.start_m}};
}

}  // namespace softsim
