#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "softsim/solver/strands.hpp"
#include "softsim/solver/vrm.hpp"

/// A rig's chains, whichever solver steps them (spec 13.7).
namespace softsim::chains {

/// Empty for a scene with no chain. Only one solver's part is filled.
struct Model {
  Model() = default;
  explicit Model(rig::Layout laid_out);

  [[nodiscard]] bool empty() const { return layout.bones.empty(); }
  [[nodiscard]] bool is_matched() const { return layout.rig.is_matched; }

  rig::Layout layout;
  vrm::Model vrm;
  strands::Model strands;
};

struct State {
  vrm::State vrm;
  strands::State strands;
};

/// `poses` has one for each of the scene's trackers.
void seat(const Model& model, State& state, std::span<const Pose> poses);

/// For a break in one tracker, before the tick whose poses these are.
void reseat(const Model& model, State& state, std::size_t tracker, std::span<const Pose> poses);

void step(const Model& model, State& state, std::span<const Pose> poses, double step_s, std::int64_t tick,
          vrm::Kernel kernel);

rig::Bend bend_of(const Model& model, const State& state, std::size_t bone);

/// Turns a bone without moving the solver's own tail. It is then not extended.
void set_turn(const Model& model, State& state, std::size_t bone, const Quat& turn);

/// For a tick that the solver does not take.
void clear_touches(State& state);

/// `poses` are those of the state's row.
void read(const Model& model, const State& state, std::span<const Pose> poses, rig::Posture& posture);

/// Calls `visit` with each real that a later tick depends on, in the order of the state hash.
template <typename SomeState, typename Visit>
void for_each_real(const Model& model, SomeState& state, const Visit& visit) {
  const auto each = [&](auto&... reals) { (visit(reals), ...); };
  const auto vectors = [&](auto&... v) { (each(v.x, v.y, v.z), ...); };
  for (const auto& [pack, lane] : model.vrm.slots) {
    auto& bone = state.vrm.bones[pack];
    for (auto* const v : {&bone.now, &bone.before, &bone.end, &bone.turn}) each(v->x[lane], v->y[lane], v->z[lane]);
    visit(bone.turn_w[lane]);
  }
  if (!model.is_matched()) return;
  for (auto& tail : state.strands.tails) {
    vectors(tail.position_m, tail.velocity_m_s, tail.target_m_s, tail.carried_m_s, tail.bend.turn);
    each(tail.bend.turn.w, tail.bend.extension);
  }
  for (auto& course : state.strands.courses) {
    for (auto* const seven : {&course.pose, &course.slope, &course.tangent}) std::ranges::for_each(*seven, visit);
  }
  for (auto& grip : state.strands.grips) each(grip.bone, grip.offset_m.x, grip.offset_m.y, grip.offset_m.z);
  each(state.strands.last_step_s, state.strands.teleports);
}

/// Those reals.
std::vector<double> reals_of(const Model& model, const State& state);

}  // namespace softsim::chains
