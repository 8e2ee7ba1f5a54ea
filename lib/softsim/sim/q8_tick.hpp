#pragma once

#include <algorithm>
#include <cstdint>

#include "softsim/scene/model.hpp"

/// One tick of a q8 point, through its sub-steps and under the speed cap (spec 11.4 and 11.5).
namespace softsim {

struct Q8Substep {
  q8::Stages stages;
  q8::Q8Vec velocity{};  ///< After the speed cap. Like those of `stages`, it is for each sub-step.
};

struct Q8Outcome {
  q8::Fault fault = q8::Fault::none;  ///< If there is one, the state means nothing.
  Marks marks = 0;
};

/// Of one of `count` sub-steps.
inline q8::Spring spring_of(const Model& model, const Point& point, std::int64_t count) {
  return point.is_adaptive() ? q8::capped(q8::carried(point.params, count)) : model.springs[point.slot];
}

/// The speed cap, in Q8 for each of `count` sub-steps.
inline q8::Q8 speed_limit(const Model& model, std::int64_t count) {
  const double limit =
      ((model.speed_cap_m_s / (model.rate_hz * static_cast<double>(count))) / model.unit_m) * q8::per_unit;
  return static_cast<q8::Q8>(std::min(limit, 0x1p30));
}

/// `spring` is that of `spring_of`, and `anchor` is that of the row. `arc` may be null if `count` is 1.
/// It calls `visit` with each `Q8Substep` that has no fault.
template <typename Visit>
Q8Outcome step_q8(const Model& model, const Point& point, const q8::Spring& spring, std::int64_t count, const Arc* arc,
                  const q8::Q8Vec& anchor, q8::State& state, Waypoints& waypoints, const Visit& visit) {
  Q8Outcome outcome;
  const auto take = [&](const q8::Q8Vec& toward) {
    Q8Substep substep{q8::stages(spring, state, toward)};
    outcome.fault = substep.stages.fault;
    if (outcome.fault != q8::Fault::none) return false;
    state = q8::to_state(substep.stages.snapped, toward);
    if (substep.stages.hit_clamp) outcome.marks |= mark::clamped;
    if (model.has_cap() && q8::apply_cap(state.velocity, speed_limit(model, count))) outcome.marks |= mark::capped;
    substep.velocity = state.velocity;
    visit(substep);
    return true;
  };
  if (count == 1) {
    take(anchor);
    return outcome;
  }
  for (q8::Q8& speed : state.velocity) speed /= count;
  waypoints.aim(*arc, count);
  const Vec3 start_m = place_of(point, arc->from);
  const auto on_the_way = [&](std::int64_t done) {
    return to_anchor(model, point, start_m + waypoints.travel(done).at(point.offset_m.value_or(Vec3{})));
  };
  for (std::int64_t done = 1; done <= count; ++done) {
    if (!take(done == count ? anchor : on_the_way(done))) return outcome;
  }
  for (q8::Q8& speed : state.velocity) speed *= count;
  if (!q8::square_fits(state.velocity)) outcome.fault = q8::Fault::jump;
  return outcome;
}

}  // namespace softsim
