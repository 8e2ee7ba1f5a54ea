// Sorts a rig's chains into packs.
#include <algorithm>
#include <map>

#include "softsim/solver/vrm.hpp"

namespace softsim::vrm {
namespace {

void put_bone(BonePack& pack, std::size_t lane, const rig::Bone& bone) {
  pack.step.x.set(lane, bone.step.x);
  pack.step.y.set(lane, bone.step.y);
  pack.step.z.set(lane, bone.step.z);
  pack.step.origin.set(lane, bone.step.origin);
  for (const auto& [lanes, value] : {std::pair(&pack.axis, bone.axis),
                                     {&pack.line, bone.line},
                                     {&pack.weigh, bone.weigh},
                                     {&pack.across, bone.across},
                                     {&pack.reach, bone.reach},
                                     {&pack.limit_x, bone.limit_x},
                                     {&pack.limit_y, bone.limit_y}}) {
    lanes->set(lane, value);
  }
  for (const auto& [lanes, value] : {std::pair(&pack.length_m, bone.length_m),
                                     {&pack.radius_m, bone.radius_m},
                                     {&pack.is_idle, bone.is_idle},
                                     {&pack.limit, bone.limit},
                                     {&pack.limit_cos, bone.limit_cos},
                                     {&pack.limit_sin, bone.limit_sin},
                                     {&pack.yaw_sin, bone.yaw_sin}}) {
    (*lanes)[lane] = value;
  }
  pack.has_limit = pack.has_limit || bone.limit > 0;
}

Team pack_team(const rig::Layout& layout, std::span<const std::size_t> chains, Model& model) {
  Team team{{chains.begin(), chains.end()}, model.bones.size(), layout.strands[chains[0]].count};
  for (const std::size_t collider : layout.rig.chains[chains[0]].colliders) {
    if (layout.rig.colliders[collider].shape != rig::Shape::box) team.colliders.push_back(collider);
  }
  BonePack idle;
  idle.is_idle.fill(1);
  model.bones.resize(team.first + team.levels, idle);
  for (std::size_t lane = 0; lane < chains.size(); ++lane) {
    const rig::Chain& chain = layout.rig.chains[chains[lane]];
    const rig::Strand& strand = layout.strands[chains[lane]];
    for (std::size_t level = 0; level < strand.count; ++level) {
      BonePack& pack = model.bones[team.first + level];
      const rig::BoneParams& params = chain.bones[level];
      put_bone(pack, lane, layout.bones[strand.first + level]);
      pack.stiffness[lane] = params.stiffness;
      pack.keep[lane] = 1 - params.drag;
      pack.gravity.set(lane, params.gravity_dir * params.gravity_power);
      pack.is_virtual[lane] = chain.has_virtual_tail && level + 1 == strand.count ? 1 : 0;
      model.slots[strand.first + level] = {team.first + level, lane};
    }
  }
  return team;
}

}  // namespace

Model compile(const rig::Layout& layout) {
  Model model{.slots = std::vector<Slot>(layout.bones.size())};
  for (const rig::Wave& wave : layout.waves) {
    std::map<std::pair<std::size_t, std::vector<std::size_t>>, std::vector<std::size_t>> alike;
    for (const std::size_t chain : wave.chains) {
      alike[{layout.strands[chain].center, layout.rig.chains[chain].colliders}].push_back(chain);
    }
    std::vector<Team>& teams = model.teams.emplace_back();
    for (auto& [shared, chains] : alike) {
      std::ranges::stable_sort(chains, std::greater(), [&](std::size_t chain) { return layout.strands[chain].count; });
      for (std::size_t first = 0; first < chains.size(); first += pack_chains) {
        teams.push_back(
            pack_team(layout, std::span(chains).subspan(first, std::min(pack_chains, chains.size() - first)), model));
      }
    }
  }
  return model;
}

}  // namespace softsim::vrm
