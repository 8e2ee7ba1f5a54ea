#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "softsim/rig/rig.hpp"
#include "softsim/trace/trace.hpp"

/// What the ways of fitting a recording to a humanoid share.
namespace softsim::rig {

/// A humanoid at rest. It has hips and a head.
struct Figure {
  const Rig* rig = nullptr;
  std::vector<Frame> rest;
  Vec3 right;  ///< Its right hand's side. Up is +Y.

  [[nodiscard]] bool has(const std::string& bone) const { return rig->node_of_bone(bone) != none; }
  [[nodiscard]] Vec3 place_of(const std::string& bone) const { return rest[rig->node_of_bone(bone)].origin; }
};

/// How a recording moves a figure.
struct Puppetry {
  const Tracker* lead = nullptr;  ///< Whose samples and breaks time the motion.
  std::vector<std::string> bones;
  std::vector<std::string> pinned;  ///< Bones whose mean position the recording gives.

  /// For a sample of `lead`: sets how each of `bones` is turned from rest, in the world, and returns that position.
  std::function<Vec3(std::size_t sample, std::span<Quat> turns)> move;

  double scale = 1;  ///< A position of the recording is scaled by this, and then lifted.
  double lift_m = 0;
  std::vector<std::string> trackers;  ///< That it reads.
  std::string account;                ///< What was assumed, in words.
  std::vector<std::string> warnings;
};

/// The shortest turn from one direction to another. The identity if either has no length, or they are opposed.
Quat turn_between(const Vec3& from, const Vec3& to);

/// The turn about +Y that brings +X to a level `right`.
Quat heading_of(const Vec3& right);

/// From a skeleton's joints. Nothing moves if it is no person's. Throws, naming `place`, if its rest pose is not one of
/// standing. `trace` outlives the result.
Puppetry follow_skeleton(const Figure& figure, const Trace& trace, const std::string& place);

/// From a headset, and a tracker on the hips if there is one. With a `root`, positions are from that. All outlive the
/// result.
Puppetry follow_head(const Figure& figure, const Tracker& head, const Tracker* hips, const Tracker* root);

/// Where `root` is, or the origin if it is null.
Vec3 origin_at(const Tracker* root, double time_s);

}  // namespace softsim::rig
