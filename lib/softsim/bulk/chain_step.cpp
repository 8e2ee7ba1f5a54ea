// The chains' tick at each level (spec 20.4).
#include <algorithm>
#include <numbers>
#include <ranges>

#include "softsim/bulk/chain_levels.hpp"
#include "softsim/math/elementary.hpp"

namespace softsim::bulk::chain_levels {
namespace {

constexpr double least_leap_m = 0.5;

double k_of(const Spring& spring) {
  const double turn_per_s = 2 * std::numbers::pi * spring.frequency_hz;
  return turn_per_s * turn_per_s;
}

void set_gains(const Model& model, State& state) {
  const double span_s = state.span_s = state.step_s;
  for (std::size_t chain = 0; chain < model.arms.size(); ++chain) {
    const Spring& spring = model.arms[chain].spring;
    const matched::Branch branch{k_of(spring), (2 * spring.zeta) * (2 * std::numbers::pi * spring.frequency_hz)};
    state.bobs[chain].keep = math::exp(-(branch.c * span_s));
    state.bobs[chain].gain = strands::gain_of(branch, span_s);
  }
}

template <typename Nodes>
void pose(const Rigging& rigging, const Nodes& nodes, std::span<const Pose> poses, std::span<rig::Frame> world) {
  rig::pose_nodes(
      rigging.fine->layout, nodes, poses,
      [&](std::size_t bone) { return chains::bend_of(*rigging.fine, *rigging.solver, bone); }, world);
}

/// Takes a bob's anchor on to where `State::world` has it. Returns its velocity, less what it does not feel.
Vec3 move_anchor(const Rigging& rigging, std::size_t chain) {
  const rig::Strand& strand = rigging.fine->layout.strands[chain];
  const Arm& arm = rigging.model->arms[chain];
  State& state = *rigging.state;
  Bob& bob = state.bobs[chain];
  const rig::Frame& center = state.world[strand.center];
  const Vec3 anchor_m = rig::at(state.world[strand.parent], arm.home_m);
  const Vec3 moved_m =
      (anchor_m - bob.anchor_m) - (rig::at(center, bob.held_m) - bob.anchor_m) * (1 - arm.spring.inertia);
  bob.anchor_m = anchor_m;
  bob.held_m = rig::into(center, anchor_m);
  return moved_m * (1 / state.step_s);
}

void step_bob(const Rigging& rigging, std::size_t chain) {
  const Spring& spring = rigging.model->arms[chain].spring;
  const double step_s = rigging.state->step_s;
  Bob& bob = rigging.state->bobs[chain];
  const Vec3 drive_m_s = move_anchor(rigging, chain);
  if (length(drive_m_s) > std::max(least_leap_m / step_s, strands::fastest_walk_m_s)) return;
  const Vec3 rest_m = rig::carry(rigging.state->world[rigging.fine->layout.strands[chain].parent], spring.rest_m);
  const Vec3 force = (spring.gravity_m_s2 - drive_m_s * spring.trail_per_s) - (bob.offset_m - rest_m) * k_of(spring);
  bob.velocity_m_s = bob.velocity_m_s * bob.keep + (force * step_s - (drive_m_s - bob.drive_m_s)) * bob.gain;
  bob.offset_m = bob.offset_m + bob.velocity_m_s * step_s;
  bob.drive_m_s = drive_m_s;
  swing(rigging, chain);
}

void step_bobs(const Rigging& rigging) {
  State& state = *rigging.state;
  if (state.span_s != state.step_s) set_gains(*rigging.model, state);
  const std::vector<rig::Wave>& waves = rigging.fine->layout.waves;
  for (std::size_t wave = 0; wave < waves.size(); ++wave) {
    pose(rigging, rigging.model->nodes[wave], state.row, state.world);
    for (const std::size_t chain : waves[wave].chains) step_bob(rigging, chain);
  }
}

}  // namespace

State seated(const chains::Model& fine, std::span<const Pose> poses, double step_s) {
  const std::vector<rig::Frame> world(fine.layout.world() + 1, rig::identity);
  return {.row = {poses.begin(), poses.end()},
          .bobs = std::vector<Bob>(fine.layout.strands.size()),
          .row_before = {poses.begin(), poses.end()},
          .step_s = step_s,
          .world = world,
          .world_before = world};
}

void pose_both(const Rigging& rigging) {
  State& state = *rigging.state;
  const auto all = std::views::iota(std::size_t{0}, rigging.fine->layout.world());
  pose(rigging, all, state.row_before, state.world_before);
  pose(rigging, all, state.row, state.world);
}

void anchor(const Rigging& rigging, std::size_t chain) {
  const rig::Strand& strand = rigging.fine->layout.strands[chain];
  State& state = *rigging.state;
  Bob& bob = state.bobs[chain];
  bob.anchor_m = rig::at(state.world_before[strand.parent], rigging.model->arms[chain].home_m);
  bob.held_m = rig::into(state.world_before[strand.center], bob.anchor_m);
  bob.drive_m_s = move_anchor(rigging, chain);
}

void swing(const Rigging& rigging, std::size_t chain) {
  const rig::Strand& strand = rigging.fine->layout.strands[chain];
  const Vec3& lever = rigging.model->arms[chain].lever_m;
  const Vec3 offset = rig::back(rigging.state->world[strand.parent], rigging.state->bobs[chain].offset_m);
  const Vec3 to = lever + rig::back(rigging.fine->layout.bones[strand.first].step, offset);
  const Vec3 about = rig::wedge(lever, to);
  chains::set_turn(*rigging.fine, *rigging.solver, strand.first,
                   {about.x, about.y, about.z, std::max(length(lever) * length(to) + dot(lever, to), 1e-30)});
}

void reseat(const Rigging& rigging, std::size_t tracker, std::span<const Pose> poses) {
  State& state = *rigging.state;
  state.row[tracker] = poses[tracker];
  if (!rigging.fine->layout.hangs_from(tracker)) return;
  std::ranges::copy(poses, state.row.begin());
  state.is_due = false;
  if (!state.has_bobs()) return;
  state.row_before = state.row;
  pose_both(rigging);
  for (std::size_t chain = 0; chain < state.bobs.size(); ++chain) {
    anchor(rigging, chain);
    Bob& bob = state.bobs[chain];
    bob.offset_m = bob.velocity_m_s = bob.drive_m_s = {};
  }
}

void step(const Rigging& rigging, std::span<const Pose> poses, double step_s, std::int64_t tick, vrm::Kernel kernel) {
  State& state = *rigging.state;
  std::swap(state.row, state.row_before);
  std::ranges::copy(poses, state.row.begin());
  state.step_s = step_s;
  if (state.level == Level::fine) chains::step(*rigging.fine, *rigging.solver, poses, step_s, tick, kernel);
  if (state.level == Level::spring) step_bobs(rigging);
  if (state.level != Level::reduced) return;
  if (!rigging.fine->is_matched()) {
    state.is_due = !state.is_due;
    if (state.is_due) return;
    step_s *= 2;
  }
  chains::step(rigging.model->reduced, *rigging.solver, poses, step_s, tick, kernel);
}

}  // namespace softsim::bulk::chain_levels
