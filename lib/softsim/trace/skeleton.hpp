#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "softsim/math/vec.hpp"

namespace softsim {

/// One number of a frame: a joint's translation along an axis, or its turn about one in degrees.
struct Channel {
  bool is_rotation = false;
  std::size_t axis = 0;
};

struct Joint {
  std::string name;
  std::optional<std::size_t> parent;  ///< An earlier joint.
  Vec3 offset;                        ///< From the parent, in the parent's frame. A position channel replaces its part.
  std::vector<Channel> channels;
};

enum class AngleUnit : std::uint8_t { degrees, radians };

/// Spec 4.1.
Quat turn(std::size_t axis, double angle, AngleUnit unit);

/// The longest way along the bones, which for a person is from a toe to a hand, in any pose. A top joint with one child
/// is a stand, and no bone. 0 for under ten joints, which are no person.
double skeleton_size(std::span<const Joint> joints);

/// The size on each axis with no joint turned.
Vec3 rest_extent(std::span<const Joint> joints);

/// Every joint's world pose for one frame (spec 4.1), in the skeleton's own units.
/// `values` holds each joint's channels in order, and `world` has room for each joint.
void pose_skeleton(std::span<const Joint> joints, std::span<const double> values, std::span<Pose> world);

}  // namespace softsim
