// Hands the chains' motion from one level to another (spec 20.4).
#include <utility>

#include "softsim/bulk/chain_levels.hpp"

namespace softsim::bulk::chain_levels {
namespace {

/// A vrm tail's last two places, in the frame of its chain's centre.
struct Stride {
  Vec3 now;
  Vec3 before;
};

/// As it would be with one step a tick.
Stride stride_of(const Rigging& rigging, std::size_t bone) {
  const auto [pack, lane] = rigging.fine->vrm.slots[bone];
  const vrm::StatePack& held = rigging.solver->vrm.bones[pack];
  const Stride stride{held.now.get(lane), held.before.get(lane)};
  if (rigging.state->level == Level::fine) return stride;
  const Vec3 half = (stride.now - stride.before) * 0.5;
  return rigging.state->is_due ? Stride{stride.now + half, stride.now} : Stride{stride.now, stride.now - half};
}

/// From one with one step a tick.
void set_stride(const Rigging& rigging, std::size_t bone, const Stride& stride, Level to) {
  const auto [pack, lane] = rigging.fine->vrm.slots[bone];
  vrm::StatePack& held = rigging.solver->vrm.bones[pack];
  held.now.set(lane, stride.now);
  held.before.set(lane, to == Level::fine ? stride.before : stride.now - (stride.now - stride.before) * 2);
}

Tail target_of(const Rigging& rigging, const rig::Strand& strand, std::size_t bone) {
  const State& state = *rigging.state;
  const Vec3& home = rigging.fine->layout.bones[bone].home;
  const Vec3 target_m = rig::at(state.world[strand.parent], home);
  return {.target_m = target_m,
          .target_m_s = (target_m - rig::at(state.world_before[strand.parent], home)) * (1 / state.step_s)};
}

Tail tail_of(const Rigging& rigging, std::size_t chain, std::size_t bone) {
  const State& state = *rigging.state;
  const rig::Strand& strand = rigging.fine->layout.strands[chain];
  Tail tail = target_of(rigging, strand, bone);
  if (state.has_bobs()) {
    const double share = rigging.model->arms[chain].shares[bone - strand.first];
    tail.position_m = state.world[rigging.fine->layout.bones[bone].tail].origin;
    tail.velocity_m_s = tail.target_m_s + state.bobs[chain].velocity_m_s * share;
  } else if (rigging.fine->is_matched()) {
    const strands::Tail& own = rigging.solver->strands.tails[bone];
    tail.position_m = own.position_m;
    tail.velocity_m_s = own.target_m_s + own.velocity_m_s;
  } else {
    const Stride stride = stride_of(rigging, bone);
    tail.position_m = rig::at(state.world[strand.center], stride.now);
    tail.velocity_m_s =
        (tail.position_m - rig::at(state.world_before[strand.center], stride.before)) * (1 / state.step_s);
  }
  return tail;
}

void gather(const Rigging& rigging, std::size_t chain, std::span<const Tail> tails) {
  const rig::Strand& strand = rigging.fine->layout.strands[chain];
  Vec3 moment;
  Vec3 momentum;
  for (std::size_t bone = strand.first; bone < strand.first + strand.count; ++bone) {
    const Tail target = target_of(rigging, strand, bone);
    moment = moment + (tails[bone].position_m - target.target_m);
    momentum = momentum + (tails[bone].velocity_m_s - target.target_m_s);
    chains::set_turn(*rigging.fine, *rigging.solver, bone, {});
  }
  Bob& bob = rigging.state->bobs[chain];
  bob.offset_m = moment * (1 / rigging.model->arms[chain].mass_kg);
  bob.velocity_m_s = momentum * (1 / rigging.model->arms[chain].mass_kg);
  swing(rigging, chain);
}

/// A chain that another carries is gathered once that one has its new turns.
void gather(const Rigging& rigging) {
  const std::vector<Tail> tails = tails_of(rigging);
  chains::clear_touches(*rigging.solver);
  for (const rig::Wave& wave : rigging.fine->layout.waves) {
    for (const std::size_t chain : wave.chains) gather(rigging, chain, tails);
    pose_both(rigging);
  }
}

void scatter(const Rigging& rigging, std::size_t chain, std::size_t bone, Level to) {
  const State& state = *rigging.state;
  const rig::Layout& layout = rigging.fine->layout;
  const std::size_t center = layout.strands[chain].center;
  const Tail tail = tail_of(rigging, chain, bone);
  if (rigging.fine->is_matched()) {
    const Vec3 moved_m =
        rig::at(state.world[center], rig::into(state.world_before[center], tail.target_m)) - tail.target_m;
    strands::Tail& own = rigging.solver->strands.tails[bone];
    own = {tail.position_m, tail.velocity_m_s - tail.target_m_s, tail.target_m_s,
           moved_m * ((1 - layout.rig.chains[chain].inertia) / state.step_s), own.bend};
    return;
  }
  set_stride(rigging, bone,
             {rig::into(state.world[center], tail.position_m),
              rig::into(state.world_before[center], tail.position_m - tail.velocity_m_s * state.step_s)},
             to);
  const auto [pack, lane] = rigging.fine->vrm.slots[bone];
  rigging.solver->vrm.bones[pack].end.set(lane, tail.position_m);
}

void scatter(const Rigging& rigging, Level to) {
  const rig::Layout& layout = rigging.fine->layout;
  for (std::size_t chain = 0; chain < layout.strands.size(); ++chain) {
    for (std::size_t index = 0; index < layout.strands[chain].count; ++index) {
      scatter(rigging, chain, layout.strands[chain].first + index, to);
    }
  }
  const State& state = *rigging.state;
  strands::resume_courses(layout, rigging.solver->strands, state.row_before, state.row, state.step_s);
}

}  // namespace

std::vector<Tail> tails_of(const Rigging& rigging) {
  std::vector<Tail> tails;
  const std::vector<rig::Strand>& strands = rigging.fine->layout.strands;
  for (std::size_t chain = 0; chain < strands.size(); ++chain) {
    while (tails.size() < strands[chain].first + strands[chain].count) {
      tails.push_back(tail_of(rigging, chain, tails.size()));
    }
  }
  return tails;
}

Vec3 change(const Rigging& rigging, Level to) {
  State& state = *rigging.state;
  Vec3 handed_n_s;
  pose_both(rigging);
  if (to >= Level::spring) {
    if (!state.has_bobs()) gather(rigging);
    for (std::size_t chain = 0; chain < state.bobs.size(); ++chain) {
      Bob& bob = state.bobs[chain];
      const rig::Frame& parent = state.world[rigging.fine->layout.strands[chain].parent];
      anchor(rigging, chain);
      if (state.level == Level::rigid) bob.offset_m = rig::carry(parent, bob.offset_m);
      if (to != Level::rigid) continue;
      bob.offset_m = rig::back(parent, bob.offset_m);
      handed_n_s = handed_n_s + std::exchange(bob.velocity_m_s, {}) * rigging.model->arms[chain].mass_kg;
    }
  } else if (state.has_bobs()) {
    scatter(rigging, to);
  } else {
    for (std::size_t bone = 0; bone < rigging.fine->vrm.slots.size(); ++bone) {
      set_stride(rigging, bone, stride_of(rigging, bone), to);
    }
  }
  state.level = to;
  state.is_due = false;
  return handed_n_s;
}

}  // namespace softsim::bulk::chain_levels
