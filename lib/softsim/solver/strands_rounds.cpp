#include "softsim/solver/strands_rounds.hpp"

#include <algorithm>

#include "softsim/solver/strands_contacts.hpp"

namespace softsim::strands {
namespace {

using rig::unit;

Vec3 rest_direction(const rig::Bone& bone, const rig::Frame& frame) {
  return unit(rig::carry(frame, bone.line), rig::up);
}

Vec3 allowed(const rig::Bone& bone, const rig::Frame& frame, const Vec3& direction) {
  return bone.limit > 0 ? rig::limited(bone, frame, direction, rig::AsItIs{}) : direction;
}

void correct_grabs(const rig::Layout& layout, const Model& model, State& state, std::size_t wave, std::int64_t tick) {
  for (std::size_t index = 0; index < state.grips.size(); ++index) {
    const rig::Grab& grab = layout.rig.grabs[index];
    const double nudge_m = model.nudges_m[grab.chain];
    if (layout.strands[grab.chain].wave != wave || tick < grab.tick || tick >= grab.release_tick) continue;
    Mass& held = state.masses_of(layout, grab.chain)[1 + static_cast<std::size_t>(state.grips[index].bone)];
    const Vec3 to_hand = rig::at(state.new_world[grab.node], state.grips[index].offset_m) - held.place;
    held.place =
        rig::either(nudge_m > 0, held.place + to_hand * (nudge_m / std::max(length(to_hand), nudge_m)), held.place);
  }
}

/// Turns bone j from `along` toward `to`, and the bone before it the other way, so that a limit does no work.
void bend_back(std::span<const rig::Bone> bones, std::span<Mass> masses, std::size_t j, const Vec3& along,
               const Vec3& to) {
  const Vec3 n = unit(to - along, rig::up);
  const double size = length(masses[j + 1].place - masses[j].place);
  Vec3 g;
  double weight = 1;
  if (j > 0) {
    const Vec3 before = masses[j].place - masses[j - 1].place;
    g = rig::either(bones[j - 1].is_idle > 0, {},
                    rig::wedge(rig::wedge(along, n), before) * (size / std::max(dot(before, before), 1e-24)));
    weight += dot(n + g, n + g);
  }
  if (j > 1) weight += dot(g, g);
  const double push = (length(to - along) * size) / weight;
  masses[j + 1].move(n * push);
  masses[j].move((n + g) * -push);
  if (j > 0) masses[j - 1].move(g * push);
}

void correct_limits(const rig::Layout& layout, State& state, std::size_t chain) {
  const std::span<const rig::Bone> bones = layout.bones_of(layout.strands[chain]);
  const std::span<Mass> masses = state.masses_of(layout, chain);
  rig::Frame frame = state.new_world[layout.strands[chain].parent];
  for (std::size_t j = 0; j < bones.size(); ++j) {
    frame = rig::compose(frame, bones[j].step);
    const Vec3 rest = rest_direction(bones[j], frame);
    const Vec3 along = unit(masses[j + 1].place - masses[j].place, rest);
    const Vec3 to = rig::either(bones[j].is_idle > 0, along, allowed(bones[j], frame, along));
    if (dot(to - along, to - along) > 1e-24) bend_back(bones, masses, j, along, to);
    frame = rig::spun(frame,
                      rig::aim(bones[j], frame, unit(masses[j + 1].place - masses[j].place, rest), rig::AsItIs{}).turn);
  }
}

void correct_links(std::span<const Span> spans, State& state) {
  for (const Span& span : spans) {
    if (!span.is_link) continue;
    const Vec3 apart = state.masses[span.b].place - state.masses[span.a].place;
    if (!(length(apart) > span.most_m)) continue;
    const Vec3 pull = unit(apart, rig::up) * ((length(apart) - span.most_m) * 0.5);
    state.masses[span.a].move(pull);
    state.masses[span.b].move(pull * -1);
  }
}

/// The system is tridiagonal, so one pass down and one up carry a pull along the whole chain.
void correct_lengths(std::span<const rig::Bone> bones, std::span<Mass> masses) {
  for (std::size_t j = 0; j < bones.size(); ++j) {
    const Mass& head = masses[j];
    Mass& tail = masses[j + 1];
    const Vec3 shaft = tail.place - head.place;
    tail.direction = unit(shaft, rig::up);
    tail.error = (length(shaft) - bones[j].length_m) - tail.soft * tail.load;
    tail.diagonal = (1 + head.weight) + tail.soft;
    if (j == 0) continue;
    tail.coupling = dot(head.direction, tail.direction);
    const double factor = tail.coupling / head.diagonal;
    tail.diagonal -= factor * tail.coupling;
    tail.error += factor * head.error;
  }
  Mass& last = masses.back();
  double pull = last.error / last.diagonal;
  last.load += pull;
  last.place = last.place + last.direction * -pull;
  for (std::size_t j = bones.size() - 1; j > 0; --j) {
    Mass& mass = masses[j];
    const double below = pull;
    pull = (mass.error + masses[j + 1].coupling * below) / mass.diagonal;
    mass.load += pull;
    mass.place = mass.place + (masses[j + 1].direction * below - mass.direction * pull);
  }
}

}  // namespace

void take_rounds(const rig::Layout& layout, const Model& model, State& state, std::size_t wave, std::int64_t tick,
                 bool is_pushing_out) {
  const std::vector<std::size_t>& chains = layout.waves[wave].chains;
  for (int round = 0; round < 4; ++round) {
    if (!is_pushing_out) correct_grabs(layout, model, state, wave, tick);
    for (const std::size_t chain : chains) {
      if (model.has_limits[chain]) correct_limits(layout, state, chain);
    }
    correct_links(model.spans[wave], state);
    correct_contacts(state, is_pushing_out);
    for (const std::size_t chain : chains) {
      correct_lengths(layout.bones_of(layout.strands[chain]), state.masses_of(layout, chain));
    }
  }
}

void fit(const rig::Layout& layout, State& state, std::size_t chain) {
  const rig::Strand& strand = layout.strands[chain];
  const std::span<Mass> masses = state.masses_of(layout, chain);
  rig::Frame frame = state.new_world[strand.parent];
  Vec3 head = masses[0].place;
  for (std::size_t j = 0; j < strand.count; ++j) {
    const rig::Bone& bone = layout.bones[strand.first + j];
    Tail& tail = state.tails[strand.first + j];
    frame = rig::compose(frame, bone.step);
    const Vec3 shaft = masses[j + 1].place - head;
    Vec3 along = rest_direction(bone, frame);
    tail.bend.extension = 1;
    if (bone.is_idle == 0) {
      along = allowed(bone, frame, unit(shaft, along));
      if (layout.rig.chains[chain].bones[j].stretch > 0)
        tail.bend.extension = std::max(length(shaft) / bone.length_m, 0.1);
    }
    head = tail.position_m = head + along * (bone.length_m * tail.bend.extension);
    tail.bend.turn = rig::aim(bone, frame, along, rig::AsItIs{}).turn;
    frame = rig::spun(frame, tail.bend.turn);
  }
}

}  // namespace softsim::strands
