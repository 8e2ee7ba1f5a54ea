// When two parts first meet (spec 17.5). Each advance is as long as no corner of one can cross the plane that parts it
// from the other, so nothing is passed through, and a near miss stays a miss.
#include <algorithm>
#include <cmath>

#include "softsim/vr/tick.hpp"

namespace softsim::vr {
namespace {

struct Corner {
  double rate_m_s = 0;    ///< Along the normal.
  double whirl_m_s2 = 0;  ///< The most that turning can change that.
  double rise_m = 0;      ///< How far it is behind the nearest point.
};

/// One of a pair, some time into a pass.
class Side {
 public:
  Side(const Tick& tick, std::size_t part, std::size_t shape, double time_s)
      : group_(&tick.group_of(part)), flight_(*group_, time_s), placed_(tick.scratch.placed[shape]) {
    if (group_->count == 0) return;
    const Pose& pose = tick.state.bodies[part].pose;
    placed_ = place(tick.model.parts[shape],
                    {flight_.center_m + flight_.arm_of(pose), multiply(flight_.turn, pose.rotation)});
  }

  [[nodiscard]] const Placed& placed() const { return placed_; }
  [[nodiscard]] const Vec3& fall_m_s2() const { return group_->fall_m_s2; }

  /// `nearest` is its own nearest point, and `away` is 1 if the normal points toward it, or else -1.
  std::span<const Corner> find_corners(const Vec3& normal, const Vec3& nearest, double away) {
    std::size_t count = 0;
    const auto add = [&](const Vec3& point) {
      const Vec3 arm = point - flight_.center_m;
      const Vec3& sweep = group_->sweep_rad_s;
      corners_[count++] = {dot(normal, flight_.velocity_m_s + wedge(sweep, arm)), dot(sweep, sweep) * length(arm),
                           std::max(dot(normal, point - nearest) * away, 0.0)};
    };
    if (group_->count == 0) {
      add(nearest);
    } else if (placed_.core.shape == Shape::box) {
      for (const double x : {-1.0, 1.0}) {
        for (const Vec3& signs : {Vec3{x, -1, -1}, Vec3{x, -1, 1}, Vec3{x, 1, -1}, Vec3{x, 1, 1}}) {
          add(rig::at(placed_.box.frame, rig::by_axis(signs, placed_.box.size_m) * 0.5));
        }
      }
    } else {
      add(placed_.core.start);
      if (placed_.is_long()) add(placed_.core.end);
    }
    return std::span(corners_).first(count);
  }

 private:
  const Group* group_;
  Flight flight_;
  Placed placed_;
  std::array<Corner, 8> corners_;
};

double safe_step_s(Side& a, Side& b, const Reading& reading, double room_m, double limit_s) {
  const double fall_m_s2 = std::max(dot(reading.normal, b.fall_m_s2() - a.fall_m_s2()), 0.0);
  const std::span<const Corner> others = b.find_corners(reading.normal, reading.witness, -1);
  double step_s = limit_s;
  for (const Corner& one : a.find_corners(reading.normal, reading.point, 1)) {
    for (const Corner& other : others) {
      const double apart_m = (room_m + one.rise_m) + other.rise_m;
      const double closing_m_s = other.rate_m_s - one.rate_m_s;
      const double gain_m_s2 = (fall_m_s2 + one.whirl_m_s2) + other.whirl_m_s2;
      const double divisor = closing_m_s + std::sqrt(closing_m_s * closing_m_s + (2 * gain_m_s2) * apart_m);
      if (divisor > 0) step_s = std::min(step_s, (2 * apart_m) / divisor);
    }
  }
  return step_s;
}

}  // namespace

void prepare_sweep(const Tick& tick, double left_s) {
  for (Group& group : tick.scratch.groups) {
    const std::size_t own = group.bodies[0];
    group.sweep_rad_s = group.spin_rad_s;
    if (group.is_free) {
      group.sweep_rad_s = carry(group.tensor, group.spin_rad_s) * (1 / tick.model.bodies[own].across);
      if (tick.scratch.bodies[own].is_falling) group.fall_m_s2 = tick.params().gravity_m_s2;
    }
    for (const std::size_t body : group.members()) {
      const double arm_m = length(tick.state.bodies[body].pose.position_m - group.center_m);
      tick.scratch.bodies[body].speed_m_s = (length(group.velocity_m_s) + length(group.fall_m_s2) * left_s) +
                                            length(group.sweep_rad_s) * (arm_m + tick.model.bodies[body].bound_m);
    }
  }
}

double impact_time(const Tick& tick, std::size_t pair, double limit_s) {
  const auto& [a, b, shape_a, friction, restitution, senses] = tick.model.pairs[pair];
  const double gap_m = tick.scratch.pairs[pair].gap_m;
  const double least_m = gap_m < skin_m ? std::min(gap_m, 0.0) - slop_m : 0;
  if (gap_m - least_m > (tick.scratch.bodies[a].speed_m_s + tick.scratch.bodies[b].speed_m_s) * limit_s) return limit_s;
  double time_s = 0;
  for (int advance = 0; advance < 24; ++advance) {
    Side one(tick, a, shape_a, time_s);
    Side other(tick, b, b, time_s);
    const Reading reading = nearest(one.placed(), other.placed());
    if (reading.gap_m - least_m < 1e-6) break;
    time_s = time_s + safe_step_s(one, other, reading, reading.gap_m - least_m, limit_s);
    if (!(time_s < limit_s)) return limit_s;
  }
  return time_s;
}

}  // namespace softsim::vr
