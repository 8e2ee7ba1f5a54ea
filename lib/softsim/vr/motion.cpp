// A tick's motion: passes that each end at an impact, and then what the pairs have come to (spec 17.6).
#include <algorithm>
#include <utility>

#include "softsim/vr/tick.hpp"

namespace softsim::vr {
namespace {

void place_bodies(const Tick& tick) {
  const Model& model = tick.model;
  for (std::size_t body = 0; body < model.bodies.size(); ++body) {
    tick.scratch.placed[body] = place(model.parts[body], tick.state.bodies[body].pose);
  }
  if (model.parts[model.torso()].shape == Shape::box) {
    tick.scratch.placed.back() = place(model.parts.back(), tick.state.bodies.back().pose);
  }
}

void assign_groups(const Tick& tick) {
  for (std::size_t hand = 0; hand < tick.model.hands(); ++hand) {
    const std::size_t prop = held_by(tick.model, tick.state, hand);
    tick.scratch.group_of[hand] = prop == none ? hand : prop;
  }
}

void gather(const Tick& tick, std::size_t own, bool is_weld) {
  const Model& model = tick.model;
  Scratch& scratch = tick.scratch;
  Group& group = scratch.groups[own] = {};
  if (scratch.group_of[own] != own) return;
  const auto tensor = [&](std::size_t body) { return tensor_of(model.bodies[body], scratch.placed[body].box.frame); };
  const BodyState& body = tick.state.bodies[own];
  group = {.bodies = {own},
           .count = 1,
           .mass_kg = model.parts[own].mass_kg,
           .center_m = body.pose.position_m,
           .velocity_m_s = body.velocity_m_s,
           .spin_rad_s = body.spin_rad_s,
           .tensor = tensor(own)};
  for (std::size_t hand = 0; hand < std::min(own, model.hands()); ++hand) {
    if (scratch.group_of[hand] != own) continue;
    group.bodies[group.count++] = hand;
    const double work_j = take_in(group, model.parts[hand].mass_kg, tensor(hand), tick.state.bodies[hand]);
    if (is_weld) tick.state.ledger.book(Ledger::welds, {}, work_j);
  }
  const Role role = model.bodies[own].role;
  group.is_free = role == Role::prop && group.count == 1;
  group.start_m_s = group.velocity_m_s;
  group.start_rad_s = group.spin_rad_s;
  group.inverse_mass = 1 / group.mass_kg;
  if (role != Role::pad) group.inverse_tensor = matrix_of([&](const Vec3& e) { return back(group.tensor, e); });
}

bool is_joined(const Tick& tick, const Pair& pair) {
  return tick.scratch.group_of[pair.a] == tick.scratch.group_of[pair.b];
}

bool is_live(const Tick& tick, std::size_t index) {
  const Pair& pair = tick.model.pairs[index];
  return !pair.senses && !is_joined(tick, pair) && tick.state.standings[index] != standing::touching;
}

Reading nearest_of(const Tick& tick, std::size_t index) {
  const Pair& pair = tick.model.pairs[index];
  return nearest(tick.scratch.placed[pair.shape_a], tick.scratch.placed[pair.b]);
}

void set_standing(const Tick& tick, std::size_t index, double now) {
  const double before = std::exchange(tick.state.standings[index], now);
  if (before == now) return;
  const Pair& pair = tick.model.pairs[index];
  if (before == standing::in_contact) tick.note(Event::Kind::contact_end, pair.a, pair.b);
  if (before == standing::touching) tick.note(Event::Kind::touch_end, pair.a, pair.b);
  if (now == standing::touching) tick.note(Event::Kind::touch_begin, pair.a, pair.b);
  if (now != standing::in_contact) return;
  const Scratch::OfPair& found = tick.scratch.pairs[index];
  tick.state.events.push_back(
      {tick.number, Event::Kind::contact_begin, pair.a, pair.b, found.point_m, found.speed_m_s, found.impulse_n_s});
}

/// A hand that is put inside something passes through it until it is clear.
void let_fresh_bodies_through(const Tick& tick) {
  for (std::size_t index = 0; index < tick.model.pairs.size(); ++index) {
    const Pair& pair = tick.model.pairs[index];
    const bool is_fresh = tick.scratch.bodies[pair.a].is_fresh || tick.scratch.bodies[pair.b].is_fresh;
    if (is_fresh && is_live(tick, index) && nearest_of(tick, index).gap_m < -slop_m) {
      set_standing(tick, index, standing::touching);
    }
  }
}

void fly(const Tick& tick, const Group& group, double time_s) {
  const Flight flight(group, time_s);
  const Vec3 weight_n = group.fall_m_s2 * group.mass_kg;
  tick.state.ledger.book(Ledger::gravity, weight_n * time_s,
                         dot(weight_n, group.velocity_m_s + flight.velocity_m_s) * (0.5 * time_s));
  for (const std::size_t index : group.members()) {
    BodyState& body = tick.state.bodies[index];
    const Vec3 arm = flight.arm_of(body.pose);
    body.pose.position_m = flight.center_m + arm;
    if (group.is_free) {
      const Vec3 roll = group.spin_rad_s - group.sweep_rad_s;
      body.pose.rotation = normalise(product(flight.turn, turned(roll * time_s), body.pose.rotation));
      body.velocity_m_s = flight.velocity_m_s;
      body.spin_rad_s = group.sweep_rad_s + rotate(flight.turn, roll);
    } else {
      body.pose.rotation = normalise(multiply(flight.turn, body.pose.rotation));
      body.velocity_m_s = flight.velocity_m_s + wedge(group.spin_rad_s, arm);
      body.spin_rad_s = group.spin_rad_s;
    }
  }
}

void find_contacts(const Tick& tick, double left_s) {
  tick.scratch.contacts.clear();
  for (std::size_t pair = 0; pair < tick.model.pairs.size(); ++pair) {
    if (!is_live(tick, pair)) continue;
    const Reading reading = nearest_of(tick, pair);
    tick.scratch.pairs[pair].gap_m = reading.gap_m;
    if (reading.gap_m < skin_m) add_contacts(tick, pair, reading, left_s);
  }
}

void book_impulses(const Tick& tick, const Group& group) {
  const bool is_pad = tick.model.bodies[group.bodies[0]].role == Role::pad;
  tick.state.ledger.book(Ledger::gravity, group.weight.linear_n_s, group.work_of(group.weight));
  tick.state.ledger.book(is_pad ? Ledger::pads : Ledger::actuators, group.drive.linear_n_s, group.work_of(group.drive));
}

/// Returns how long it lasts.
double take_pass(const Tick& tick, std::size_t pass, double left_s) {
  const std::size_t bodies = tick.model.bodies.size();
  const std::span<Group> groups = std::span(tick.scratch.groups).first(bodies);
  for (std::size_t body = 0; body < bodies; ++body) gather(tick, body, pass == 1 && tick.has_weld);
  find_contacts(tick, left_s);
  for (Group& group : pass == 1 ? groups : std::span<Group>()) {
    if (group.is_free) tick.scratch.bodies[group.bodies[0]].is_falling = true;
    if (group.count == 0 || group.is_free) continue;
    const Vec3 spin_rad_s = group.spin_rad_s;
    steer(tick, group);
    tick.scratch.bodies[group.bodies[0]].steered_m_s = group.velocity_m_s - group.start_m_s;
    tick.scratch.bodies[group.bodies[0]].steered_rad_s = group.spin_rad_s - spin_rad_s;
  }
  resolve_contacts(tick, left_s);
  for (const Group& group : groups) book_impulses(tick, group);
  prepare_sweep(tick, left_s);
  const bool is_last = pass == 16 + 2 * bodies;
  tick.state.is_unswept |= is_last;
  double time_s = left_s;
  for (std::size_t pair = 0; pair < tick.model.pairs.size() && !is_last; ++pair) {
    if (is_live(tick, pair)) time_s = impact_time(tick, pair, time_s);
  }
  for (const Group& group : groups) fly(tick, group, time_s);
  place_bodies(tick);
  return time_s;
}

/// Returns whether anything moved.
bool push_out(const Tick& tick) {
  bool has_moved = false;
  for (std::size_t index = 0; index < tick.model.pairs.size(); ++index) {
    if (!is_live(tick, index)) continue;
    const Reading reading = nearest_of(tick, index);
    if (!(reading.gap_m < -1e-9)) continue;
    const Group& a = tick.group_of(tick.model.pairs[index].a);
    const Group& b = tick.group_of(tick.model.pairs[index].b);
    const Vec3 v = reading.normal * (-reading.gap_m / (a.inverse_mass + b.inverse_mass));
    const auto place_of = [&](std::size_t body) -> Vec3& { return tick.state.bodies[body].pose.position_m; };
    for (const std::size_t body : a.members()) place_of(body) = place_of(body) + v * a.inverse_mass;
    for (const std::size_t body : b.members()) place_of(body) = place_of(body) - v * b.inverse_mass;
    place_bodies(tick);
    has_moved = true;
  }
  return has_moved;
}

double standing_of(const Tick& tick, std::size_t pair) {
  if (is_joined(tick, tick.model.pairs[pair])) return standing::apart;
  if (!is_live(tick, pair)) return nearest_of(tick, pair).gap_m < 0 ? standing::touching : standing::apart;
  const bool is_in_contact =
      tick.scratch.pairs[pair].impulse_n_s > 0 ||
      (tick.state.standings[pair] == standing::in_contact && nearest_of(tick, pair).gap_m < skin_m);
  return is_in_contact ? standing::in_contact : standing::apart;
}

}  // namespace

void move_bodies(const Tick& tick) {
  Scratch& scratch = tick.scratch;
  for (const std::size_t pad : tick.model.pads)
    tick.state.bodies[pad].pose.rotation = scratch.bodies[pad].target.rotation;
  assign_groups(tick);
  place_bodies(tick);
  let_fresh_bodies_through(tick);
  for (Scratch::OfPair& pair : scratch.pairs) pair.impulse_n_s = 0;
  double left_s = tick.step_s;
  for (std::size_t pass = 1; left_s > 0; ++pass) left_s = left_s - take_pass(tick, pass, left_s);
  for (int round = 0; round < 4 && push_out(tick);) ++round;
  for (std::size_t pair = 0; pair < scratch.pairs.size(); ++pair) set_standing(tick, pair, standing_of(tick, pair));
  for (std::size_t body = 0; body < tick.model.bodies.size(); ++body) {
    tick.state.bodies[body].contact_force_n = scratch.bodies[body].pushed_n_s * (1 / tick.step_s);
  }
}

}  // namespace softsim::vr
