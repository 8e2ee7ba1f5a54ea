// Euler angles in a table (spec 4.1).
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/columns.hpp"
#include "softsim/trace/skeleton.hpp"

namespace softsim {
namespace {

Vec3 angles_of(const Sample& sample) {
  const Quat& held = sample.pose.rotation;
  return {held.x, held.y, held.z};
}

/// "deg" or "rad" if the values show it. One angle, in radians, may run on for some turns without wrapping.
std::string_view evident_unit(std::span<const RawTracker> trackers) {
  bool wraps_at_pi = false;
  std::array<double, 3> most{};
  for (const RawTracker& tracker : trackers) {
    for (std::size_t index = 0; index < tracker.samples.size(); ++index) {
      const Vec3 now = angles_of(tracker.samples[index]);
      const Vec3 step = now - angles_of(tracker.samples[std::max<std::size_t>(index, 1) - 1]);
      for (std::size_t axis = 0; axis < 3; ++axis) {
        most.at(axis) = std::max(most.at(axis), std::abs(now[axis]));
        wraps_at_pi = wraps_at_pi || std::abs(step[axis]) > 6;
      }
    }
  }
  std::ranges::sort(most);
  if (most[2] > 6.3) return most[2] > 44 || most[1] > 3.2 ? "deg" : "";
  return wraps_at_pi ? "rad" : "";
}

bool fits_a_quaternion(std::span<const RawTracker> trackers) {
  return std::ranges::all_of(trackers, [](const RawTracker& tracker) {
    return std::ranges::all_of(tracker.samples, [](const Sample& each) { return length(angles_of(each)) < 1.01; });
  });
}

/// Returns why they cannot be used, or empty.
std::string settle(std::span<const RawTracker> trackers, TrackerColumns& columns, const TraceFile& file,
                   Recording& recording) {
  const TraceOptions& options = file.options;
  if (!options.angle_unit.empty()) columns.angle_unit = checked_angle_unit(options.angle_unit, "--angle-unit");
  if (!options.euler.empty()) columns.euler_order = checked_euler_order(options.euler, "--euler");
  if (columns.euler_order.empty() && recording.format == "vicon") {
    return "are helical unless the export was told otherwise, and that is not read (if they are Euler angles, give "
           "--euler)";
  }
  if (columns.angle_unit.empty() && columns.may_be_no_angles && fits_a_quaternion(trackers)) {
    return "look like a quaternion that has lost its w, and the sign of w with it (if they are angles, give --euler "
           "and --angle-unit)";
  }
  if (columns.euler_order.empty() && options.axes != "unity") {
    return "are not a quaternion, and nothing says their order as angles (give --euler, or --axes unity for Unity's)";
  }
  if (columns.angle_unit.empty()) {
    columns.angle_unit = evident_unit(trackers);
    if (columns.angle_unit.empty()) return "could be in degrees or radians (give --angle-unit)";
    say_once(recording.assumptions, fmt::format("angles are in {}, by their range (--angle-unit overrides)",
                                                columns.angle_unit == "deg" ? "degrees" : "radians"));
  }
  if (columns.euler_order.empty()) {
    columns.euler_order = "yxz";
    say_once(recording.assumptions, "angles are of Unity's order, yxz (--euler overrides)");
  }
  return "";
}

}  // namespace

std::string checked_euler_order(std::string_view word, const std::string& place) {
  std::string order = lower(word);
  if (order == "rotator" || std::ranges::is_permutation(order, std::string_view("xyz"))) return order;
  throw Error(place, in_quotes(word) + " is not an order of Euler angles",
              "Give x, y and z, outermost first, as in yxz; or rotator for Unreal's");
}

std::string checked_angle_unit(std::string_view word, const std::string& place) {
  std::string unit = lower(word);
  if (unit == "deg" || unit == "rad") return unit;
  throw Error(place, in_quotes(word) + " is not a unit of angle", "Give deg or rad");
}

void convert_angles(std::span<RawTracker> trackers, TrackerColumns& columns, const TraceFile& file,
                    Recording& recording) {
  if (const std::string cause = settle(trackers, columns, file, recording); !cause.empty()) {
    // Someone who says part of what they are wants them.
    if (!file.options.euler.empty() || !file.options.angle_unit.empty() || file.mapped("trackers")) {
      throw Error(file.place, fmt::format("the three rotation columns of {} {}", columns.name_in_file, cause));
    }
    say_once(recording.warnings, "rotations are ignored: their three columns " + cause);
    columns.rotation.clear();
    for (RawTracker& tracker : trackers) tracker.has_rotation = false;
    return;
  }
  const bool is_rotator = columns.euler_order == "rotator";
  const std::string order = is_rotator ? "zyx" : checked_euler_order(columns.euler_order, file.place);
  checked_angle_unit(columns.angle_unit, file.place);
  const AngleUnit unit = columns.angle_unit == "deg" ? AngleUnit::degrees : AngleUnit::radians;
  for (RawTracker& tracker : trackers) {
    tracker.had_angles = true;
    for (Sample& sample : tracker.samples) {
      if (sample.pose.rotation.w == 0) continue;  // Its cells were empty.
      Vec3 angles = angles_of(sample);
      if (is_rotator) angles = {-angles.x, -angles.y, angles.z};
      sample.pose.rotation = {};
      for (const char letter : order) {
        const auto axis = static_cast<std::size_t>(letter - 'x');
        sample.pose.rotation = multiply(sample.pose.rotation, turn(axis, angles[axis], unit));
      }
    }
  }
}

}  // namespace softsim
