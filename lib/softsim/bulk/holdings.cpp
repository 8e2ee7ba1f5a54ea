// What each kind of part holds, and the books of a change. Nothing here is fixed to the bit, or changes a run.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "softsim/bulk/bulk.hpp"

namespace softsim::bulk {
namespace particles {
namespace {

/// The particles that stand for a group: all of them, or the first with the whole mass.
std::vector<Body> standing_for(const Model& model, const State& state, std::size_t group) {
  const Span& span = model.spans[group];
  if (state.groups[group].level == Level::collapsed) {
    return {{state.positions_m[span.first], state.velocities_m_s[span.first], {}, {}, {}, {}, {}, span.mass_kg}};
  }
  std::vector<Body> bodies;
  for (std::size_t index = span.first; index < span.end; ++index) {
    bodies.push_back(
        {state.positions_m[index], state.velocities_m_s[index], {}, {}, {}, {}, {}, model.masses_kg[index]});
  }
  return bodies;
}

double potential_of(const Params& params, const Body& body, std::span<const Body> others) {
  double depth = 0;
  for (const Body& other : params.attraction_n_m2_kg2 > 0 ? others : std::span<const Body>()) {
    const Vec3 apart = other.position_m - body.position_m;
    depth += other.mass_kg / std::sqrt(dot(apart, apart) + params.softening_m * params.softening_m);
  }
  return -body.mass_kg * (params.attraction_n_m2_kg2 * depth + dot(params.gravity_m_s2, body.position_m));
}

}  // namespace

std::string Model::name_of(std::size_t particle) const {
  if (particle >= masses_kg.size()) return params.walls[particle - masses_kg.size()].name;
  return params.groups[group_of[particle]].name + "." + std::to_string(particle - spans[group_of[particle]].first);
}

std::vector<std::string> Model::names() const {
  std::vector<std::string> all;
  while (all.size() < masses_kg.size()) all.push_back(name_of(all.size()));
  return all;
}

Holding holding_of(const Model& model, const State& state) {
  Holding holding;
  std::vector<Body> met;
  for (const bool is_frozen : {true, false}) {
    for (std::size_t group = 0; group < model.spans.size(); ++group) {
      if (model.params.groups[group].is_frozen != is_frozen) continue;
      for (const Body& body : standing_for(model, state, group)) {
        if (!is_frozen) {
          holding.add_mass(body.mass_kg, body.position_m, body.velocity_m_s);
          holding.energy_j += potential_of(model.params, body, met);
        }
        met.push_back(body);
      }
      if (state.groups[group].level != Level::collapsed) continue;
      const Summary& summary = state.groups[group].summary;
      holding.add_kinetic(summary.kinetic());
      holding.energy_j += summary.binding();
    }
  }
  for (const Spring& spring : model.params.springs) {
    const double stretch_m =
        length(state.positions_m[spring.ends[1]] - state.positions_m[spring.ends[0]]) - spring.rest_m;
    holding.energy_j += 0.5 * spring.stiffness_n_m * stretch_m * stretch_m;
  }
  return holding;
}

Vec3 owed_n_s(const Model& model, const State& state) {
  Vec3 owed;
  for (std::size_t index = 0; index < state.fits.size(); ++index) {
    if (state.groups[model.group_of[index]].level != Level::coarse) continue;
    owed = owed + state.fits[index].owed_m_s * model.masses_kg[index];
  }
  return owed;
}

}  // namespace particles

tissue::Swelling tissue::swelling_of(const Model& model, const State& state) {
  if (!state.has_vertices()) return {};
  double volume_m3 = 0;
  double gained_m3 = 0;
  double least = 1;
  for (const Cell& cell : model.cells) {
    for (const Tetrahedron& part : cell.parts) {
      const double swell = rig::determinant(gradient_of(part, state.vertices, &Vertex::position_m));
      volume_m3 += part.volume_m3;
      gained_m3 += part.volume_m3 * (swell - 1);
      least = std::min(least, swell);
    }
  }
  return {gained_m3 / volume_m3, least <= 0};
}

Holding tissue::holding_of(const Model& model, const State& state) {
  const std::vector<Vertex> vertices = vertices_of(model, state);
  Holding holding;
  for (std::size_t index = 0; index < vertices.size(); ++index) {
    holding.add_mass(model.masses_kg[index], vertices[index].position_m, vertices[index].velocity_m_s);
  }
  if (!state.has_vertices()) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const rig::Frame& masses = model.shapes.masses_kg;
      const double mass_kg = std::array{masses.x.x, masses.y.y, masses.z.z}[axis];
      const double k = model.spring.branch[axis == 2 ? 3 : axis].k;
      holding.energy_j += 0.5 * mass_kg * k * state.offset_m[axis] * state.offset_m[axis];
    }
    return holding;
  }
  for (const Cell& cell : model.cells) {
    double gained_m3 = 0;
    for (const Tetrahedron& part : cell.parts) {
      const rig::Frame gradient = gradient_of(part, vertices, &Vertex::position_m);
      const double swell = rig::determinant(gradient);
      holding.energy_j += 0.5 * model.shear_pa * part.volume_m3 * distortion_of(gradient, swell);
      gained_m3 += (swell - 1) * part.volume_m3;
    }
    holding.energy_j += 0.5 * model.lame_pa * gained_m3 * gained_m3 / cell.volume_m3;
  }
  return holding;
}

