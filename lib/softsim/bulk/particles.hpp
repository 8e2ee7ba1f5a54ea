#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "softsim/bulk/level.hpp"
#include "softsim/rig/pose.hpp"

/// Free masses under pair forces, stepped by leapfrog (spec 18). Particles are numbered group by group.
namespace softsim::bulk::particles {

using rig::none;

struct Group {
  std::string name;
  std::vector<double> masses_kg;
  std::vector<Vec3> positions_m;  ///< In the world, or in the frame of the tracker that it follows.
  std::vector<Vec3> velocities_m_s;
  double radius_m = 0;
  bool is_frozen = false;  ///< It pushes and pulls, and nothing moves it but its tracker.
  std::string follow;      ///< Empty for none.
};

struct Spring {
  std::array<std::size_t, 2> ends{};
  double stiffness_n_m = 0;
  double rest_m = 0;
};

/// As authored.
struct Params {
  std::vector<Group> groups;
  std::vector<Spring> springs;
  std::vector<rig::Collider> walls;  ///< Fixed in the world.
  double attraction_n_m2_kg2 = 0;
  double softening_m = 0.01;
  Vec3 gravity_m_s2;
  double restitution = 1;
  double bounce_m_s = 0.05;  ///< A slower approach neither bounces nor counts as an impact.
  std::int64_t substeps = 1;

  [[nodiscard]] bool empty() const { return groups.empty(); }
};

/// What a group's particles are to close on, when they are rebuilt.
enum class CloseOn : std::uint8_t { moments, energies, shells };
inline constexpr std::array<std::string_view, 3> close_on_names{"moments", "energies", "shells"};

/// How groups take their levels (spec 20.2).
struct Coarsening {
  std::int64_t steps = 2;  ///< Between two nodes of a fit.
  double drift_m = 0.01;   ///< A window ends early once a particle is owed a greater move.
  CloseOn close_on = CloseOn::energies;
  std::int64_t seed = 0;
};

/// A group's place among the particles.
struct Span {
  std::size_t first = 0;
  std::size_t end = 0;
  double mass_kg = 0;
  std::size_t tracker = none;

  [[nodiscard]] std::size_t count() const { return end - first; }

  template <typename Items>
  [[nodiscard]] auto of(Items& items) const {
    return std::span(items).subspan(first, count());
  }
};

struct Model {
  Params params;
  Coarsening coarsening;
  std::vector<Span> spans;        ///< For each group.
  std::vector<double> masses_kg;  ///< This and the next are for each particle.
  std::vector<std::size_t> group_of;
  std::vector<rig::Placed> walls;
  bool has_levels = false;
  bool has_sizes = false;  ///< Some particle has a radius.

  [[nodiscard]] bool empty() const { return spans.empty(); }

  /// "GROUP.3". Past the last particle come the walls.
  [[nodiscard]] std::string name_of(std::size_t particle) const;
  [[nodiscard]] std::vector<std::string> names() const;  ///< Of the particles.
};

inline constexpr std::size_t fit_terms = 9;
inline constexpr std::int64_t window_ticks = 32;
inline constexpr std::size_t most_shells = 4;

/// A coarse particle's course through a window, and what it is owed for the forces that it has not felt.
struct Fit {
  std::array<Vec3, fit_terms> position_m;
  std::array<Vec3, fit_terms> velocity_m_s;
  Vec3 owed_m;
  Vec3 owed_m_s;
};

/// All that is kept of a collapsed group. The moments and the energies are about its centre.
struct Summary {
  Vec3 center_m;
  Vec3 velocity_m_s;
  std::array<Vec3, 3> moments_kg_m2;
  std::array<double, most_shells> kinetic_j{};  ///< This and the next are for each shell, from the innermost.
  std::array<double, most_shells> binding_j{};  ///< Of the pairs whose outer particle is in it.

  [[nodiscard]] double kinetic() const { return ((kinetic_j[0] + kinetic_j[1]) + kinetic_j[2]) + kinetic_j[3]; }
  [[nodiscard]] double binding() const { return ((binding_j[0] + binding_j[1]) + binding_j[2]) + binding_j[3]; }
  [[nodiscard]] double spread() const { return (moments_kg_m2[0].x + moments_kg_m2[1].y) + moments_kg_m2[2].z; }
};

struct GroupState {
  Level level = Level::fine;
  std::int64_t age = 0;  ///< Of a coarse group's window, in ticks.
  Summary summary;
  double refit_pop_m = 0;  ///< In the last tick.
};

struct Impact {
  std::int64_t tick = 0;
  std::size_t particle = 0;
  std::size_t other = 0;  ///< As `Model::name_of` takes it.
  double speed_m_s = 0;
  double impulse_n_s = 0;
};

/// What a tick gave the particles that are not frozen. Gravity's work is left to their potential energy.
struct Ledger {
  enum Term : std::uint8_t { gravity, walls, frozen, contacts };
  std::array<Totals, 4> terms;
  double early_m = 0;    ///< The widest gap at an impact.
  double overlap_m = 0;  ///< The deepest that a sub-step started with.
  bool has_coarse = false;
};

struct State {
  std::vector<Vec3> positions_m;  ///< This and the next are as a row shows them, at any level.
  std::vector<Vec3> velocities_m_s;
  std::vector<GroupState> groups;
  std::vector<Fit> fits;  ///< For each particle, if the model has levels.

