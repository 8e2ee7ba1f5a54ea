#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "softsim/rig/layout.hpp"

/// Where nodes and colliders are in the world (spec 13.3).
namespace softsim::rig {

/// What a solver has done to a bone.
struct Bend {
  Quat turn;  ///< Of any norm.
  double extension = 1;
};

/// A node's translation and rotation. `bend_of` takes the index of a bone.
template <typename BendOf>
Pose local_pose(const Layout& layout, std::size_t node, std::span<const Pose> poses, const BendOf& bend_of) {
  const Mount& mount = layout.mounts[node];
  if (mount.tracker != none) return poses[mount.tracker];
  Pose pose{layout.rig.nodes[node].translation_m, layout.rig.nodes[node].rotation};
  if (mount.turned_by != none) pose.rotation = multiply(pose.rotation, bend_of(mount.turned_by).turn);
  if (mount.extended_by != none) pose.position_m = pose.position_m * bend_of(mount.extended_by).extension;
  return pose;
}

/// Sets the world frames of `nodes`, which have their ancestors before them. `world` ends with the identity.
template <typename Nodes, typename BendOf>
void pose_nodes(const Layout& layout, const Nodes& nodes, std::span<const Pose> poses, const BendOf& bend_of,
                std::span<Frame> world) {
  for (const std::size_t node : nodes) {
    const Mount& mount = layout.mounts[node];
    if ((mount.tracker & mount.turned_by & mount.extended_by) == none) {
      world[node] = compose(world[mount.parent], mount.own);
    } else {
      const auto [position_m, rotation] = local_pose(layout, node, poses, bend_of);
      world[node] = compose(world[mount.parent], scaled(frame_of(rotation, position_m), layout.rig.nodes[node].scale));
    }
  }
}

/// A collider in the world.
struct Placed {
  Shape shape = Shape::sphere;
  bool inside = false;
  double radius_m = 0;
  Vec3 start;
  Vec3 end;
  Vec3 along;                 ///< From `start` to `end`.
  double inverse_square = 0;  ///< Of `along`, or 0 if that is too short.
  Vec3 normal;
};

/// `frame` is that of its node.
Placed place(const Collider& collider, const Frame& frame, Profile profile);

/// A whole rig in one row of a run.
struct Posture {
  std::vector<Frame> world;     ///< For each node, and then the identity.
  std::vector<Pose> local;      ///< For each node. Its rotation may have any norm.
  std::vector<Quat> rotations;  ///< In the world, for each of `world`.
  std::vector<Placed> colliders;
  std::vector<Bend> bends;       ///< For each bone.
  std::vector<bool> is_touched;  ///< Likewise.

  /// Fills in the rest, from `bends`.
  void pose(const Layout& layout, std::span<const Pose> poses);
};

}  // namespace softsim::rig
