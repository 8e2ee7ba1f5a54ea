#include "softsim/solver/chains.hpp"

namespace softsim::chains {

Model::Model(rig::Layout laid_out) : layout(std::move(laid_out)) {
  if (is_matched()) {
    strands = strands::compile(layout);
  } else {
    vrm = vrm::compile(layout);
  }
}

void seat(const Model& model, State& state, std::span<const Pose> poses) {
  if (model.is_matched()) {
    strands::seat(model.layout, state.strands, poses);
  } else {
    vrm::seat(model.layout, model.vrm, state.vrm, poses);
  }
}

void reseat(const Model& model, State& state, std::size_t tracker, std::span<const Pose> poses) {
  if (model.layout.hangs_from(tracker)) {
    seat(model, state, poses);
  } else {
    strands::reseat_course(model.layout, state.strands, tracker, poses[tracker]);
  }
}

void step(const Model& model, State& state, std::span<const Pose> poses, double step_s, std::int64_t tick,
          vrm::Kernel kernel) {
  if (model.is_matched()) {
    strands::step(model.layout, model.strands, state.strands, poses, step_s, tick);
  } else {
    vrm::step(model.layout, model.vrm, state.vrm, poses, step_s, kernel);
  }
}

rig::Bend bend_of(const Model& model, const State& state, std::size_t bone) {
  return model.is_matched() ? state.strands.tails[bone].bend : vrm::bend_of(model.vrm, state.vrm, bone);
}

void set_turn(const Model& model, State& state, std::size_t bone, const Quat& turn) {
  if (model.is_matched()) {
    state.strands.tails[bone].bend = {turn};
    return;
  }
  const auto [pack, lane] = model.vrm.slots[bone];
  vrm::StatePack& held = state.vrm.bones[pack];
  held.turn.set(lane, {turn.x, turn.y, turn.z});
  held.turn_w[lane] = turn.w;
}

void clear_touches(State& state) {
  for (strands::Mass& mass : state.strands.masses) mass.is_touched = false;
  for (vrm::StatePack& pack : state.vrm.bones) pack.touched = {};
}

void read(const Model& model, const State& state, std::span<const Pose> poses, rig::Posture& posture) {
  posture.bends.clear();
  posture.is_touched.clear();
  for (std::size_t chain = 0; chain < model.layout.strands.size(); ++chain) {
    const rig::Strand& strand = model.layout.strands[chain];
    for (std::size_t bone = strand.first; bone < strand.first + strand.count; ++bone) {
      posture.bends.push_back(bend_of(model, state, bone));
      if (model.is_matched()) {
        posture.is_touched.push_back(state.strands.masses[bone + chain + 1].is_touched);
      } else {
        const auto [pack, lane] = model.vrm.slots[bone];
        posture.is_touched.push_back(state.vrm.bones[pack].touched[lane] > 0);
      }
    }
  }
  posture.pose(model.layout, poses);
}

std::vector<double> reals_of(const Model& model, const State& state) {
  std::vector<double> reals;
  reals.reserve(17 * model.layout.bones.size());
  for_each_real(model, state, [&](double real) { reals.push_back(real); });
  return reals;
}

}  // namespace softsim::chains
