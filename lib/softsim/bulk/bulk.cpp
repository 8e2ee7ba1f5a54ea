#include "softsim/bulk/bulk.hpp"

#include <algorithm>
#include <cmath>

namespace softsim::bulk {
namespace {

/// Twice the root of a group's mean square distance from its centre.
double size_of(const Model& model, const particles::State& state, std::size_t group, const Vec3& center_m) {
  const particles::Span& span = model.particles.spans[group];
  double spread = state.groups[group].level == Level::collapsed ? state.groups[group].summary.spread() : 0;
  for (std::size_t index = span.first; index < span.end; ++index) {
    const Vec3 offset_m = state.positions_m[index] - center_m;
    spread += dot(offset_m, offset_m) * model.particles.masses_kg[index];
  }
  return 2 * std::sqrt(spread / span.mass_kg);
}

}  // namespace

void seat(const Setting& setting, std::span<const Pose> poses) {
  const Model& model = *setting.model;
  State& state = *setting.state;
  state.particles = particles::seated(model.particles, poses);
  for (const tissue::Model& each : model.tissues) {
    tissue::seat(each, state.tissues.emplace_back(tissue::State{.last_step_s = setting.step_s}), poses[each.tracker]);
  }
  state.standings.resize(model.parts.size());
  if (!model.chains.empty()) state.chains = chain_levels::seated(*setting.chains, poses, setting.step_s);
}

void reseat(const Model& model, State& state, std::size_t tracker, const Pose& pose) {
  particles::reseat(model.particles, state.particles, tracker, pose);
  for (std::size_t index = 0; index < model.tissues.size(); ++index) {
    if (model.tissues[index].tracker == tracker) tissue::seat(model.tissues[index], state.tissues[index], pose);
  }
}

const std::string* step(const Setting& setting, std::span<const Pose> poses) {
  const Model& model = *setting.model;
  State& state = *setting.state;
  state.changes.clear();
  if (!model.particles.empty()) {
    const std::size_t group =
        particles::step(model.particles, state.particles, state.scratch, poses, setting.step_s, setting.tick);
    if (group != rig::none) return &model.particles.params.groups[group].name;
  }
  for (std::size_t index = 0; index < model.tissues.size(); ++index) {
    const tissue::Model& each = model.tissues[index];
    if (!tissue::step(each, state.tissues[index], poses[each.tracker], setting.step_s)) return &each.params.name;
  }
  return nullptr;
}

Level level_of(const Model& model, const Row& row, std::size_t part) {
  const Part& own = model.parts[part];
  if (own.kind == Part::Kind::group) return row.particles.groups[own.index].level;
  return own.kind == Part::Kind::tissue ? row.tissues[own.index].level : row.chains.level;
}

Vec3 place_of(const Model& model, const Row& row, std::size_t part, std::span<const Pose> poses) {
  const Part& own = model.parts[part];
  if (own.kind == Part::Kind::chains) return rig::at(model.chains_mount, poses[model.chains_tracker].position_m);
  if (own.kind == Part::Kind::tissue) {
    const tissue::Model& each = model.tissues[own.index];
    return poses[each.tracker].position_m + rotate(poses[each.tracker].rotation, each.params.offset_m);
  }
  const particles::Span& span = model.particles.spans[own.index];
  return particles::mean_of(span.of(row.particles.positions_m), span.of(model.particles.masses_kg));
}

Claim claim_of(const Model& model, State& state, std::size_t part, std::span<const Pose> poses, const Vec3& eye_m) {
  const Part& own = model.parts[part];
  const Vec3 place_m = place_of(model, state, part, poses);
  return {&own, &state.standings[part], level_of(model, state, part), length(place_m - eye_m),
          own.kind == Part::Kind::group ? size_of(model, state.particles, own.index, place_m) : own.size_m};
}

std::vector<Vec3> places_of(const Setting& setting, const Part& part) {
  const Model& model = *setting.model;
  const State& state = *setting.state;
  std::vector<Vec3> places_m;
  if (part.kind == Part::Kind::group) {
    std::ranges::copy(model.particles.spans[part.index].of(state.particles.positions_m), std::back_inserter(places_m));
  } else if (part.kind == Part::Kind::tissue) {
    for (const tissue::Vertex& vertex : tissue::vertices_of(model.tissues[part.index], state.tissues[part.index])) {
      places_m.push_back(vertex.position_m);
    }
  } else {
    chain_levels::pose_both(setting.rigging());
    for (const rig::Bone& bone : setting.chains->layout.bones) places_m.push_back(state.chains.world[bone.tail].origin);
  }
  return places_m;
}

void change_level(const Setting& setting, std::size_t part, Level to, Cause cause) {
  const Model& model = *setting.model;
  State& state = *setting.state;
  const Part& own = model.parts[part];
  Change change{setting.tick, part, level_of(model, state, part), to, cause};
  const std::vector<Vec3> before_m = places_of(setting, own);
  open_books(setting, change);
  if (own.kind == Part::Kind::group) {
    particles::change(model.particles, state.particles, own.index, to, setting.step_s, setting.tick);
  } else if (own.kind == Part::Kind::tissue) {
    tissue::change(model.tissues[own.index], state.tissues[own.index], to);
  } else {
    change.handed_n_s = chain_levels::change(setting.rigging(), to);
  }
  const std::vector<Vec3> after_m = places_of(setting, own);
  for (std::size_t index = 0; index < after_m.size(); ++index) {
    change.pop_m = std::max(change.pop_m, length(after_m[index] - before_m[index]));
  }
  close_books(setting, change);
  state.changes.push_back(change);
}

void choose_levels(const Setting& setting, std::span<const Pose> poses) {
  const Model& model = *setting.model;
  State& state = *setting.state;
  for (const Order& order : std::ranges::equal_range(model.orders, setting.tick, {}, &Order::tick)) {
    state.standings[order.part].is_held = order.level.has_value();
    state.standings[order.part].held = order.level.value_or(Level::fine);
  }
  Vec3 eye_m = model.policy.position_m;
  if (model.observer != rig::none)
    eye_m = poses[model.observer].position_m + rotate(poses[model.observer].rotation, eye_m);
  state.claims.clear();
  for (std::size_t part = 0; part < model.parts.size(); ++part) {
    state.claims.push_back(claim_of(model, state, part, poses, eye_m));
  }
  grant(model.policy, state.claims, state.queue);
  for (std::size_t part = 0; part < model.parts.size(); ++part) {
    const Claim& claim = state.claims[part];
    if (claim.granted != claim.level) change_level(setting, part, claim.granted, claim.cause);
  }
}

}  // namespace softsim::bulk
