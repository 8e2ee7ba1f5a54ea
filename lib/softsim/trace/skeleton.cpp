#include "softsim/trace/skeleton.hpp"

namespace softsim {

void pose_skeleton(std::span<const Joint> joints, std::span<const double> values, std::span<Pose> world) {
  constexpr double half_radians_per_degree = 0x1.1df46a2529d39p-7;
  auto value = values.begin();
  for (std::size_t index = 0; index < joints.size(); ++index) {
    const Joint& joint = joints[index];
    Pose pose{joint.offset, {}};
    for (const Channel& channel : joint.channels) {
      if (channel.is_rotation) {
        pose.rotation = multiply(pose.rotation, axis_rotation(channel.axis, *value++ * half_radians_per_degree));
      } else {
        pose.position_m[channel.axis] = *value++;
      }
    }
    if (joint.parent) {
      const Pose& parent = world[*joint.parent];
      pose = {parent.position_m + rotate(parent.rotation, pose.position_m), multiply(parent.rotation, pose.rotation)};
    }
    world[index] = pose;
  }
}

}  // namespace softsim
