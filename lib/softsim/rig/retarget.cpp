#include "softsim/rig/retarget.hpp"

#include <algorithm>
#include <numeric>

#include "softsim/core/error.hpp"
#include "softsim/rig/puppet.hpp"
#include "softsim/trace/recording.hpp"

namespace softsim::rig {
namespace {

Figure figure_of(const Rig& rig, bool faces_plus_z) {
  Figure figure{&rig, rig.rest(), {faces_plus_z ? -1.0 : 1.0, 0, 0}};
  // The limbs outrank the format's rule, which some exporters break.
  for (const std::string bone : {"UpperLeg", "UpperArm"}) {
    if (!figure.has("left" + bone) || !figure.has("right" + bone)) continue;
    const Vec3 across = figure.place_of("right" + bone) - figure.place_of("left" + bone);
    figure.right = unit({across.x, 0, across.z}, figure.right);
  }
  return figure;
}

Vec3 at_scale(const Puppetry& puppetry, const Vec3& position_m) {
  return position_m * puppetry.scale + Vec3{0, puppetry.lift_m, 0};
}

/// Turns the world rotations that a puppetry gives into each bone's pose in its parent's frame.
class Stringer {
 public:
  Stringer(const Rig& rig, const Puppetry& puppetry, const Tracker* root)
      : rig_(&rig), puppetry_(&puppetry), root_(root), rest_(rig.rest_rotations()), turn_of_(rig.nodes.size(), none) {
    for (std::size_t index = 0; index < puppetry.bones.size(); ++index) {
      const std::size_t node = rig.node_of_bone(puppetry.bones[index]);
      if (index == 0 || !is_in_a_chain(rig, node)) turn_of_[node] = index;
    }
    for (const std::string& bone : puppetry.pinned) pins_.push_back(rig.node_of_bone(bone));
    for (std::size_t node = 0; node < rig.nodes.size(); ++node) {
      const auto is_above = [&](const std::string& bone) { return rig.is_under(rig.node_of_bone(bone), node); };
      if (std::ranges::any_of(puppetry.bones, is_above)) needed_.push_back(node);
    }
  }

  [[nodiscard]] bool drives(std::size_t node) const { return turn_of_[node] != none; }

  /// For each node. Only those that are driven mean anything.
  const std::vector<Pose>& poses_at(std::size_t sample) {
    std::vector<Quat> turns(puppetry_->bones.size());
    const double time_s = puppetry_->lead->samples[sample].time_s;
    const Vec3 goal = origin_at(root_, time_s) + at_scale(*puppetry_, puppetry_->move(sample, turns));
    for (const std::size_t index : needed_) {
      const Node& node = rig_->nodes[index];
      Pose& pose = local_[index] = {node.translation_m, node.rotation};
      if (index == 0 && root_ != nullptr) pose = pose_at(*root_, time_s);
      const Quat above = index == 0 ? Quat{} : rotations_[node.parent];
      if (drives(index))
        pose.rotation = normalise(multiply(inverse(above), multiply(turns[turn_of_[index]], rest_[index])));
      rotations_[index] = normalise(multiply(above, pose.rotation));
      world_[index] = compose(index == 0 ? identity : world_[node.parent],
                              scaled(frame_of(pose.rotation, pose.position_m), node.scale));
    }
    const Vec3 miss = goal - lerp(world_[pins_.front()].origin, world_[pins_.back()].origin, 0.5);
    local_[hips_].position_m = local_[hips_].position_m + back(world_[rig_->nodes[hips_].parent], miss);
    return local_;
  }

