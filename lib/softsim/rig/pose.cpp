#include "softsim/rig/pose.hpp"

namespace softsim::rig {

Placed place(const Collider& collider, const Frame& frame, Profile profile) {
  Placed placed{collider.shape, collider.inside, collider.radius_m, at(frame, collider.offset_m)};
  placed.end = collider.shape == Shape::capsule ? at(frame, collider.tail_m) : placed.start;
  placed.along = placed.end - placed.start;
  if (const double square = dot(placed.along, placed.along); square > 1e-24) placed.inverse_square = 1 / square;
  if (collider.shape == Shape::plane) {
    const Frame cofactors{wedge(frame.y, frame.z), wedge(frame.z, frame.x), wedge(frame.x, frame.y)};
    placed.normal = unit(profile == Profile::univrm ? carry(frame, collider.normal)
                                                    : carry(cofactors, collider.normal) * (1 / determinant(frame)),
                         up);
  }
  return placed;
}

void Posture::pose(const Layout& layout, std::span<const Pose> poses) {
  const auto bend_of = [&](std::size_t bone) { return bends[bone]; };
  const std::size_t count = layout.world();
  world.resize(count + 1);
  rotations.resize(count + 1);
  local.resize(count);
  world[count] = identity;
  rotations[count] = {};
  // Three passes are faster than one, in which each node would wait for all of its parent's results.
  for (std::size_t node = 0; node < count; ++node) local[node] = local_pose(layout, node, poses, bend_of);
  for (std::size_t node = 0; node < count; ++node) {
    const auto& [position_m, rotation] = local[node];
    world[node] = compose(world[layout.mounts[node].parent],
                          scaled(frame_of(rotation, position_m), layout.rig.nodes[node].scale));
  }
  for (std::size_t node = 0; node < count; ++node) {
    rotations[node] = normalise(multiply(rotations[layout.mounts[node].parent], local[node].rotation));
  }
  colliders.clear();
  for (const Collider& collider : layout.rig.colliders) {
    colliders.push_back(place(collider, world[layout.slot_of(collider.node)], layout.rig.profile));
  }
}

}  // namespace softsim::rig
