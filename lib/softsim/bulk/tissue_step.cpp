// A tissue's tick (spec 19.3 and 19.4).
#include <algorithm>
#include <cmath>

#include "softsim/bulk/tissue.hpp"

namespace softsim::bulk::tissue {
namespace {

using rig::carry;
using rig::Frame;
using rig::wedge;

/// For each corner: the way in which moving it raises a constraint.
template <std::size_t count>
using Slopes = std::array<Vec3, count>;

[[gnu::always_inline]] inline Slopes<4> slopes_under(const Frame& stress, const Tetrahedron& part) {
  Slopes<4> slopes{Vec3{}, carry(stress, part.slopes[1]), carry(stress, part.slopes[2]), carry(stress, part.slopes[3])};
  slopes[0] = ((slopes[1] + slopes[2]) + slopes[3]) * -1;
  return slopes;
}

template <std::size_t count>
[[gnu::always_inline]] inline double give_of(const std::array<std::size_t, count>& corners, const Slopes<count>& slopes,
                                             std::span<const Vertex> vertices) {
  double give = 0;
  for (std::size_t corner = 0; corner < count; ++corner) {
    give += dot(slopes[corner], slopes[corner]) * vertices[corners[corner]].weight;
  }
  return give;
}

/// `per_s` makes an impulse of the push: it is 1 for velocities.
template <std::size_t count>
[[gnu::always_inline]] inline void push(const std::array<std::size_t, count>& corners, const Slopes<count>& slopes,
                                        double size, std::span<Vertex> vertices, Vec3 Vertex::* member, double per_s) {
  for (std::size_t corner = 0; corner < count; ++corner) {
    Vertex& vertex = vertices[corners[corner]];
    if (vertex.weight > 0) {
      vertex.*member = vertex.*member - slopes[corner] * (size * vertex.weight);
    } else {
      vertex.pushed = vertex.pushed - slopes[corner] * (size * per_s);
    }
  }
}

void correct_shape(const Tetrahedron& part, double softness, double per_s, std::span<Vertex> vertices) {
  const Frame f = gradient_of(part, vertices, &Vertex::position_m);
  const Frame faces{wedge(f.y, f.z), wedge(f.z, f.x), wedge(f.x, f.y)};
  const double swell = dot(faces.x, f.x);
  const double distortion = distortion_of(f, swell);
  if (!(distortion > 0)) return;
  const double lean = swell - 2;
  const Slopes<4> slopes = slopes_under({f.x + faces.x * lean, f.y + faces.y * lean, f.z + faces.z * lean}, part);
  const double size = distortion / (give_of(part.corners, slopes, vertices) + (softness / part.volume_m3) * distortion);
  push(part.corners, slopes, size, vertices, &Vertex::position_m, per_s);
}

void correct_volume(const Cell& cell, double softness, double per_s, std::span<Vertex> vertices) {
  Slopes<8> slopes{};
  double volume_m3 = 0;
  for (std::size_t index = 0; index < cell_tetrahedra; ++index) {
    const Tetrahedron& part = cell.parts[index];
    const auto edge = [&](std::size_t corner) {
      return vertices[part.corners[corner]].position_m - vertices[part.corners[0]].position_m;
    };
    const Frame edges{edge(1), edge(2), edge(3)};
    const Frame faces{wedge(edges.y, edges.z) * part.sixth, wedge(edges.z, edges.x) * part.sixth,
                      wedge(edges.x, edges.y) * part.sixth};
    volume_m3 += dot(faces.x, edges.x);
    const auto& [a, b, c, d] = cell.picks[index];
    slopes[a] = slopes[a] - ((faces.x + faces.y) + faces.z);
    slopes[b] = slopes[b] + faces.x;
    slopes[c] = slopes[c] + faces.y;
    slopes[d] = slopes[d] + faces.z;
  }
  const double size =
      (volume_m3 - cell.volume_m3) / (give_of(cell.corners, slopes, vertices) + softness * cell.volume_m3);
  push(cell.corners, slopes, size, vertices, &Vertex::position_m, per_s);
}

/// Returns the heat. Each is taken by the trapezium rule, whose error cancels that of taking them one after another.
double slow_strain(const Tetrahedron& part, double drag, std::span<Vertex> vertices) {
  const Frame f = gradient_of(part, vertices, &Vertex::position_m);
  const Frame g = gradient_of(part, vertices, &Vertex::velocity_m_s);
  const double xy = (dot(f.x, g.y) + dot(f.y, g.x)) * 0.5;
  const double yz = (dot(f.y, g.z) + dot(f.z, g.y)) * 0.5;
  const double zx = (dot(f.z, g.x) + dot(f.x, g.z)) * 0.5;
  const Frame rate{{dot(f.x, g.x), xy, zx}, {xy, dot(f.y, g.y), yz}, {zx, yz, dot(f.z, g.z)}};
  const double square = (dot(rate.x, rate.x) + dot(rate.y, rate.y)) + dot(rate.z, rate.z);
  if (!(square > 1e-200)) return 0;
  const Slopes<4> slopes = slopes_under({carry(f, rate.x), carry(f, rate.y), carry(f, rate.z)}, part);
  const double half_give = give_of(part.corners, slopes, vertices) * 0.5;
  const double whole = drag * part.volume_m3;
  const double size = (whole * square) / (square + whole * half_give);
  push(part.corners, slopes, size, vertices, &Vertex::velocity_m_s, 1);
  return size * (square - size * half_give);
}

void book(const Model& model, State& state, double span_s) {
  const Vec3& gravity = model.params.gravity_m_s2;
  for (std::size_t index = 0; index < state.vertices.size(); ++index) {
    const Vertex& vertex = state.vertices[index];
    const Vec3 weight_n = gravity * model.masses_kg[index];
    state.ledger.terms[Ledger::tracker].add({vertex.pushed, {}, dot(vertex.pushed, vertex.velocity_m_s)}, -1);
    state.ledger.terms[Ledger::gravity].add({weight_n * span_s, {}, dot(weight_n, vertex.position_m - vertex.start_m)});
  }
}

/// `base` is the tracker's frame at its end.
void take_substep(const Model& model, State& state, const Basis& base, double span_s) {
  const std::span<Vertex> vertices = state.vertices;
  const Vec3 fall = model.params.gravity_m_s2 * span_s;
  for (std::size_t index = 0; index < vertices.size(); ++index) {
    Vertex& vertex = vertices[index];
    vertex.start_m = vertex.position_m;
    vertex.pushed = {};
    vertex.position_m =
        vertex.weight > 0 ? vertex.position_m + (vertex.velocity_m_s + fall) * span_s : base.at(model.homes_m[index]);
  }
  const double per_s = 1 / span_s;
  const double of_shape = 1 / ((model.shear_pa * span_s) * span_s);
  const double of_volume = 1 / ((model.lame_pa * span_s) * span_s);
  for (const Cell& cell : model.cells) {
    for (const Tetrahedron& part : cell.parts) correct_shape(part, of_shape, per_s, vertices);
  }
  for (const Cell& cell : model.cells) correct_volume(cell, of_volume, per_s, vertices);
  for (Vertex& vertex : vertices) vertex.velocity_m_s = (vertex.position_m - vertex.start_m) * per_s;
  const double drag = (2 * model.params.viscosity_pa_s) * span_s;
  double heat_j = 0;
  for (const Cell& cell : model.cells) {
    for (const Tetrahedron& part : cell.parts) heat_j += slow_strain(part, drag, vertices);
  }
  state.ledger.terms[Ledger::viscosity].energy_j -= heat_j;
  book(model, state, span_s);
}

}  // namespace

Frame gradient_of(const Tetrahedron& part, std::span<const Vertex> vertices, Vec3 Vertex::* member) {
  const auto edge = [&](std::size_t corner) {
    return vertices[part.corners[corner]].*member - vertices[part.corners[0]].*member;
  };
  const Frame edges{edge(1), edge(2), edge(3)};
  const auto& [first, a, b, c] = part.slopes;
  return {carry(edges, {a.x, b.x, c.x}), carry(edges, {a.y, b.y, c.y}), carry(edges, {a.z, b.z, c.z})};
}

void seat(const Model& model, State& state, const Pose& pose) {
  state.path = {pose};
  state.offset_m = state.velocity_m_s = {};
  state.vertices.resize(model.homes_m.size());
  const Basis base = basis_of(pose);
  for (std::size_t index = 0; index < state.vertices.size(); ++index) {
    const double mass_kg = model.masses_kg[index];
    state.vertices[index] = {.position_m = base.at(model.homes_m[index]), .weight = mass_kg > 0 ? 1 / mass_kg : 0};
  }
}

std::int64_t substeps_for(const Model& model, Level level, double step_s) {
  const double rate_hz = model.params.substeps_per_s * (level == Level::fine ? 1 : 0.25);
  return std::max<std::int64_t>(1, static_cast<std::int64_t>(std::ceil(step_s * rate_hz - 0.001)));
}

bool step(const Model& model, State& state, const Pose& pose, double step_s) {
  const Arc arc = extend(state.path, pose, step_s, state.last_step_s);
  state.last_step_s = step_s;
  state.ledger = {};
  if (!state.has_vertices()) {
    if (state.level == Level::spring) step_spring(model, state, arc);
    return is_bounded(pose.position_m + state.offset_m, state.velocity_m_s);
  }
  const Basis from = basis_of(arc.from);
  const std::int64_t count = substeps_for(model, state.level, step_s);
  const double span_s = arc.span_s(count);
  for (std::int64_t done = 1; done < count; ++done) {
    const Basis travel = arc.travel_at(static_cast<double>(done) * span_s);
    take_substep(model, state, {from.origin + travel.origin, from.x + travel.x, from.y + travel.y, from.z + travel.z},
                 span_s);
  }
  take_substep(model, state, basis_of(pose), span_s);
  return std::ranges::all_of(state.vertices,
                             [](const Vertex& each) { return is_bounded(each.position_m, each.velocity_m_s); });
}

void restore_volumes(const Model& model, State& state) {
  for (const Cell& cell : model.cells) correct_volume(cell, 0, 0, state.vertices);
}

}  // namespace softsim::bulk::tissue
