// From particles as authored to their model and their first state.
#include <algorithm>

#include "softsim/bulk/particles.hpp"

namespace softsim::bulk::particles {

Model compile(const Params& params, std::span<const std::string> trackers) {
  Model model{params};
  for (const Group& group : params.groups) {
    Span span{model.masses_kg.size(), model.masses_kg.size() + group.masses_kg.size()};
    for (const double mass_kg : group.masses_kg) {
      span.mass_kg += mass_kg;
      model.masses_kg.push_back(mass_kg);
      model.group_of.push_back(model.spans.size());
    }
    if (!group.follow.empty()) {
      span.tracker = static_cast<std::size_t>(std::ranges::find(trackers, group.follow) - trackers.begin());
    }
    model.spans.push_back(span);
    if (group.radius_m > 0) model.has_sizes = true;
  }
  for (const rig::Collider& wall : params.walls) {
    model.walls.push_back(rig::place(wall, rig::identity, rig::Profile::reference));
  }
  return model;
}

State seated(const Model& model, std::span<const Pose> poses) {
  State state{.groups = std::vector<GroupState>(model.spans.size()),
              .fits = std::vector<Fit>(model.has_levels ? model.masses_kg.size() : 0)};
  for (const Group& group : model.params.groups) {
    std::ranges::copy(group.positions_m, std::back_inserter(state.positions_m));
    std::ranges::copy(group.velocities_m_s, std::back_inserter(state.velocities_m_s));
  }
  for (std::size_t tracker = 0; tracker < poses.size(); ++tracker) reseat(model, state, tracker, poses[tracker]);
  return state;
}

void reseat(const Model& model, State& state, std::size_t tracker, const Pose& pose) {
  for (std::size_t group = 0; group < model.spans.size(); ++group) {
    const Span& span = model.spans[group];
    if (span.tracker != tracker) continue;
    std::ranges::transform(model.params.groups[group].positions_m, span.of(state.positions_m).begin(),
                           [&](const Vec3& home) { return pose.position_m + rotate(pose.rotation, home); });
    std::ranges::fill(span.of(state.velocities_m_s), Vec3{});
  }
}

}  // namespace softsim::bulk::particles
