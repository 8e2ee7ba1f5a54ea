#include "softsim/trace/frames.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/math/elementary.hpp"
#include "softsim/trace/names.hpp"
#include "softsim/trace/recording.hpp"

namespace softsim {
namespace {

constexpr std::string_view frames_place = "trace";

RawTracker to_raw(std::span<const double> time_s, const TrackerFrames& frames, const TraceOptions& options) {
  RawTracker raw{printable(frames.name), frames.has_rotation, options.units.empty() ? "m" : options.units,
                 std::string(standard_tracker_name(frames.name))};
  if (raw.name.empty()) raw.name = raw.name_in_file;
  const std::size_t width = frames.has_rotation ? 7 : 3;
  for (std::size_t first = 0; first < frames.values.size(); first += width) {
    const std::span<const double> v = frames.values.subspan(first, width);
    if (std::ranges::any_of(v, [](double each) { return std::isinf(each); })) {
      throw Error(fmt::format("{}, frame {}", frames_place, first / width), "a value of " + raw.name + " is infinite",
                  "Mark a missing sample with NaN");
    }
    if (std::ranges::any_of(v, [](double each) { return std::isnan(each); })) {
      ++raw.missing;
    } else {
      raw.samples.push_back(
          {time_s[first / width], {{v[0], v[1], v[2]}, frames.has_rotation ? Quat{v[3], v[4], v[5], v[6]} : Quat{}}});
    }
  }
  return raw;
}

}  // namespace

Trace make_trace(std::span<const double> time_s, const std::vector<TrackerFrames>& trackers,
                 const TraceOptions& options) {
  math::require_strict_arithmetic();
  if (!options.time_unit.empty() && options.time_unit != "s") {
    throw Error(frames_place, "time_s is in seconds", "Convert it, and leave out --time-unit");
  }
  if (options.frame_rate_hz || !(options.euler + options.angle_unit + options.map + options.map_json).empty()) {
    throw Error(frames_place, "--frame-rate, --euler, --angle-unit and --map describe a file",
                "Leave them out for arrays");
  }
  if (const auto bad = std::ranges::find_if_not(time_s, [](double each) { return std::isfinite(each); });
      bad != time_s.end()) {
    throw Error(fmt::format("{}, frame {}", frames_place, bad - time_s.begin()), "the time is not finite",
                "Remove that frame");
  }
  Recording recording{.format = "arrays", .time_s = {time_s.begin(), time_s.end()}};
  for (const TrackerFrames& frames : trackers) {
    RawTracker raw = to_raw(time_s, frames, options);
    for (const RawTracker& other : recording.trackers) {
      if (squash(other.name) != squash(raw.name)) continue;
      throw Error(frames_place,
                  fmt::format("{} and {} mean the same", in_quotes(other.name_in_file), in_quotes(frames.name)),
                  "Rename one");
    }
    recording.trackers.push_back(std::move(raw));
  }
  Trace trace = finish_trace(std::move(recording), {std::string(frames_place), {}, options});
  trace.name = "arrays";
  trace.mapping.clear();
  return trace;
}

}  // namespace softsim
