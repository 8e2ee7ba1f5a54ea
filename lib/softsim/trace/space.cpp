#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "softsim/core/choice.hpp"
#include "softsim/trace/recording.hpp"

namespace softsim {
namespace {

struct Unit {
  std::string_view name;
  double metres;
};

constexpr std::array units{Unit{"m", 1}, Unit{"cm", 0.01}, Unit{"mm", 0.001}, Unit{"in", 0.0254}};

struct Axes {
  std::string_view name;
  Pose (*convert)(const Vec3& p, const Quat& q);
};

constexpr std::array axes{
    Axes{"openxr", [](const Vec3& p, const Quat& q) { return Pose{p, q}; }},
    Axes{"unity", [](const Vec3& p, const Quat& q) { return Pose{{p.x, p.y, -p.z}, {-q.x, -q.y, q.z, q.w}}; }},
    Axes{"unreal", [](const Vec3& p, const Quat& q) { return Pose{{p.y, p.z, -p.x}, {-q.y, -q.z, q.x, q.w}}; }},
    Axes{"z-up", [](const Vec3& p, const Quat& q) { return Pose{{p.x, p.z, -p.y}, {q.x, q.z, -q.y, q.w}}; }},
};

/// What the file states or the user gave, or empty for neither. They may not disagree.
std::string settle(const std::string& stated, const std::string& given, std::string_view flag,
                   const std::string& place) {
  if (!stated.empty() && !given.empty() && stated != given) {
    throw Error(place, fmt::format("the file says {}, but {} says {}", stated, flag, given),
                fmt::format("Leave out {}", flag));
  }
  return stated.empty() ? given : stated;
}

const RawTracker* find_raw(const Recording& recording, std::string_view name) {
  const auto found = std::ranges::find(recording.trackers, name, &RawTracker::name);
  return found == recording.trackers.end() ? nullptr : &*found;
}

/// The usual distance from the head to the nearer hand, or 0 if the recording lacks them.
double head_to_hand_m(const Recording& recording) {
  const RawTracker* head = find_raw(recording, "head");
  double nearer = 0;
  for (const RawTracker* hand : {find_raw(recording, "left_hand"), find_raw(recording, "right_hand")}) {
    if (head == nullptr || hand == nullptr) continue;
    std::vector<double> distances;
    for (std::size_t frame = 0; frame < head->poses.size(); ++frame) {
      const std::optional<Pose>& from = head->poses[frame];
      const std::optional<Pose>& to = hand->poses[frame];
      if (from && to && to->position_m != Vec3{}) distances.push_back(length(to->position_m - from->position_m));
    }
    const double usual = median(std::move(distances));
    if (usual > 0 && (nearer == 0 || usual < nearer)) nearer = usual;
  }
  return nearer;
}

double usual_height_m(const RawTracker& tracker) {
  std::vector<double> heights;
  for (const std::optional<Pose>& pose : tracker.poses) {
    if (pose) heights.push_back(pose->position_m.y);
  }
  return median(std::move(heights));
}

/// What about the person's size suggests the wrong unit, or empty. A wrong unit spoils every later number and shows in
/// none of them.
std::string doubt_about_size(const Recording& recording, bool assumed, const std::string& place) {
  if (recording.skeleton_size > 0) {
    const double size_m = recording.skeleton_size * choose(units, recording.units, "unit").metres;
    return size_m < 0.8 || size_m > 2.5 ? fmt::format("the skeleton is {:.3g} m across at its widest", size_m) : "";
  }
  if (const double reach_m = head_to_hand_m(recording); reach_m > 0) {
    const std::string reach = fmt::format("the hands are {:.3g} m from the head", reach_m);
    if (assumed && reach_m > 5)
      throw Error(place, "read in m, " + reach, "Give the file's unit with --units m|cm|mm|in");
    return reach_m < 0.1 || reach_m > 1.5 ? reach : "";
  }
  for (const RawTracker& tracker : recording.trackers) {
    const double height_m = assumed ? usual_height_m(tracker) : 0;
    if (height_m > 3) return fmt::format("{} is {:.4g} m above the origin", tracker.name, height_m);
  }
  return "";
}

/// Gives each tracker its unit. Returns whether metres were assumed for any.
bool settle_units(Recording& recording, const TraceFile& file) {
  const bool all_stated = std::ranges::none_of(recording.trackers, &std::string::empty, &RawTracker::units);
  std::vector<std::string> used;
  for (RawTracker& tracker : recording.trackers) {
    // --units is for the trackers whose unit the file leaves open. If there are none, it can only agree or contradict.
    if (all_stated || tracker.units.empty())
      tracker.units = settle(tracker.units, file.options.units, "--units", file.place);
    if (tracker.units.empty()) tracker.units = "m";
    if (std::ranges::find(used, tracker.units) == used.end()) used.push_back(tracker.units);
  }
  recording.units = fmt::format("{}", fmt::join(used, " and "));
  const bool assumed = !all_stated && file.options.units.empty();
  if (assumed) {
    recording.assumptions.push_back(
        fmt::format("lengths are in metres{} (--units overrides)", used.size() > 1 ? ", where no unit is named" : ""));
  }
  return assumed;
}

}  // namespace

void convert_space(Recording& recording, const TraceFile& file) {
  if (!file.options.units.empty()) choose(units, file.options.units, "unit", "--units");
  if (!file.options.axes.empty()) choose(axes, file.options.axes, "set of axes", "--axes");
  const bool units_assumed = settle_units(recording, file);
  recording.axes = settle(recording.axes, file.options.axes, "--axes", file.place);
  if (recording.axes.empty()) {
    recording.axes = "openxr";
    recording.assumptions.emplace_back("axes are right-handed with +Y up (--axes overrides)");
  }

  const auto convert = choose(axes, recording.axes, "set of axes").convert;
  for (RawTracker& tracker : recording.trackers) {
    const double metres = choose(units, tracker.units, "unit").metres;
    for (std::optional<Pose>& pose : tracker.poses) {
      if (pose) pose = convert(pose->position_m * metres, pose->rotation);
    }
  }
  if (const std::string doubt = doubt_about_size(recording, units_assumed, file.place); !doubt.empty()) {
    recording.warnings.push_back(fmt::format("read in {}, {}: check --units", recording.units, doubt));
  }
}

}  // namespace softsim