 private:
  const Rig* rig_;
  const Puppetry* puppetry_;
  const Tracker* root_;
  std::vector<Quat> rest_;
  std::vector<std::size_t> turn_of_;
  std::vector<std::size_t> pins_;
  std::vector<std::size_t> needed_;
  std::size_t hips_ = rig_->node_of_bone("hips");
  std::vector<Pose> local_ = std::vector<Pose>(rest_.size());
  std::vector<Quat> rotations_ = rest_;
  std::vector<Frame> world_ = std::vector<Frame>(rest_.size());
};

void drive_bones(Rig& rig, const Puppetry& puppetry, const Tracker* root, std::vector<Tracker>& trackers) {
  Stringer stringer(rig, puppetry, root);
  std::vector<std::size_t> driven(rig.nodes.size());
  std::iota(driven.begin(), driven.end(), 0);
  std::erase_if(driven, [&](std::size_t node) { return !stringer.drives(node); });
  const Tracker& lead = *puppetry.lead;
  const std::size_t first = trackers.size();
  for (const std::size_t node : driven) {
    trackers.push_back({.name = "rig." + rig.nodes[node].bone, .has_rotation = true, .breaks = lead.breaks});
    trackers.back().samples.reserve(lead.samples.size());
  }
  for (std::size_t sample = 0; sample < lead.samples.size(); ++sample) {
    const std::vector<Pose>& poses = stringer.poses_at(sample);
    for (std::size_t index = 0; index < driven.size(); ++index) {
      trackers[first + index].samples.push_back({lead.samples[sample].time_s, poses[driven[index]]});
    }
  }
  for (std::size_t index = 0; index < driven.size(); ++index) {
    Tracker& tracker = trackers[first + index];
    mend_rotations(tracker.samples, tracker.mends);
    rig.nodes[driven[index]].follows = true;
    rig.nodes[driven[index]].follow = tracker.name;
  }
}

/// So that a tracked hand meets the model where the player's would meet the player.
void scale_followers(Rig& rig, const Trace& trace, const Puppetry& puppetry, const Tracker* root,
                     std::span<const std::string> kept, Retargeting& result) {
  for (Node& node : std::span(rig.nodes).subspan(1)) {
    const Tracker* const source = node.follows && node.bone.empty() ? trace.find(node.follow) : nullptr;
    if (source == nullptr || std::ranges::count(kept, source->name) > 0) continue;
    node.follow = "rig.tracked." + source->name;
    if (std::ranges::count(result.trackers, node.follow, &Tracker::name) > 0) continue;
    Tracker& copy = result.trackers.emplace_back(*source);
    copy.name = node.follow;
    for (auto& [time_s, pose] : copy.samples) {
      const Vec3 origin = origin_at(root, time_s);
      pose.position_m = origin + at_scale(puppetry, pose.position_m - origin);
    }
    result.sources.push_back(source->name);
  }
}

void add_doubts(const Figure& figure, bool has_root, std::vector<std::string>& warnings) {
  const Rig& rig = *figure.rig;
  const std::size_t hips = rig.node_of_bone("hips");
  if (determinant(figure.rest[hips]) < 0) {
    warnings.emplace_back("the model is mirrored, so its left and right are swapped, and it may face backwards");
  }
  const auto still = std::ranges::find_if(
      rig.chains, [&](const Chain& chain) { return chain.center != hips && rig.is_under(hips, chain.center); });
  if (has_root || still == rig.chains.end()) return;
  warnings.push_back("the recording's travel goes to the hips, as in an animation, so the centre " +
                     rig.nodes[still->center].name + " stays still and has no effect. A root tracker would move it");
}

}  // namespace

bool is_in_a_chain(const Rig& rig, std::size_t node) {
  return std::ranges::any_of(rig.chains, [&](const Chain& chain) {
    return rig.is_under(node, chain.joints.front()) && rig.is_under(chain.joints.back(), node);
  });
}

Quat heading_of(const Vec3& right) {
  const Vec3 x = unit({right.x, 0, right.z}, {1, 0, 0});
  return rotation_of({x, up, cross(x, up)});
}

Quat turn_to_face(const Rig& rig, bool faces_plus_z) { return inverse(heading_of(figure_of(rig, faces_plus_z).right)); }

Vec3 origin_at(const Tracker* root, double time_s) {
  return root == nullptr ? Vec3{} : pose_at(*root, time_s).position_m;
}

Quat turn_between(const Vec3& from, const Vec3& to) {
  const Vec3 about = cross(from, to);
  const double size = length(from) * length(to);
  const double w = size + dot(from, to);
  return w > 1e-9 * size && size > 1e-30 ? normalise({about.x, about.y, about.z, w}) : Quat{};
}

Retargeting retarget(Rig& rig, bool faces_plus_z, const Trace& trace, const std::string& place, const Leeway& leeway) {
  if (!rig.is_under(rig.node_of_bone("head"), rig.node_of_bone("hips")) || !rig.nodes[0].follow.empty()) return {};
  const Figure figure = figure_of(rig, faces_plus_z);
  if (!(length(figure.place_of("head") - figure.place_of("hips")) > least_bone_m)) return {};
  const auto named = [&](std::string_view name) {
    const auto found = std::ranges::find(trace.trackers, name, &Tracker::name);
    return found == trace.trackers.end() ? nullptr : &*found;
  };
  const bool has_skeleton = !trace.skeleton.empty();
  if (!has_skeleton && named("head") == nullptr) return {};
  const Tracker* const root = has_skeleton ? nullptr : named("root");
  const Puppetry puppetry =
      has_skeleton ? follow_skeleton(figure, trace, place) : follow_head(figure, *named("head"), named("hips"), root);
  if (!puppetry.move) {
    return {.warnings = {"its skeleton has no joint called head under one called hips, so the model moves as one "
                         "piece. Rename those, and its hands and feet"}};
  }
  Retargeting result{.sources = puppetry.trackers,
                     .warnings = puppetry.warnings,
                     .account = puppetry.account,
                     .scale = puppetry.scale,
                     .lift_m = puppetry.lift_m};
  add_doubts(figure, root != nullptr, result.warnings);
  if (leeway.drives_bones) drive_bones(rig, puppetry, root, result.trackers);
  scale_followers(rig, trace, puppetry, root, leeway.kept, result);
  rig.nodes[0].follows = root != nullptr;
  return result;
}

}  // namespace softsim::rig
