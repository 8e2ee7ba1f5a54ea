#include <algorithm>

#include "softsim/trace/trace.hpp"

namespace softsim {

Pose pose_at(const Tracker& tracker, double time_s) {
  const auto after = std::ranges::upper_bound(tracker.samples, time_s, {}, &Sample::time_s);
  if (after == tracker.samples.begin()) return after->pose;
  const Sample& before = *std::prev(after);
  if (after == tracker.samples.end() || before.time_s == time_s) return before.pose;
  const auto known = std::ranges::lower_bound(tracker.breaks, before.time_s, {}, &Break::begin_s);
  if (known != tracker.breaks.end() && known->begin_s == before.time_s) return before.pose;
  const double share = (time_s - before.time_s) / (after->time_s - before.time_s);
  return {lerp(before.pose.position_m, after->pose.position_m, share),
          tracker.has_rotation ? slerp(before.pose.rotation, after->pose.rotation, share) : Quat{}};
}

}  // namespace softsim
