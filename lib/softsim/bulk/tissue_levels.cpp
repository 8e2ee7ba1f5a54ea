// A tissue as one spring, and the changes between its levels (spec 20.3).
#include "softsim/bulk/tissue.hpp"
#include "softsim/solver/matched_scalar.hpp"

namespace softsim::bulk::tissue {
namespace {

constexpr int volume_rounds = 32;

void project(const Model& model, State& state) {
  const Basis base = basis_of(state.path.pose);
  const rig::Frame frame = frame_of(base);
  Vec3 moment;
  Vec3 momentum;
  for (std::size_t index = 0; index < state.vertices.size(); ++index) {
    const Vertex& vertex = state.vertices[index];
    const Vec3& home = model.homes_m[index];
    moment = moment + (vertex.position_m - base.at(home)) * model.masses_kg[index];
    momentum = momentum + (vertex.velocity_m_s - state.path.tangent.at(home)) * model.masses_kg[index];
  }
  state.offset_m = rig::back(model.shapes.masses_kg, rig::back(frame, moment));
  state.velocity_m_s = rig::carry(frame, rig::back(model.shapes.masses_kg, rig::back(frame, momentum)));
}

}  // namespace

void step_spring(const Model& model, State& state, const Arc& arc) {
  if (state.span_s != arc.step_s) state.responses = matched::responses(model.spring, state.span_s = arc.step_s);
  const Vec3 offset_m = rig::carry(frame_of(basis_of(arc.from)), state.offset_m);
  const matched::Motion motion =
      matched::scalar::stages(model.spring, state.responses,
                              {matched::to_triple(offset_m), matched::to_triple(state.velocity_m_s)},
                              matched::moment_of(arc, true, 0, 1, matched::unbounded))
          .integrated;
  state.offset_m = rig::back(frame_of(basis_of(state.path.pose)), matched::to_vec(motion.offset_m));
  state.velocity_m_s = matched::to_vec(motion.velocity_m_s);
}

std::vector<Vertex> vertices_of(const Model& model, const State& state) {
  std::vector<Vertex> vertices = state.vertices;
  if (state.has_vertices()) return vertices;
  const Basis base = basis_of(state.path.pose);
  const Vec3 pace = rig::back(frame_of(base), state.velocity_m_s);
  for (std::size_t index = 0; index < vertices.size(); ++index) {
    const rig::Frame& give = model.shapes.gives[index];
    const Vec3& home = model.homes_m[index];
    vertices[index].position_m = base.at(home + rig::carry(give, state.offset_m));
    vertices[index].velocity_m_s = state.path.tangent.at(home) + rig::carry(frame_of(base), rig::carry(give, pace));
  }
  return vertices;
}

void change(const Model& model, State& state, Level to) {
  if (to == Level::rigid || to == Level::spring) {
    if (state.has_vertices()) project(model, state);
    if (to == Level::rigid) state.velocity_m_s = {};
  } else if (!state.has_vertices()) {
    state.vertices = vertices_of(model, state);
    // The shapes keep the volume only for a small offset, and what they lose would come back as a jolt.
    for (int round = 0; round < volume_rounds; ++round) restore_volumes(model, state);
  }
  state.level = to;
}

Vec3 center_of(const Model& model, std::span<const Vertex> vertices) {
  Vec3 moment;
  for (std::size_t index = 0; index < vertices.size(); ++index) {
    moment = moment + vertices[index].position_m * model.masses_kg[index];
  }
  return moment * (1 / model.mass_kg);
}

}  // namespace softsim::bulk::tissue
