// The impulses between parts that are in contact (spec 17.6, steps 2, 4 and 5).
#include <algorithm>
#include <cmath>

#include "softsim/vr/tick.hpp"

namespace softsim::vr {
namespace {

double give_along(const Contact& contact, const Vec3& direction) {
  const auto of = [&](const Group& group, const Vec3& arm) {
    const Vec3 lever = wedge(arm, direction);
    return group.inverse_mass + dot(lever, carry(group.inverse_tensor, lever));
  };
  return of(*contact.a, contact.arm_a) + of(*contact.b, contact.arm_b);
}

void add_contact(const Tick& tick, std::size_t index, const Reading& reading, double left_s) {
  const Pair& pair = tick.model.pairs[index];
  Contact contact{index, &tick.group_of(pair.a), &tick.group_of(pair.b),
                  reading.point - reading.normal * tick.model.parts[pair.shape_a].radius_m, reading.normal};
  contact.arm_a = contact.point_m - contact.a->center_m;
  contact.arm_b = contact.point_m - contact.b->center_m;
  const auto& [x, y, z, origin] = rig::identity;
  contact.normal_give = give_along(contact, contact.normal);
  contact.tangent_give =
      (((give_along(contact, x) + give_along(contact, y)) + give_along(contact, z)) - contact.normal_give) * 0.5;
  contact.approach_m_s = -dot(contact.relative(), contact.normal);
  // What this tick's steering has added does not bounce, or a hand would buzz on a wall that it leans on.
  const auto steered = [&](std::size_t part, const Vec3& arm) {
    const Scratch::OfBody& own = tick.scratch.bodies[tick.scratch.group_of[part]];
    return own.steered_m_s + wedge(own.steered_rad_s, arm);
  };
  const double driven_m_s = dot(steered(pair.b, contact.arm_b) - steered(pair.a, contact.arm_a), contact.normal);
  const double blow_m_s = contact.approach_m_s - std::max(driven_m_s, 0.0);
  const bool bounces = pair.restitution > 0 && blow_m_s > tick.params().bounce_m_s;
  contact.goal_m_s = bounces ? pair.restitution * blow_m_s : -(std::max(reading.gap_m, 0.0) / left_s);
  tick.scratch.contacts.push_back(contact);
}

/// A prop that would not get clear in this tick takes the rest of its weight at once, for its contacts to bear.
void weigh(const Tick& tick, double left_s) {
  Scratch& scratch = tick.scratch;
  const Vec3& gravity = tick.params().gravity_m_s2;
  for (const Contact& contact : scratch.contacts) {
    if (!(std::max(dot(contact.relative(), contact.normal), contact.goal_m_s) < length(gravity) * left_s)) continue;
    const Pair& pair = tick.model.pairs[contact.pair];
    scratch.bodies[pair.a].is_supported = scratch.bodies[pair.b].is_supported = true;
  }
  for (const std::size_t prop : tick.model.props) {
    if (!scratch.bodies[prop].is_supported || !scratch.bodies[prop].is_falling) continue;
    scratch.bodies[prop].is_falling = false;
    Group& group = scratch.groups[prop];
    group.weight = {gravity * (left_s * group.mass_kg)};
    group.velocity_m_s = group.velocity_m_s + gravity * left_s;
  }
}

void push_apart(const Contact& contact, const Vec3& impulse) {
  contact.a->kick(impulse, wedge(contact.arm_a, impulse));
  contact.b->kick(impulse * -1, wedge(contact.arm_b, impulse * -1));
}

/// Returns how much it changed a speed.
double relax(Contact& contact, double friction) {
  const Vec3& n = contact.normal;
  const double push =
      std::max(contact.push_n_s + (contact.goal_m_s - dot(contact.relative(), n)) / contact.normal_give, 0.0);
  push_apart(contact, n * (push - contact.push_n_s));
  const Vec3 rub =
      cap(contact.rub_n_s - flat(contact.relative(), n) * (1 / contact.tangent_give), friction * push).value;
  push_apart(contact, rub - contact.rub_n_s);
  const double change_m_s = std::max(std::abs(push - contact.push_n_s) * contact.normal_give,
                                     length(rub - contact.rub_n_s) * contact.tangent_give);
  contact.push_n_s = push;
  contact.rub_n_s = rub;
  return change_m_s;
}

void book_contact(const Tick& tick, const Contact& contact) {
  Scratch& scratch = tick.scratch;
  Scratch::OfPair& found = scratch.pairs[contact.pair];
  if (found.impulse_n_s == 0) {
    found.point_m = contact.point_m;
    found.speed_m_s = contact.approach_m_s;
  }
  found.impulse_n_s = found.impulse_n_s + contact.push_n_s;
  const Pair& pair = tick.model.pairs[contact.pair];
  const Vec3 impulse = contact.normal * contact.push_n_s + contact.rub_n_s;
  scratch.bodies[pair.a].pushed_n_s = scratch.bodies[pair.a].pushed_n_s + impulse;
  scratch.bodies[pair.b].pushed_n_s = scratch.bodies[pair.b].pushed_n_s - impulse;
  tick.state.ledger.book(Ledger::contacts, pair.b < tick.model.bodies.size() ? Vec3{} : impulse,
                         contact.a->work_of({impulse, wedge(contact.arm_a, impulse)}) -
                             contact.b->work_of({impulse, wedge(contact.arm_b, impulse)}));
}

}  // namespace

void add_contacts(const Tick& tick, std::size_t pair, const Reading& nearest, double left_s) {
  add_contact(tick, pair, nearest, left_s);
  const Placed& a = tick.scratch.placed[tick.model.pairs[pair].shape_a];
  const Placed& b = tick.scratch.placed[tick.model.pairs[pair].b];
  if (!a.is_long()) return;
  for (const double share : spread(a, b, nearest.normal)) {
    const Reading reading = reading_at(a, b, share);
    // An end that pushing out has lifted by the slop must count, or a rod rocks for ever.
    if (reading.gap_m < 2 * slop_m && std::abs(share - nearest.share) > 0.001) add_contact(tick, pair, reading, left_s);
  }
}

void resolve_contacts(const Tick& tick, double left_s) {
  std::vector<Contact>& contacts = tick.scratch.contacts;
  weigh(tick, left_s);
  // A light body between heavy ones takes about as many rounds as the ratio of their masses, for each factor of e.
  bool is_changing = true;
  for (int round = 1; round <= 5000 && is_changing; ++round) {
    const double enough_m_s = round < 50 ? 1e-9 : 1e-5;
    is_changing = false;
    for (Contact& contact : contacts)
      is_changing |= relax(contact, tick.model.pairs[contact.pair].friction) > enough_m_s;
  }
  tick.state.is_unswept |= is_changing;
  for (const Contact& contact : contacts) {
    if (contact.push_n_s > 0) book_contact(tick, contact);
  }
}

}  // namespace softsim::vr
