// Finds the spans of a rig's bones and links.
#include <algorithm>

#include "softsim/solver/strands.hpp"

namespace softsim::strands {

Model compile(const rig::Layout& layout) {
  const rig::Rig& rig = layout.rig;
  const auto lists = std::make_shared<std::vector<std::vector<std::size_t>>>();
  lists->reserve(rig.chains.size() + rig.links.size());
  Model model{.spans = std::vector<std::vector<Span>>(layout.waves.size()), .collider_lists = lists};
  for (std::size_t chain = 0; chain < rig.chains.size(); ++chain) {
    const rig::Strand& strand = layout.strands[chain];
    const double nudge_m = (strand.length_m / static_cast<double>(strand.count)) * 0.02;
    model.nudges_m.push_back(nudge_m);
    model.has_limits.push_back(
        std::ranges::any_of(layout.bones_of(strand), [](const rig::Bone& bone) { return bone.limit > 0; }));
    lists->push_back(rig.chains[chain].colliders);
    for (std::size_t bone = strand.first; bone < strand.first + strand.count; ++bone) {
      model.spans[strand.wave].push_back(
          {bone + chain, bone + chain + 1, layout.bones[bone].radius_m, nudge_m, lists->back()});
    }
  }
  const std::vector<rig::Frame> rest = rig.rest();
  for (const auto& [chains, stretch] : rig.links) {
    const auto [one, other] = chains;
    std::vector<std::size_t>& shared = lists->emplace_back();
    for (const std::size_t collider : rig.chains[one].colliders) {
      if (std::ranges::count(rig.chains[other].colliders, collider) > 0) shared.push_back(collider);
    }
    for (std::size_t level = 0; level < std::min(layout.strands[one].count, layout.strands[other].count); ++level) {
      const std::size_t a = layout.strands[one].first + level;
      const std::size_t b = layout.strands[other].first + level;
      const double apart_m = length(rest[layout.bones[b].tail].origin - rest[layout.bones[a].tail].origin);
      model.spans[layout.strands[one].wave].push_back({a + one + 1, b + other + 1,
                                                       (layout.bones[a].radius_m + layout.bones[b].radius_m) * 0.5,
                                                       model.nudges_m[one], shared, true, apart_m * (1 + stretch)});
    }
  }
  return model;
}

}  // namespace softsim::strands
