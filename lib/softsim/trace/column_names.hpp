#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace softsim {

/// What a name such as "LeftTouchOrientationW", "cPosHeadX" or "head_pos_x (cm)" says.
struct PoseColumn {
  enum class Quantity : std::uint8_t {
    position,
    rotation,  ///< A quaternion's part, or else an angle.
    euler,     ///< An angle about x, y or z.
    attitude,  ///< Pitch, yaw or roll, as components 0, 1 and 2.
  };

  std::string tracker;  ///< As the file spells it. May be empty.
  Quantity quantity = Quantity::position;
  std::size_t component = 0;  ///< x, y, z or w.
  std::string_view unit;      ///< Empty unless the name says.
  bool is_guess = false;      ///< Only an unknown name and an axis, as in "wand_x".
  bool is_numbered = false;   ///< q0 to q3, of which q0 is taken for w.
};

/// Nothing for a name that is not of a pose, as a velocity's or a thumbstick's is not. Case does not count.
std::optional<PoseColumn> parse_pose_column(std::string_view name);

}  // namespace softsim
