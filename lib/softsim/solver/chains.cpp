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

void read(const Model& model, const State& state, std::span<const Pose> poses, rig::Posture& posture) {
  posture.bends.clear();
  posture.is_touched.clear();
  for (std::size_t chain = 0; chain < model.layout.strands.size(); ++chain) {
    const rig::Strand& strand = model.layout.strands[chain];
    for (std::size_t bone = strand.first; bone < strand.first + strand.count; ++bone) {
      if (model.is_matched()) {
        posture.bends.push_back(state.strands.tails[bone].bend);
        posture.is_touched.push_back(state.strands.masses[bone + chain + 1].is_touched);
      } else {
        const auto [pack, lane] = model.vrm.slots[bone];
        posture.bends.push_back(vrm::bend_of(model.vrm, state.vrm, bone));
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
