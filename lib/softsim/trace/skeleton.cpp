#include "softsim/trace/skeleton.hpp"

#include <algorithm>

namespace softsim {

Quat turn(std::size_t axis, double angle, AngleUnit unit) {
  constexpr double half_radians_per_degree = 0x1.1df46a2529d39p-7;
  return axis_rotation(axis, angle * (unit == AngleUnit::degrees ? half_radians_per_degree : 0.5));
}

double skeleton_size(std::span<const Joint> joints) {
  if (joints.size() < 10) return 0;
  std::vector<double> below(joints.size());  // The longest way down from each joint, through the children seen so far.
  double longest = 0;
  const bool top_is_a_stand = std::ranges::count(joints, std::optional<std::size_t>(0), &Joint::parent) == 1;
  for (std::size_t index = joints.size(); index-- > 0;) {
    const std::optional<std::size_t> parent = joints[index].parent;
    if (!parent || (*parent == 0 && top_is_a_stand)) continue;
    const double way = below[index] + length(joints[index].offset);
    longest = std::max(longest, below[*parent] + way);
    below[*parent] = std::max(below[*parent], way);
  }
  return longest;
}

Vec3 rest_extent(std::span<const Joint> joints) {
  std::vector<Vec3> rest(joints.size());
  Vec3 least;
  Vec3 greatest;
  for (std::size_t index = 0; index < joints.size(); ++index) {
    if (const auto parent = joints[index].parent) rest[index] = rest[*parent] + joints[index].offset;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      least[axis] = std::min(least[axis], rest[index][axis]);
      greatest[axis] = std::max(greatest[axis], rest[index][axis]);
    }
  }
  return greatest - least;
}

void pose_skeleton(std::span<const Joint> joints, std::span<const double> values, std::span<Pose> world) {
  auto value = values.begin();
  for (std::size_t index = 0; index < joints.size(); ++index) {
    const Joint& joint = joints[index];
    Pose pose{joint.offset, {}};
    for (const Channel& channel : joint.channels) {
      if (channel.is_rotation) {
        pose.rotation = multiply(pose.rotation, turn(channel.axis, *value++, AngleUnit::degrees));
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
