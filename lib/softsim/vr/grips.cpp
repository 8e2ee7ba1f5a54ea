// What is put in its place, let go or taken hold of before the bodies move (spec 16.6).
#include <algorithm>

#include "softsim/vr/tick.hpp"

namespace softsim::vr {
namespace {

void let_go(const Tick& tick, std::size_t hand, Event::Kind why) {
  const std::size_t prop = held_by(tick.model, tick.state, hand);
  if (prop == none) return;
  tick.note(why, hand, prop);
  tick.state.hands[hand].holds = -1;
  tick.state.hands[hand].strain_s = 0;
  tick.scratch.bodies[hand].is_fresh = true;
}

void put_on_target(const Tick& tick, std::size_t index, const Vec3& velocity_m_s) {
  BodyState& body = tick.state.bodies[index];
  tick.put_by_hand([&] {
    body.pose = body.target;
    body.velocity_m_s = velocity_m_s;
    body.spin_rad_s = {};
  });
  tick.scratch.bodies[index].is_fresh = tick.model.bodies[index].role != Role::pad;
}

void reseat_chaser(const Tick& tick, std::size_t index) {
  const Body& body = tick.model.bodies[index];
  const std::size_t tracker = body.role == Role::hand ? body.tracker : tick.model.head_tracker;
  if (body.role != Role::pad && std::ranges::count(tick.scratch.reseated, tracker) == 0) return;
  if (body.role == Role::hand) let_go(tick, index, Event::Kind::release);
  tick.state.bodies[index].target = tick.scratch.bodies[index].target;
  tick.state.bodies[index].drift_m_s = {};
  put_on_target(tick, index, {});
}

bool is_past_snap(const Tick& tick, std::size_t body) {
  return tick.state.bodies[body].lag_m() > tick.model.bodies[body].drive.snap_m.value_or(HUGE_VAL);
}

void snap(const Tick& tick, std::size_t body) {
  if (!is_past_snap(tick, body) || (body < tick.model.hands() && tick.state.hands[body].holds >= 0)) return;
  tick.note(Event::Kind::snap, body, none);
  put_on_target(tick, body, tick.drift_of(body));
}

void test_grip(const Tick& tick, std::size_t index) {
  const Grip& grip = tick.params().grip;
  HandState& hand = tick.state.hands[index];
  if (hand.holds < 0) return;
  const double stretch_m = tick.state.bodies[index].lag_m();
  hand.strain_s = stretch_m > grip.strain_m ? hand.strain_s + tick.step_s : 0;
  if (stretch_m > grip.break_m) {
    let_go(tick, index, Event::Kind::break_far);
  } else if (tick.state.hands[1 - index].holds == hand.holds && stretch_m > grip.two_hand_break_m) {
    let_go(tick, index, Event::Kind::break_two_hands);
  } else if (is_past_snap(tick, index)) {
    let_go(tick, index, Event::Kind::break_snap);
  } else if (stretch_m > grip.strain_m && hand.strain_s >= grip.strain_s - 1e-9) {
    let_go(tick, index, Event::Kind::break_strain);
  }
}

std::size_t nearest_prop(const Tick& tick, std::size_t hand) {
  const auto placed = [&](std::size_t body) { return place(tick.model.parts[body], tick.state.bodies[body].pose); };
  std::size_t found = none;
  double least_m = tick.params().grip.reach_m;
  for (const std::size_t prop : tick.model.props) {
    if (const double gap_m = nearest(placed(hand), placed(prop)).gap_m; gap_m < least_m) {
      least_m = gap_m;
      found = prop;
    }
  }
  return found;
}

}  // namespace

void settle_grips(Tick& tick) {
  const Model& model = tick.model;
  if (!tick.scratch.reseated.empty()) {
    for (const std::size_t chaser : model.chasers) reseat_chaser(tick, chaser);
  }
  for (const std::size_t body : model.steered) snap(tick, body);
  for (std::size_t hand = 0; hand < model.hands(); ++hand) test_grip(tick, hand);
  for (std::size_t hand = 0; hand < model.hands(); ++hand) {
    const TimedHold& grab = latest_of(model.schedules[hand].grabs, tick.number);
    if (grab.tick == tick.number || grab.end_tick == tick.number) let_go(tick, hand, Event::Kind::release);
  }
  for (std::size_t hand = 0; hand < model.hands(); ++hand) {
    const TimedHold& grab = latest_of(model.schedules[hand].grabs, tick.number);
    if (grab.tick != tick.number) continue;
    const std::size_t prop = grab.prop == none ? nearest_prop(tick, hand) : grab.prop;
    tick.note(prop == none ? Event::Kind::miss : Event::Kind::grab, hand, prop);
    if (prop == none) continue;
    tick.state.hands[hand].holds = static_cast<double>(prop - model.hands());
    tick.has_weld = true;
  }
}

}  // namespace softsim::vr
