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

double head_height_m(const Recording& recording) {
  std::vector<double> heights;
  if (const RawTracker* head = find_raw(recording, "head")) {
    for (const std::optional<Pose>& pose : head->poses) {
      if (pose) heights.push_back(pose->position_m.y);
    }
  }
  return median(std::move(heights));
}

/// A wrong unit spoils every later number and shows in none of them, so look at the person's size.
void check_size(Recording& recording, bool assumed, const std::string& place) {
  const double reach_m = head_to_hand_m(recording);
  const std::string reach = fmt::format("read in {}, the hands are {:.3g} m from the head", recording.units, reach_m);
  if (assumed && reach_m > 5) throw Error(place, reach, "Give the file's unit with --units m|cm|mm|in");
  if (reach_m > 1.5 || (reach_m > 0 && reach_m < 0.1)) {
    recording.warnings.push_back(reach + ": check --units");
  } else if (const double height_m = head_height_m(recording); assumed && reach_m == 0 && height_m > 3) {
    recording.warnings.push_back(
        fmt::format("read in m, the head is {:.4g} m above the origin: check --units", height_m));
  }
}

}  // namespace

void convert_space(Recording& recording, const TraceFile& file) {
  if (!file.options.units.empty()) choose(units, file.options.units, "unit", "--units");
  if (!file.options.axes.empty()) choose(axes, file.options.axes, "set of axes", "--axes");
  recording.units = settle(recording.units, file.options.units, "--units", file.place);
  recording.axes = settle(recording.axes, file.options.axes, "--axes", file.place);
  const bool units_assumed = recording.units.empty();
  if (units_assumed) {
    recording.units = "m";
    recording.assumptions.emplace_back("lengths are in metres (--units overrides)");
  }
  if (recording.axes.empty()) {
    recording.axes = "openxr";
    recording.assumptions.emplace_back("axes are right-handed with +Y up (--axes overrides)");
  }

  const double metres = choose(units, recording.units, "unit").metres;
  const auto convert = choose(axes, recording.axes, "set of axes").convert;
  for (RawTracker& tracker : recording.trackers) {
    for (std::optional<Pose>& pose : tracker.poses) {
      if (pose) pose = convert(pose->position_m * metres, pose->rotation);
    }
  }
  check_size(recording, units_assumed, file.place);
}

}  // namespace softsim
