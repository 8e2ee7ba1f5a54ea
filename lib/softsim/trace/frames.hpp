#pragma once

#include <span>
#include <string>
#include <vector>

#include "softsim/trace/trace.hpp"

namespace softsim {

/// One tracker of a recording that a program holds.
struct TrackerFrames {
  std::string name;
  bool has_rotation = false;

  /// For each frame x, y and z, and then a quaternion's x, y, z and w if it has a rotation. A NaN is a missing sample.
  std::span<const double> values;
};

/// What reading a table of the same numbers gives. `time_s` has one value for each frame.
Trace make_trace(std::span<const double> time_s, const std::vector<TrackerFrames>& trackers,
                 const TraceOptions& options);

}  // namespace softsim
