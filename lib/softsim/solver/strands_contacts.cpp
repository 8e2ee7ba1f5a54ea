#include "softsim/solver/strands_contacts.hpp"

#include <algorithm>
#include <cmath>

#include "softsim/solver/gaps.hpp"

namespace softsim::strands {
namespace {

using gaps::Meeting;

gaps::Box box_of(const rig::Collider& collider, const rig::Placed& placed) {
  return {rig::frame_of(collider.rotation, placed.start), collider.size_m};
}

Meeting meet(const rig::Collider& collider, const rig::Placed& placed, const Vec3& p, double radius_m) {
  return placed.shape == rig::Shape::box ? gaps::meet(box_of(collider, placed), p, radius_m)
                                         : gaps::meet(placed, p, radius_m);
}

double nearest_share(const rig::Collider& collider, const rig::Placed& placed, const Vec3& start, const Vec3& shaft) {
  return placed.shape == rig::Shape::box ? gaps::nearest_share(box_of(collider, placed), start, shaft)
                                         : gaps::nearest_share(placed, start, shaft);
}

Vec3 travel_of(const State& state, const Span& span, double share) {
  const Mass& a = state.masses[span.a];
  const Mass& b = state.masses[span.b];
  return (a.place - a.start) * (1 - share) + (b.place - b.start) * share;
}

double clearance_of(const Contact& contact, const Vec3& travel) {
  return contact.gap_m + dot(contact.normal, travel - contact.shift);
}

void meet_span(const rig::Layout& layout, const Span& span, std::size_t index, State& state) {
  const rig::Collider& collider = layout.rig.colliders[index];
  const rig::Placed& placed = state.placed[index];
  const std::size_t node = layout.slot_of(collider.node);
  const Vec3& start = state.masses[span.a].start;
  const Vec3 shaft = state.masses[span.b].start - start;
  const auto consider = [&](double share, const Meeting& meeting, double least_m) {
    const Vec3 shift = state.moved(node, meeting.witness);
    if (meeting.gap_m < length(travel_of(state, span, share) - shift) + span.nudge_m * 12.5) {
      state.contacts.push_back({&span, share, meeting.gap_m, least_m, meeting.normal, shift,
                                state.moved(node, start + shaft * share), collider.friction});
    }
  };
  const Meeting at_b = meet(collider, placed, state.masses[span.b].start, span.radius_m);
  if (!span.is_link) consider(1, at_b, 0);
  if (placed.shape == rig::Shape::plane || placed.inside || !(dot(at_b.normal, shaft) > 0)) return;
  const Meeting at_a = meet(collider, placed, start, span.radius_m);
  if (!(dot(at_a.normal, shaft) < 0)) return;
  const double share = nearest_share(collider, placed, start, shaft);
  // An end that is inside, as the root of a hair often is, lets the shaft stay as deep.
  consider(share, meet(collider, placed, start + shaft * share, span.radius_m),
           std::min({0.0, at_a.gap_m, at_b.gap_m}));
}

}  // namespace

void place_collider(const rig::Layout& layout, std::size_t index, State& state) {
  const rig::Collider& collider = layout.rig.colliders[index];
  const std::size_t node = layout.slot_of(collider.node);
  const rig::Placed& placed = state.placed[index] = rig::place(collider, state.old_world[node], layout.rig.profile);
  const double shift_m = std::max(length(state.moved(node, placed.start)), length(state.moved(node, placed.end)));
  const double size_m = placed.shape == rig::Shape::box ? length(collider.size_m) * 0.5 : placed.radius_m;
  state.reaches_m[index] = placed.inside || placed.shape == rig::Shape::plane ? HUGE_VAL : size_m + shift_m;
}

void find_contacts(const rig::Layout& layout, std::span<const Span> spans, State& state) {
  state.contacts.clear();
  for (const Span& span : spans) {
    const Mass& a = state.masses[span.a];
    const Mass& b = state.masses[span.b];
    const Vec3 middle = (a.start + b.start) * 0.5;
    const double travel_m = std::max(length(a.place - a.start), length(b.place - b.start));
    const double reach_m = length(b.start - middle) + span.radius_m + travel_m + span.nudge_m * 12.5;
    for (const std::size_t collider : span.colliders) {
      // The broad phase. Its margin is far over any rounding, so it changes no bit.
      const Vec3 away = middle - rig::core_of(state.placed[collider], middle);
      const double most_m = (reach_m + state.reaches_m[collider]) * 1.01 + 1e-6;
      if (!(dot(away, away) > most_m * most_m)) meet_span(layout, span, collider, state);
    }
  }
}

bool needs_pushing_out(const State& state) {
  return std::ranges::any_of(state.contacts, [&](const Contact& contact) {
    return clearance_of(contact, travel_of(state, *contact.span, contact.share)) < contact.least_m - 1e-9;
  });
}

void correct_contacts(State& state, bool is_pushing_out) {
  for (const Contact& contact : state.contacts) {
    const Span& span = *contact.span;
    const double t = contact.share;
    const Vec3 travel = travel_of(state, span, t);
    const double clearance_m = clearance_of(contact, travel);
    const double depth_m = is_pushing_out ? std::min(contact.least_m - clearance_m, span.nudge_m)
                                          : std::min(0.0, contact.gap_m) - clearance_m;
    if (!(depth_m > 0)) continue;
    Mass& a = state.masses[span.a];
    Mass& b = state.masses[span.b];
    b.is_touched = true;
    if (span.is_link) a.is_touched = true;
    Vec3 push = contact.normal * depth_m;
    if (!is_pushing_out) {
      Vec3 slip = travel - contact.slide;
      slip = slip - contact.normal * dot(slip, contact.normal);
      push = push - rig::unit(slip, {}) * std::min(length(slip), contact.friction * depth_m);
    } else if (const Vec3 along = rig::unit(b.place - a.place, {}); dot(along, contact.normal) < -0.95) {
      // A bone that is pushed end on would only be pushed back by its length, so it is tipped over too.
      const Vec3 any_side = rig::unit(rig::wedge(contact.normal, {3, 1, 2}), rig::up);
      const Vec3 side = rig::unit(along - contact.normal * dot(along, contact.normal), any_side);
      push = push + side * std::min(depth_m * 4, span.nudge_m);
    }
    // The floor keeps a push next to a fixed root from flinging the tail.
    const double weight = std::max(a.weight * ((1 - t) * (1 - t)) + t * t, 0.1);
    a.move(push * ((1 - t) / weight));
    b.move(push * (t / weight));
  }
}

}  // namespace softsim::strands