  // What the last tick found.
  std::vector<Impact> impacts;
  Ledger ledger;
};

/// A particle within a tick. A collapsed group has one, in the place of its first.
struct Body {
  Vec3 position_m;
  Vec3 velocity_m_s;  ///< What impulses change. For a coarse particle, that is what it is owed.
  Vec3 carried_m_s;   ///< That of a frozen particle, or of a fit.
  Vec3 owed_m;
  Vec3 pulled;  ///< This and the next are impulses in this sub-step.
  Vec3 hit;
  Vec3 before_m_s;
  double mass_kg = 0;
  double weight = 0;  ///< 1 over its mass, or 0 if it is frozen.
};

/// A group within a tick.
struct Troop {
  enum class Kind : std::uint8_t { active, coarse, frozen };

  std::size_t first = 0;
  std::size_t end = 0;
  Kind kind = Kind::active;
  double radius_m = 0;
};

struct Scratch {
  std::vector<Body> bodies;
  std::vector<Troop> troops;

  [[nodiscard]] std::span<Body> of(const Troop& troop) {
    return std::span(bodies).subspan(troop.first, troop.end - troop.first);
  }
};

/// `trackers` has each that a group follows.
Model compile(const Params& params, std::span<const std::string> trackers);

State seated(const Model& model, std::span<const Pose> poses);

/// Puts the groups that follow a tracker on it, with no velocity.
void reseat(const Model& model, State& state, std::size_t tracker, const Pose& pose);

/// Returns the first group whose motion has grown out of range, or `none`.
[[nodiscard]] std::size_t step(const Model& model, State& state, Scratch& scratch, std::span<const Pose> poses,
                               double step_s, std::int64_t tick);

/// Adds to `pulled` what each of `bodies` and each of `others` give one another in `span_s`. They may be the same.
void attract(const Params& params, std::span<Body> bodies, std::span<Body> others, double span_s);
void pull(const Spring& spring, Body& a, Body& b, double span_s);

/// Spec 18.4. With a tick, contacts may bounce and be recorded as impacts. With 0 they only stop.
void meet(const Model& model, State& state, Scratch& scratch, double horizon_s, std::int64_t tick);

/// Starts a window from the group's particles as they stand.
void fit(const Model& model, State& state, std::size_t group, double step_s);

/// `share` is that of the window which has passed.
void read_fits(std::span<const Fit> fits, double share, std::span<Body> bodies);

/// Gives a coarse group's particles what they are owed.
void settle(const Model& model, State& state, std::size_t group);

/// Those of a group's `count` particles, in order from its centre, that a shell has.
Span shell_of(std::size_t count, std::size_t shell);
std::size_t shell_count(std::size_t count);

/// The indices of `offsets_m`, from the shortest.
std::vector<std::size_t> outward_order(std::span<const Vec3> offsets_m);

Vec3 mean_of(std::span<const Vec3> values, std::span<const double> masses_kg);

/// A binding energy, and its rate of change as its shell is scaled.
struct Binding {
  double energy_j = 0;
  double slope_j = 0;
};

/// Of the pairs whose later member is in `shell`, with that shell's offsets times `scale`.
Binding binding_of(const Params& params, std::span<const Vec3> offsets_m, std::span<const double> masses_kg,
                   const Span& shell, double scale = 1);

Summary summarise(const Model& model, const State& state, std::size_t group);

/// Rebuilds a collapsed group's particles from its summary.
void expand(const Model& model, State& state, std::size_t group, std::int64_t tick);

void change(const Model& model, State& state, std::size_t group, Level to, double step_s, std::int64_t tick);

/// Of the particles that are not frozen. The energy is kinetic and potential, and includes what summaries keep.
Holding holding_of(const Model& model, const State& state);

/// The momentum that coarse particles are owed, and whose opposite others already have.
Vec3 owed_n_s(const Model& model, const State& state);

template <typename SomeState, typename Visit>
void for_each_real(const Model& model, SomeState& state, const Visit& visit) {
  for (std::size_t index = 0; index < state.groups.size(); ++index) {
    auto& group = state.groups[index];
    const Span& span = model.spans[index];
    visit_whole(visit, group.level, model.has_levels ? Level::collapsed : Level::fine);
    for (std::size_t each = span.first; each < span.end; ++each) {
      visit_vectors(visit, state.positions_m[each], state.velocities_m_s[each]);
    }
    if (group.level == Level::collapsed) {
      auto& [center_m, velocity_m_s, moments, kinetic_j, binding_j] = group.summary;
      visit_vectors(visit, center_m, velocity_m_s, moments[0], moments[1], moments[2]);
      for (auto* const energies : {&kinetic_j, &binding_j}) std::ranges::for_each(*energies, visit);
    }
    if (group.level != Level::coarse) continue;
    visit_whole(visit, group.age, window_ticks - 1);
    for (auto& each : span.of(state.fits)) {
      for (auto& term : each.position_m) visit_vectors(visit, term);
      for (auto& term : each.velocity_m_s) visit_vectors(visit, term);
      visit_vectors(visit, each.owed_m, each.owed_m_s);
    }
  }
}

}  // namespace softsim::bulk::particles
