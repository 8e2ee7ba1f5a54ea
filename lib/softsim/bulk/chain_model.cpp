// The reduced rig, and the arm of each chain (spec 20.4).
#include <algorithm>
#include <set>

#include "softsim/bulk/chain_levels.hpp"

namespace softsim::bulk::chain_levels {
namespace {

chains::Model reduce(rig::Layout layout, std::span<const std::size_t> kept) {
  const auto thin = [&](std::vector<std::size_t>& colliders) {
    std::erase_if(colliders, [&](std::size_t each) { return std::ranges::count(kept, each) == 0; });
  };
  layout.rig.substeps = 1;
  layout.rig.least_rate_hz *= 0.25;
  for (rig::Wave& wave : layout.waves) thin(wave.colliders);
  for (rig::Chain& chain : layout.rig.chains) {
    // The vrm solver packs chains by their colliders, so its lists are thinned only once it has.
    if (layout.rig.is_matched) thin(chain.colliders);
    for (rig::BoneParams& bone : chain.bones) {
      // A step of two ticks then has the poles of two steps of one, to first order in the stiffness.
      const double keep = 1 - bone.drag;
      bone.drag = 1 - keep * keep;
      bone.stiffness *= 1 + keep;
      bone.gravity_power *= 1 + keep;
    }
  }
  chains::Model model(std::move(layout));
  for (std::vector<vrm::Team>& teams : model.vrm.teams) {
    for (vrm::Team& team : teams) thin(team.colliders);
  }
  return model;
}

std::vector<std::size_t> nodes_for(const rig::Layout& layout, const rig::Wave& wave) {
  std::set<std::size_t> nodes;
  for (const std::size_t chain : wave.chains) {
    for (std::size_t node : {layout.strands[chain].parent, layout.strands[chain].center}) {
      for (; node != layout.world(); node = layout.mounts[node].parent) nodes.insert(node);
    }
  }
  return {nodes.begin(), nodes.end()};
}

}  // namespace

Arm arm_of(const rig::Layout& layout, std::size_t chain) {
  const std::span<const rig::Bone> bones = layout.bones_of(layout.strands[chain]);
  Arm arm;
  double reach_m = 1e-9;
  double sum = 0;
  double squares = 0;
  for (const rig::Bone& bone : bones) {
    arm.shares.push_back(reach_m += bone.length_m);
    sum += reach_m;
    squares += reach_m * reach_m;
  }
  for (std::size_t index = 0; index < bones.size(); ++index) {
    arm.mass_kg += arm.shares[index] /= squares / sum;
    arm.home_m = arm.home_m + bones[index].home * arm.shares[index];
    arm.lever_m = arm.lever_m + (bones[index].home - layout.strands[chain].home);
  }
  arm.lever_m = rig::back(bones[0].step, arm.lever_m * (1 / arm.mass_kg));
  arm.home_m = arm.home_m * (1 / arm.mass_kg);
  return arm;
}

Model compile(const chains::Model& fine, std::span<const std::size_t> kept, std::span<const Spring> springs) {
  Model model{reduce(fine.layout, kept)};
  for (std::size_t chain = 0; chain < springs.size(); ++chain) {
    model.arms.emplace_back(arm_of(fine.layout, chain)).spring = springs[chain];
  }
  for (const rig::Wave& wave : fine.layout.waves) model.nodes.push_back(nodes_for(fine.layout, wave));
  return model;
}

}  // namespace softsim::bulk::chain_levels
