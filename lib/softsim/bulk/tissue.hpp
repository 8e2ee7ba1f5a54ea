#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "softsim/bulk/level.hpp"
#include "softsim/rig/frame.hpp"
#include "softsim/solver/matched.hpp"

/// A soft body of tetrahedra, pinned to a tracker and stepped by XPBD (spec 19).
namespace softsim::bulk::tissue {

inline constexpr std::array<std::string_view, 6> facing_names{"+x", "+y", "+z", "-x", "-y", "-z"};

/// As authored. Lengths and counts are along the tracker's axes.
struct Params {
  std::string name;
  std::string follow;
  Vec3 offset_m;  ///< Of the middle of its base.
  bool is_dome = true;
  std::size_t facing = 5;  ///< In `facing_names`: the way that it stands out from its base.
  Vec3 size_m{0.14, 0.14, 0.08};
  std::array<std::size_t, 3> cells{4, 4, 2};
  double density_kg_m3 = 950;
  double youngs_modulus_pa = 4500;
  double poisson_ratio = 0.49;
  double viscosity_pa_s = 50;
  Vec3 gravity_m_s2;  ///< In world axes.
  double substeps_per_s = 1440;
};

struct Tetrahedron {
  std::array<std::size_t, 4> corners{};
  std::array<Vec3, 4> slopes;  ///< At rest: the gradient of each corner's weight.
  double volume_m3 = 0;
  double sixth = 0;  ///< Volume for each unit of its edges' determinant, with that determinant's sign.
};

inline constexpr std::size_t cell_tetrahedra = 5;

/// Five tetrahedra that keep their volume together. Alone, each would lock the mesh.
struct Cell {
  std::array<std::size_t, 8> corners{};
  std::array<Tetrahedron, cell_tetrahedra> parts;
  std::array<std::array<std::size_t, 4>, cell_tetrahedra> picks{};  ///< Each part's corners, among the cell's.
  double volume_m3 = 0;
};

/// The three ways in which it gives under a steady load, which the level `spring` moves it in (spec 20.3).
struct Shapes {
  std::vector<rig::Frame> gives;  ///< For each vertex: how far it moves for a unit offset on each axis.
  rig::Frame masses_kg;           ///< The sum of those, each times its vertex's mass.
  Vec3 anchor_m;                  ///< Of the spring, in the tracker's frame.
  Vec3 frequency_hz;              ///< This and the next are Rayleigh's estimates for each axis.
  Vec3 zeta;
};

struct Model {
  Params params;
  std::size_t tracker = 0;
  std::vector<Vec3> homes_m;      ///< Each vertex at rest, in the tracker's frame.
  std::vector<double> masses_kg;  ///< 0 for a pinned vertex, which is the tracker's.
  std::vector<Cell> cells;
  double mass_kg = 0;
  Vec3 center_m;  ///< Of that mass, at rest.
  double shear_pa = 0;
  double lame_pa = 0;

  // These are filled only in a scene with detail levels.
  Shapes shapes;
  matched::Spring spring;
};

struct Vertex {
  Vec3 position_m;
  Vec3 velocity_m_s;

  // Within a sub-step.
  Vec3 start_m;
  Vec3 pushed;        ///< The impulses that it has taken.
  double weight = 0;  ///< 1 over its mass, or 0 if it is pinned.
};

/// What a tick gave the free vertices, at the levels `fine` and `reduced`.
struct Ledger {
  enum Term : std::uint8_t { tracker, gravity, viscosity };
  std::array<Totals, 3> terms;
};

struct State {
  Level level = Level::fine;
  Path path;
  double last_step_s = 0;
  std::vector<Vertex> vertices;  ///< They are not kept up at the levels `spring` and `rigid`.
  Vec3 offset_m;                 ///< Of the spring, in the tracker's axes.
  Vec3 velocity_m_s;             ///< Of the spring, in world axes and relative to its anchor.

  // No later tick's result depends on these.
  Ledger ledger;
  double span_s = 0;  ///< That the responses are for.
  matched::Responses responses{};

  [[nodiscard]] bool has_vertices() const { return level < Level::spring; }
};

inline rig::Frame frame_of(const Basis& basis) { return {basis.x, basis.y, basis.z, basis.origin}; }

Model compile(const Params& params, std::size_t tracker);

Shapes shapes_of(const Model& model);

/// The forces that hold a small displacement of each vertex: from shear alone, or with the volume's too.
std::vector<Vec3> stiffness_times(const Model& model, std::span<const Vec3> moves, bool with_volume);

/// At rest on the tracker. It keeps its level and `last_step_s`.
void seat(const Model& model, State& state, const Pose& pose);

std::int64_t substeps_for(const Model& model, Level level, double step_s);

/// Returns false if the motion has grown out of range.
[[nodiscard]] bool step(const Model& model, State& state, const Pose& pose, double step_s);

/// One round that gives each cell back its volume, and changes no velocity.
void restore_volumes(const Model& model, State& state);

/// The columns of a tetrahedron's deformation gradient, or with the velocities, of its rate.
rig::Frame gradient_of(const Tetrahedron& part, std::span<const Vertex> vertices, Vec3 Vertex::* member);

/// The square of the constraint on a tetrahedron's shape. It is 0 for a rotation, and but for a collapse to a point,
/// over 0 for anything else.
inline double distortion_of(const rig::Frame& f, double swell) {
  return ((dot(f.x, f.x) + dot(f.y, f.y)) + dot(f.z, f.z)) + swell * (swell - 4);
}

void step_spring(const Model& model, State& state, const Arc& arc);
void change(const Model& model, State& state, Level to);

/// Where each vertex is and how it moves, at any level.
std::vector<Vertex> vertices_of(const Model& model, const State& state);

/// Of the free vertices' mass.
Vec3 center_of(const Model& model, std::span<const Vertex> vertices);

struct Swelling {
  double share = 0;          ///< Of the whole volume, that it has gained.
  bool is_inverted = false;  ///< Some tetrahedron is inside out.
};

/// None at a level that has no vertices.
Swelling swelling_of(const Model& model, const State& state);

/// The energy is kinetic and elastic.
Holding holding_of(const Model& model, const State& state);

template <typename SomeState, typename Visit>
void for_each_real(SomeState& state, Level deepest, const Visit& visit) {
  visit_whole(visit, state.level, deepest);
  visit_pose(visit, state.path.pose);
  for (auto* const each : {&state.path.slope, &state.path.tangent}) {
    visit_vectors(visit, each->origin, each->x, each->y, each->z);
  }
  visit(state.last_step_s);
  if (!state.has_vertices()) {
    visit_vectors(visit, state.offset_m, state.velocity_m_s);
    return;
  }
  for (auto& vertex : state.vertices) visit_vectors(visit, vertex.position_m, vertex.velocity_m_s);
}

}  // namespace softsim::bulk::tissue