Holding chain_levels::holding_of(const Rigging& rigging) {
  const std::vector<Tail> tails = tails_of(rigging);
  Holding holding;
  double energy_j = 0;
  for (std::size_t chain = 0; chain < rigging.model->arms.size(); ++chain) {
    const rig::Strand& strand = rigging.fine->layout.strands[chain];
    const double turn_per_s = 2 * std::numbers::pi * rigging.model->arms[chain].spring.frequency_hz;
    for (const Tail& tail : std::span(tails).subspan(strand.first, strand.count)) {
      holding.add_mass(1, tail.position_m, tail.velocity_m_s);
      const Vec3 own_m_s = tail.velocity_m_s - tail.target_m_s;
      const Vec3 sprung_m_s = (tail.position_m - tail.target_m) * turn_per_s;
      energy_j += 0.5 * (dot(own_m_s, own_m_s) + dot(sprung_m_s, sprung_m_s));
    }
  }
  holding.energy_j = energy_j;
  return holding;
}

std::span<const std::string_view> Part::level_names() const {
  return kind == Kind::group ? std::span<const std::string_view>(group_level_names) : bulk::level_names;
}

namespace {

Holding holding_of(const Setting& setting, const Part& part) {
  const Model& model = *setting.model;
  const State& state = *setting.state;
  if (part.kind == Part::Kind::tissue) return tissue::holding_of(model.tissues[part.index], state.tissues[part.index]);
  if (part.kind == Part::Kind::chains) return chain_levels::holding_of(setting.rigging());
  Holding holding = particles::holding_of(model.particles, state.particles);
  holding.momentum_n_s = holding.momentum_n_s + particles::owed_n_s(model.particles, state.particles);
  return holding;
}

/// The momentum that a tissue has beyond what it would have if it were rigid.
Vec3 swing_of(const Setting& setting, const Part& part) {
  const tissue::Model& model = setting.model->tissues[part.index];
  return holding_of(setting, part).momentum_n_s -
         setting.state->tissues[part.index].path.tangent.at(model.center_m) * model.mass_kg;
}

double share_of(double error, double scale) { return error == 0 ? 0 : std::abs(error) / std::max(scale, 1e-300); }

Closure closure_of(const particles::Model& model, const particles::State& state, std::size_t group) {
  const particles::Summary& kept = state.groups[group].summary;
  const particles::Summary found = particles::summarise(model, state, group);
  const particles::Span& span = model.spans[group];
  double mass_kg = 0;
  for (const double each : span.of(model.masses_kg)) mass_kg += each;
  const double size_m = std::sqrt(kept.spread() / span.mass_kg);
  const double speed_m_s = std::sqrt(2 * kept.kinetic() / span.mass_kg);
  double moments = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    moments = std::max(moments, length(found.moments_kg_m2[axis] - kept.moments_kg_m2[axis]));
  }
  double shells = 0;
  for (std::size_t shell = 0; shell < particles::most_shells; ++shell) {
    shells = std::max(shells, share_of(found.binding_j[shell] - kept.binding_j[shell], -kept.binding_j[shell]));
  }
  // A lone particle's own moments and energy are only the rounding of its place and its velocity.
  const double least_moment = 1e-16 * span.mass_kg * dot(kept.center_m, kept.center_m);
  const double least_kinetic = 1e-16 * span.mass_kg * dot(kept.velocity_m_s, kept.velocity_m_s);
  return {{share_of(mass_kg - span.mass_kg, span.mass_kg),
           share_of(length(found.center_m - kept.center_m), size_m + length(kept.center_m)),
           share_of(length(found.velocity_m_s - kept.velocity_m_s), speed_m_s + length(kept.velocity_m_s)),
           share_of(moments, kept.spread() + least_moment),
           share_of(found.kinetic() - kept.kinetic(), kept.kinetic() + least_kinetic),
           share_of(found.binding() - kept.binding(), -kept.binding()), shells}};
}

}  // namespace

void open_books(const Setting& setting, Change& change) {
  if (!setting.keeps_books) return;
  const Part& part = setting.model->parts[change.part];
  change.before = holding_of(setting, part);
  if (part.kind == Part::Kind::tissue && change.to == Level::rigid) change.handed_n_s = swing_of(setting, part);
}

void close_books(const Setting& setting, Change& change) {
  if (!setting.keeps_books) return;
  const Part& part = setting.model->parts[change.part];
  change.after = holding_of(setting, part);
  if (part.kind == Part::Kind::group && change.from == Level::collapsed) {
    change.closure = closure_of(setting.model->particles, setting.state->particles, part.index);
  }
}

}  // namespace softsim::bulk
