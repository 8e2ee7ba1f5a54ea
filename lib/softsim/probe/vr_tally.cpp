#include "softsim/probe/vr_tally.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <cmath>
#include <utility>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/probe/solid.hpp"

namespace softsim {
namespace {

constexpr double longest_trail_s = 10;
constexpr double most_visits = 8192;
constexpr double least_lag_m = 1e-9;

/// The least time in which the target has moved as far as `lag_m`, or `most_s` if that is less.
double delay_of(std::span<const VrTally::Visit> trail, std::int64_t tick, double lag_m, double most_s) {
  if (lag_m <= least_lag_m) return 0;
  const auto visit = [&](std::int64_t back) { return trail[static_cast<std::size_t>(tick - back) % trail.size()]; };
  double moved_m = 0;
  double ago_s = 0;
  for (std::int64_t back = 1; back <= std::min(tick, std::ssize(trail) - 1) && ago_s < most_s; back += 1 + back / 256) {
    const double newer_m = std::exchange(moved_m, length(visit(0).place_m - visit(back).place_m));
    const double newer_s = std::exchange(ago_s, visit(0).time_s - visit(back).time_s);
    if (moved_m >= lag_m) return std::min(std::lerp(newer_s, ago_s, (lag_m - newer_m) / (moved_m - newer_m)), most_s);
  }
  return most_s;
}

void add_ghost(const vr::BodyState& body, bool is_ghost, double step_s, ChaserTally& tally) {
  if (body.contact_force_n != Vec3{} && is_ghost) {
    tally.is_held_back = true;
    tally.free_s = tally.free_speed_m_s = 0;
  } else if (tally.is_held_back) {
    tally.free_s += step_s;
    tally.free_speed_m_s = std::max(tally.free_speed_m_s, length(body.velocity_m_s));
    tally.recovery_s = std::max(tally.recovery_s, tally.free_s);
    tally.release_speed_m_s = std::max(tally.release_speed_m_s, tally.free_speed_m_s);
    tally.is_held_back = is_ghost;
  }
  tally.spell_s = is_ghost ? tally.spell_s + step_s : 0;
  tally.ghost_s += is_ghost ? step_s : 0;
  tally.longest_spell_s = std::max(tally.longest_spell_s, tally.spell_s);
}

/// By a distance function that shares no arithmetic with the solver. `a` is round.
double overlap_m(const vr::Part& a, const Pose& at, const vr::Part& b, const Pose& other) {
  const auto half_of = [](const vr::Part& part) {
    Vec3 half;
    half[part.axis] = part.length_m / 2;
    return half;
  };
  const double reach_m = a.radius_m + a.length_m / 2 + b.radius_m + (b.length_m + length(b.size_m)) / 2;
  if (b.shape != vr::Shape::plane && length(at.position_m - other.position_m) > reach_m) return 0;
  const bool is_box = b.shape == vr::Shape::box;
  const rig::Collider collider{.shape = b.shape,
                               .offset_m = half_of(b) * -1,
                               .tail_m = half_of(b),
                               .normal = b.normal,
                               .radius_m = b.radius_m,
                               .size_m = b.size_m,
                               .rotation = is_box ? other.rotation : Quat{}};
  const Vec3 half = rotate(at.rotation, half_of(a));
  return a.radius_m + Solid(collider, rig::frame_of(other.rotation, other.position_m))
                          .depth(as_eigen(at.position_m - half), as_eigen(at.position_m + half), -a.radius_m);
}

void add_pairs(const vr::Model& model, const vr::State& now, std::int64_t tick, double step_s,
               std::span<BodyTally> bodies) {
  const auto mover_of = [&](std::size_t part) {
    const std::size_t held = part < model.hands() ? vr::held_by(model, now, part) : vr::none;
    return held == vr::none ? part : held;
  };
  std::bitset<vr::most_parts> is_passing;
  for (std::size_t index = 0; index < model.pairs.size(); ++index) {
    const auto& [a, b, shape_a, friction, restitution, senses] = model.pairs[index];
    if (mover_of(a) == b) bodies[a].in_hand = b;
    if (senses || mover_of(a) == mover_of(b)) continue;
    if (now.standings[index] == vr::standing::touching) {
      if (bodies[a].in_hand != b) is_passing.set(a).set(b);
      continue;
    }
    if (bodies[a].in_hand == b) bodies[a].in_hand = vr::none;
    const bool is_body = b < bodies.size();
    const double depth_m = overlap_m(model.parts[shape_a], now.bodies[a].pose, model.parts[b],
                                     is_body ? now.bodies[b].pose : model.parts[b].pose);
    bodies[a].penetration.offer(depth_m, tick, b);
    if (is_body) bodies[b].penetration.offer(depth_m, tick, a);
  }
  for (std::size_t body = 0; body < bodies.size(); ++body) bodies[body].passing_s += is_passing[body] ? step_s : 0;
}

}  // namespace

VrTally::VrTally(const Model& model)
    : chasers(model.vr.steered.size()),
      trails(chasers.size() * (2 + static_cast<std::size_t>(std::min(longest_trail_s * model.rate_hz, most_visits)))),
      bodies(model.vr.bodies.size()) {}

void VrWatcher::add(const Block& block) {
  if (block.vr.empty()) return;
  const vr::Model& model = job_->model.vr;
  const bool is_first = last_.bodies.empty();
  for (std::size_t row = 0; row < block.rows; ++row) {
    const std::int64_t tick = block.tick_of(row);
    for (std::size_t slot = 0; slot < model.steered.size(); ++slot) {
      const std::span<VrTally::Visit> trail = trail_of(slot);
      trail[static_cast<std::size_t>(tick) % trail.size()] = {
          block.vr[row].bodies[model.steered[slot]].target.position_m, job_->time_s(tick)};
    }
    if (row > 0 || !is_first) add_row(row == 0 ? last_ : block.vr[row - 1], block.vr[row], tick);
  }
  last_ = block.vr.back();
}

void VrWatcher::add_row(const vr::State& before, const vr::State& now, std::int64_t tick) {
  const vr::Model& model = job_->model.vr;
  for (std::size_t index = 0; index < model.bodies.size(); ++index) {
    const vr::BodyState& body = now.bodies[index];
    if (!std::isfinite(length(body.pose.position_m) + dot(body.pose.rotation, body.pose.rotation))) {
      throw Error(fmt::format("tick {}, body {}", tick, in_quotes(model.parts[index].name)),
                  "it is no longer at a finite place", "Check its mass, size and spin, and the recording's units");
    }
    BodyTally& tally = tally_->bodies[index];
    tally.contact_force.offer(length(body.contact_force_n), tick);
    tally.offset_m = std::max(tally.offset_m, body.lag_m());
  }
  for (std::size_t slot = 0; slot < model.steered.size(); ++slot) add_chaser(slot, before, now, tick);
  add_pairs(model, now, tick, job_->step_s(tick), tally_->bodies);
  tally_->events.insert(tally_->events.end(), now.events.begin(), now.events.end());
  tally_->ledger.add(model, before, now, tick, job_->step_s(tick));
  tally_->unswept_ticks += now.is_unswept ? 1 : 0;
}

void VrWatcher::add_chaser(std::size_t slot, const vr::State& before, const vr::State& now, std::int64_t tick) {
  const vr::Model& model = job_->model.vr;
  const vr::BodyState& body = now.bodies[model.steered[slot]];
  ChaserTally& tally = tally_->chasers[slot];
  const double lag_m = body.lag_m();
  tally.lag_m.add(lag_m);
  tally.lag.offer(lag_m, tick);
  tally.lag_squares += lag_m * lag_m;
  // No body grows later faster than time passes, however still its target is.
  tally.late_s = delay_of(trail_of(slot), tick, lag_m, tally.late_s + job_->step_s(tick));
  tally.delay_s.add(tally.late_s);
  tally.twist_rad =
      std::max(tally.twist_rad, length(vr::angle_of(multiply(body.target.rotation, inverse(body.pose.rotation)))));
  tally.force_n = std::max(tally.force_n, length(body.force_n));
  tally.torque_n_m = std::max(tally.torque_n_m, length(body.torque_n_m));
  tally.force_budget_ticks += body.is_at_force_budget ? 1 : 0;
  tally.torque_budget_ticks += body.is_at_torque_budget ? 1 : 0;
  add_ghost(body, lag_m > model.bodies[model.steered[slot]].drive.ghost_m, job_->step_s(tick), tally);
  const auto jumps = [&](const vr::Move& move) { return !move.lasts() && move.when.tick == tick; };
  if (std::ranges::none_of(model.params.play_space.moves, jumps)) add_displays(slot, before, now, tick);
}

// A display shows what the last tick left, while the target and the play space have moved on.
void VrWatcher::add_displays(std::size_t slot, const vr::State& before, const vr::State& now, std::int64_t tick) {
  const vr::Model& model = job_->model.vr;
  const vr::BodyState& shown = before.bodies[model.steered[slot]];
  ChaserTally& tally = tally_->chasers[slot];
  const double rate_hz = model.params.display_hz;
  const double start_s = job_->time_s(tick - 1);
  const auto first_from = [&](double time_s) { return std::llround(std::ceil(time_s * rate_hz - 1e-6)); };
  const auto& [origin_m, turn] = before.play_space;
  const Quat& next = now.play_space.rotation;
  const Vec3 inside_m = rotate(inverse(turn), shown.pose.position_m - origin_m);
  for (auto frame = first_from(start_s); frame < first_from(job_->time_s(tick)); ++frame) {
    const double share = (static_cast<double>(frame) / rate_hz - start_s) / job_->step_s(tick);
    const Vec3 target_m = lerp(shown.target.position_m, now.bodies[model.steered[slot]].target.position_m, share);
    const Vec3 carried_m = lerp(origin_m, now.play_space.position_m, share) +
                           rotate(slerp(turn, dot(turn, next) < 0 ? -next : next, share), inside_m);
    tally.shown_in_world_m = std::max(tally.shown_in_world_m, length(shown.pose.position_m - target_m));
    tally.shown_in_play_space_m = std::max(tally.shown_in_play_space_m, length(carried_m - target_m));
  }
}

std::span<VrTally::Visit> VrWatcher::trail_of(std::size_t slot) const {
  const std::size_t size = tally_->trails.size() / tally_->chasers.size();
  return std::span(tally_->trails).subspan(slot * size, size);
}

}  // namespace softsim
