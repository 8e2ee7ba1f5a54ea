#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "softsim/bulk/level.hpp"
#include "softsim/solver/chains.hpp"

/// The levels of a rig's chains, whichever their solver. They all take a level together (spec 20.4).
namespace softsim::bulk::chain_levels {

/// What stands in for one chain at the level `spring`.
struct Spring {
  double frequency_hz = 0;
  double zeta = 0;         ///< All of its damping, the air's too.
  double trail_per_s = 0;  ///< The acceleration with which it is held back, for each m/s of its anchor.
  Vec3 gravity_m_s2;
  Vec3 rest_m;         ///< The offset at which it does not pull, in the frame of the chain's parent.
  double inertia = 1;  ///< The share of its centre's motion that it feels.
};

/// A chain that swings as a whole about its first joint. Each tail counts as 1 kg.
struct Arm {
  Spring spring;
  std::vector<double> shares;  ///< For each tail: how far it moves for a unit offset of the spring.
  double mass_kg = 0;          ///< The sum of those, which is also the sum of their squares.
  Vec3 lever_m;  ///< From the first joint to where the spring acts, in the first bone's frame with no turn.
  Vec3 home_m;   ///< Of the spring's anchor, in the frame of the chain's parent.
};

struct Model {
  chains::Model reduced;  ///< Its state is laid out as the fine one's.
  std::vector<Arm> arms;
  std::vector<std::vector<std::size_t>> nodes;  ///< For each wave: those that its springs need posed.

  [[nodiscard]] bool empty() const { return arms.empty(); }
};

/// The mass of an arm's spring.
struct Bob {
  Vec3 offset_m;      ///< In world axes, or at the level `rigid` in the frame of the chain's parent.
  Vec3 velocity_m_s;  ///< Relative to its anchor.
  Vec3 anchor_m;
  Vec3 held_m;     ///< The anchor, in the frame of the chain's centre.
  Vec3 drive_m_s;  ///< The anchor's velocity, less what it does not feel of the centre's.

  // For `State::span_s`.
  double keep = 0;
  double gain = 0;
};

struct State {
  Level level = Level::fine;
  bool is_due = false;  ///< The vrm solver, at the level `reduced`, has let a tick go by.
  std::vector<Pose> row;
  std::vector<Bob> bobs;

  // No later tick's result depends on these.
  std::vector<Pose> row_before;
  double step_s = 0;
  double span_s = 0;
  std::vector<rig::Frame> world;
  std::vector<rig::Frame> world_before;

  [[nodiscard]] bool has_bobs() const { return level >= Level::spring; }
};

/// The models and the states that every function here needs.
struct Rigging {
  const chains::Model* fine;
  const Model* model;
  chains::State* solver;
  State* state;
};

/// The shares of a chain's tails, and what follows from them.
Arm arm_of(const rig::Layout& layout, std::size_t chain);

/// `kept` are the colliders that the level `reduced` meets.
Model compile(const chains::Model& fine, std::span<const std::size_t> kept, std::span<const Spring> springs);

State seated(const chains::Model& fine, std::span<const Pose> poses, double step_s);

/// It comes after the solver's own reseat.
void reseat(const Rigging& rigging, std::size_t tracker, std::span<const Pose> poses);

void step(const Rigging& rigging, std::span<const Pose> poses, double step_s, std::int64_t tick, vrm::Kernel kernel);

/// Turns a chain about its first joint, toward its spring's mass, with its parent as `State::world` has it.
void swing(const Rigging& rigging, std::size_t chain);

/// Poses the rig into both of the state's worlds, with the turns as they stand.
void pose_both(const Rigging& rigging);

/// Sets a bob's anchor and drive from both worlds.
void anchor(const Rigging& rigging, std::size_t chain);

struct Tail {
  Vec3 position_m;
  Vec3 velocity_m_s;
  Vec3 target_m;
  Vec3 target_m_s;
};

/// For each bone, at any level. Both worlds are posed.
std::vector<Tail> tails_of(const Rigging& rigging);

/// Returns the momentum that chains which turn rigid hand to their trackers.
Vec3 change(const Rigging& rigging, Level to);

/// The energy is that of the tails' motion and offsets from their targets, on their chains' springs.
Holding holding_of(const Rigging& rigging);

template <typename SomeState, typename Visit>
void for_each_real(SomeState& state, const Visit& visit) {
  visit_whole(visit, state.level, Level::rigid);
  visit_whole(visit, state.is_due, true);
  for (auto& pose : state.row) visit_pose(visit, pose);
  if (!state.has_bobs()) return;
  for (auto& bob : state.bobs) {
    visit_vectors(visit, bob.offset_m, bob.velocity_m_s, bob.anchor_m, bob.held_m, bob.drive_m_s);
  }
}

}  // namespace softsim::bulk::chain_levels
