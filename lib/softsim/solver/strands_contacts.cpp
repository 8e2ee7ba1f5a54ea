#include "softsim/solver/strands_contacts.hpp"

#include <algorithm>
#include <cmath>

namespace softsim::strands {
namespace {

struct Meeting {
  double gap_m = 0;
  Vec3 normal;
  Vec3 witness;
};

Meeting meet_box(const rig::Collider& box, const Vec3& center, const Vec3& p, double radius_m) {
  const rig::Frame axes = rig::frame_of(box.rotation, {});
  const Vec3 q{dot(axes.x, p - center), dot(axes.y, p - center), dot(axes.z, p - center)};
  std::array<double, 3> over{};
  Vec3 side;
  Vec3 out;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    over[axis] = std::abs(q[axis]) - box.size_m[axis] * 0.5;
    side[axis] = q[axis] < 0 ? -1 : 1;
    out[axis] = side[axis] * std::max(over[axis], 0.0);
  }
  const auto nearest = static_cast<std::size_t>(std::ranges::max_element(over) - over.begin());
  Vec3 face;
  face[nearest] = side[nearest];
  const double distance_m = dot(out, out) > 1e-24 ? length(out) : over[nearest];
  const Vec3 normal = rig::carry(axes, rig::unit(out, face));
  return {distance_m - radius_m, normal, p - normal * distance_m};
}

Meeting meet(const rig::Collider& collider, const rig::Placed& placed, const Vec3& p, double radius_m) {
  if (placed.shape == rig::Shape::box) return meet_box(collider, placed.start, p, radius_m);
  if (placed.shape == rig::Shape::plane) {
    const double distance_m = dot(p - placed.start, placed.normal);
    return {distance_m - radius_m, placed.normal, p - placed.normal * distance_m};
  }
  const Vec3 core = rig::core_of(placed, p);
  const Vec3 away = p - core;
  if (placed.inside) return {(placed.radius_m - length(away)) - radius_m, rig::unit(away, rig::up) * -1, core};
  return {(length(away) - placed.radius_m) - radius_m, rig::unit(away, rig::up), core};
}

/// How far along `shaft` from `start` a collider is nearest. That is known to be between its ends.
double nearest_share(const rig::Collider& collider, const rig::Placed& placed, const Vec3& start, const Vec3& shaft) {
  if (placed.shape == rig::Shape::box) {
    std::array bracket{0.0, 1.0};
    double share = 0;
    for (int halving = 0; halving < 24; ++halving) {
      share = (bracket[0] + bracket[1]) * 0.5;
      bracket[dot(meet_box(collider, placed.start, start + shaft * share, 0).normal, shaft) < 0 ? 0 : 1] = share;
    }
    return share;
  }
  const Vec3& v = placed.along;
  const Vec3 w = start - placed.start;
  const double ss = dot(shaft, shaft);
  const double sv = dot(shaft, v);
  const double vv = dot(v, v);
  const double skew = ss * vv - sv * sv;
  const double on_line = skew > (ss * vv) * 1e-12 ? rig::within((sv * dot(v, w) - vv * dot(shaft, w)) / skew, 0, 1) : 0;
  return rig::within(dot(rig::core_of(placed, start + shaft * on_line) - start, shaft) / ss, 0, 1);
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
