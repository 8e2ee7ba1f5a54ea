#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "softsim/bulk/chain_levels.hpp"
#include "softsim/bulk/particles.hpp"
#include "softsim/bulk/policy.hpp"
#include "softsim/bulk/tissue.hpp"

/// A scene's particles, tissues and detail levels together (spec 20.1).
namespace softsim::bulk {

/// From the end of its tick, a part is held at a level, or with none is left to the policy.
struct Order {
  std::int64_t tick = 0;
  std::size_t part = 0;
  std::optional<Level> level;
};

struct Model {
  particles::Model particles;
  std::vector<tissue::Model> tissues;

  // These are filled only in a scene with detail levels.
  std::vector<Part> parts;
  std::vector<Order> orders;  ///< By tick, and within a tick as listed.
  Policy policy;
  bool chooses_levels = false;       ///< In each tick. A crowd chooses for all of its members instead.
  std::size_t observer = rig::none;  ///< The tracker that carries it.
  chain_levels::Model chains;
  std::size_t chains_tracker = 0;  ///< This and the next give the chains a place: that of the first node to follow.
  rig::Frame chains_mount;

  [[nodiscard]] bool has_levels() const { return !parts.empty(); }
  [[nodiscard]] bool may_change() const { return !orders.empty() || policy.acts(); }
  [[nodiscard]] bool empty() const { return particles.empty() && tissues.empty() && !has_levels(); }
};

/// How far a rebuilt group is from its summary, each as a share of its natural scale (docs/detail.md).
struct Closure {
  static constexpr std::array<std::string_view, 7> names{"mass",    "center",  "momentum", "moments",
                                                         "kinetic", "binding", "shells"};
  std::array<double, names.size()> errors{};
};

/// A change of level. It is saved as its bytes.
struct Change {
  std::int64_t tick = 0;
  std::size_t part = 0;
  Level from = Level::fine;
  Level to = Level::fine;
  Cause cause = Cause::event;
  double pop_m = 0;  ///< The furthest that any of its masses jumps.

  // The rest is filled only where books are kept.
  Holding before;  ///< Of the tissue, of the chains, or of all the particles, with what they are owed.
  Holding after;
  Vec3 handed_n_s;  ///< To the tracker, by a part that turns rigid.
  Closure closure;  ///< Of a group that was collapsed.
};

/// What a row shows.
struct Row {
  particles::State particles;
  std::vector<tissue::State> tissues;
  std::vector<Standing> standings;  ///< For each part.
  chain_levels::State chains;
  std::vector<Change> changes;  ///< At the end of the last tick.
};

struct State : Row {
  particles::Scratch scratch;
  std::vector<Claim> claims;
  Queue queue;
};

/// What a change of level acts on.
struct Setting {
  const Model* model = nullptr;
  State* state = nullptr;
  const chains::Model* chains = nullptr;
  chains::State* solver = nullptr;
  double step_s = 0;
  std::int64_t tick = 0;
  bool keeps_books = true;

  [[nodiscard]] chain_levels::Rigging rigging() const { return {chains, &model->chains, solver, &state->chains}; }
};

/// Every part is fine, until `choose_levels`.
void seat(const Setting& setting, std::span<const Pose> poses);

/// Of particles and tissues.
void reseat(const Model& model, State& state, std::size_t tracker, const Pose& pose);

/// Of particles and tissues. Returns the name of the first whose motion has grown out of range, or null.
[[nodiscard]] const std::string* step(const Setting& setting, std::span<const Pose> poses);

Level level_of(const Model& model, const Row& row, std::size_t part);

/// The jump of a coarse group that was refitted in the last tick, or else 0.
inline double refit_pop_of(const Part& part, const Row& row) {
  return part.kind == Part::Kind::group ? row.particles.groups[part.index].refit_pop_m : 0;
}

/// Where a part is, for the policy.
Vec3 place_of(const Model& model, const Row& row, std::size_t part, std::span<const Pose> poses);

/// A part as an observer at `eye_m` sees it.
Claim claim_of(const Model& model, State& state, std::size_t part, std::span<const Pose> poses, const Vec3& eye_m);

/// Takes a part to another level, and adds that to the state's changes.
void change_level(const Setting& setting, std::size_t part, Level to, Cause cause);

/// At the end of a tick, and after seating.
void choose_levels(const Setting& setting, std::span<const Pose> poses);

/// Where each of a part's masses is shown.
std::vector<Vec3> places_of(const Setting& setting, const Part& part);

/// Fills in what a change has from before it is made, and then the rest.
void open_books(const Setting& setting, Change& change);
void close_books(const Setting& setting, Change& change);

/// Calls `visit` with each real that a later tick depends on, in the order of the state hash.
template <typename SomeRow, typename Visit>
void for_each_real(const Model& model, SomeRow& row, const Visit& visit) {
  particles::for_each_real(model.particles, row.particles, visit);
  for (auto& each : row.tissues) tissue::for_each_real(each, model.has_levels() ? Level::rigid : Level::fine, visit);
  if (!model.chains.empty()) chain_levels::for_each_real(row.chains, visit);
  for (std::size_t part = 0; part < row.standings.size(); ++part) {
    visit_whole(visit, row.standings[part].band, model.policy.thresholds.size());
    visit_whole(visit, row.standings[part].is_held, true);
    visit_whole(visit, row.standings[part].held, model.parts[part].deepest);
  }
}

}  // namespace softsim::bulk
