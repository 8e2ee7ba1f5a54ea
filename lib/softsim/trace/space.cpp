#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "softsim/core/choice.hpp"
#include "softsim/trace/survey.hpp"

namespace softsim {
namespace {

struct Axes {
  std::string_view name;
  std::string_view mirrored;  ///< With the same axis up.
  Pose (*convert)(const Vec3& p, const Quat& q);
};

constexpr std::array axes{
    Axes{"openxr", "unity", [](const Vec3& p, const Quat& q) { return Pose{p, q}; }},
    Axes{"unity", "openxr",
         [](const Vec3& p, const Quat& q) { return Pose{{p.x, p.y, -p.z}, {-q.x, -q.y, q.z, q.w}}; }},
    Axes{"unreal", "z-up", [](const Vec3& p, const Quat& q) { return Pose{{p.y, p.z, -p.x}, {-q.y, -q.z, q.x, q.w}}; }},
    Axes{"z-up", "unreal", [](const Vec3& p, const Quat& q) { return Pose{{p.x, p.z, -p.y}, {q.x, q.z, -q.y, q.w}}; }},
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

double metres_in(const std::string& units, const std::string& place = "--units") {
  const std::optional<double> scale = parse_number(units);
  if (!scale) return choose(length_units, units, "unit", place).metres;
  if (*scale >= 1e-9 && *scale <= 1e6) return *scale;
  throw Error(place, units + " is out of range", "Give the metres in one unit, from 1e-9 to 1e6");
}

/// The unit of the trackers that do not say theirs, or empty if all do.
std::string settle_units(Recording& recording, const TraceFile& file) {
  if (std::ranges::none_of(recording.trackers, &std::string::empty, &RawTracker::units)) {
    for (const RawTracker& tracker : recording.trackers)
      settle(tracker.units, file.options.units, "--units", file.place);
    return "";
  }
  if (!file.options.units.empty()) return file.options.units;
  const UnitGuess guess = recording.usual_units.empty() ? infer_units(recording, file)
                                                        : UnitGuess{recording.usual_units, "the format has it so"};
  const bool some_say = !std::ranges::all_of(recording.trackers, &std::string::empty, &RawTracker::units);
  recording.assumptions.push_back(
      fmt::format("lengths are in {}{}{} (--units overrides)", choose(length_units, guess.units, "unit").words,
                  some_say ? " where no unit is named" : "", guess.reason.empty() ? "" : ", as " + guess.reason));
  return guess.units;
}

void scale_to_metres(Recording& recording, const std::string& open_units) {
  std::vector<std::string> used;
  for (RawTracker& tracker : recording.trackers) {
    if (tracker.units.empty()) tracker.units = open_units;
    if (std::ranges::find(used, tracker.units) == used.end()) used.push_back(tracker.units);
    if (const double metres = metres_in(std::exchange(tracker.units, "m")); metres != 1) {
      for (Sample& sample : tracker.samples) sample.pose.position_m = sample.pose.position_m * metres;
    }
  }
  recording.units = fmt::format("{}", fmt::join(used, " and "));
  const double metres = metres_in(used.front());
  recording.skeleton_size *= metres;
  for (RestJoint& joint : recording.skeleton) joint.rest.position_m = joint.rest.position_m * metres;
}

bool is_head_high(double height_m) { return height_m > 0.8 && height_m < 2.3; }

/// What about the person's size suggests the wrong unit, or empty. A wrong unit spoils every later number and shows in
/// none of them.
std::string doubt_about_size(const Recording& recording, const Survey& seen, bool is_assumed) {
  if (const double size_m = recording.skeleton_size; size_m > 0) {
    return size_m < 1 || size_m > 3.5 ? fmt::format("the skeleton is {:.3g} m from toe to hand", size_m) : "";
  }
  if (seen.reach > 0) {
    return seen.reach < 0.1 || seen.reach > 1.5 ? fmt::format("the hands are {:.3g} m from the head", seen.reach) : "";
  }
  // A head that shows no floor is most likely seated.
  const double most_m_s = seen.head && !is_head_high(seen.head->y) && !is_head_high(seen.head->z) ? 3 : 10;
  if (seen.speed > (is_assumed ? most_m_s : 50)) return fmt::format("it moves at {:.3g} m/s", seen.speed);
  const std::size_t up = up_axis(recording.axes);
  if (is_assumed && seen.head && seen.range[up] > 1.5)
    return fmt::format("the head rises and falls by {:.3g} m", seen.range[up]);
  const double up_m = seen.greatest[up];
  return is_assumed && up_m > 3 ? fmt::format("it is {:.4g} m above the origin", up_m) : "";
}

/// Whether a person stands along `axis`, on a floor at zero. `is_sure` asks for more than the head's height.
bool stands_along(const Recording& recording, const Survey& seen, std::size_t axis, bool is_sure) {
  if (seen.head) {
    const bool is_above = seen.head_above && (*seen.head_above)[axis] > 0.6 * length(*seen.head_above);
    return is_head_high((*seen.head)[axis]) && (is_above || (!is_sure && !seen.head_above));
  }
  return recording.trackers.size() >= 10 && std::abs(seen.least[axis]) < 0.15 && seen.greatest[axis] > 1.2 &&
         seen.greatest[axis] < 2.2;
}

/// With few trackers there is only a hint: Z is at a person's height, and Y is not, or roams as a height does not.
bool may_be_z_up(const Recording& recording, const Survey& seen) {
  if (recording.trackers.size() >= 10 || seen.head_above || recording.is_authored || recording.skeleton_size > 0)
    return false;
  if (!(is_head_high(seen.greatest.z) && seen.least.z > -0.1)) return false;
  return seen.greatest.y < 0.5 || (seen.range.y > 0.25 && seen.range.y > 2 * seen.range.z);
}

std::string assume_axes(Recording& recording, const Survey& seen, const std::string& place) {
  const auto assume = [&](const std::string& chosen, std::string_view reason) {
    recording.assumptions.push_back(
        fmt::format("axes are right-handed with +{} up{} (--axes overrides)", chosen == "z-up" ? 'Z' : 'Y', reason));
    return chosen;
  };
  if (!recording.usual_axes.empty()) return assume(recording.usual_axes, ", as the format has it so");
  if (stands_along(recording, seen, 1, false) || !stands_along(recording, seen, 2, false)) {
    if (may_be_z_up(recording, seen))
      recording.warnings.emplace_back("Z looks more like its height than Y does: check --axes");
    return assume("openxr", "");
  }
  // A skeleton that was built with +Y up may be lying down.
  if (stands_along(recording, seen, 2, true) && recording.rest_extent.z >= recording.rest_extent.y) {
    if (recording.is_right_handed) return assume("z-up", ", as the body stands along it");
    if (seen.head) {
      throw Error(place,
                  "the body stands along +Z, and the file does not say whether its axes are left- or right-handed",
                  "Give --axes unreal or --axes z-up; or --axes openxr or unity if +Y is up after all");
    }
  }
  recording.warnings.emplace_back("it has a person's height on Z, and not on Y: check --axes");
  return assume("openxr", "");
}

void check_handedness(Recording& recording) {
  const std::optional<double> ahead_m = hands_ahead_m(recording);
  if (!ahead_m || *ahead_m > -0.05) return;
  const std::string_view other = choose(axes, recording.axes, "set of axes").mirrored;
  recording.warnings.push_back(fmt::format(
      "read with {} axes, the hands are usually {:.2f} m behind the head, so the handedness looks wrong: try --axes {}",
      recording.axes, -*ahead_m, other));
}

/// Signs that a table's columns are not what they were taken for.
void check_poses(Recording& recording) {
  for (const RawTracker& tracker : recording.trackers) {
    if (tracker.name != "head" && tracker.name != "root") continue;
    if (is_direction(tracker)) {
      recording.warnings.push_back(fmt::format(
          "the position of {} always has the length 1, as a direction does: check its columns (--map)", tracker.name));
    }
    if (tracker.name == "head" && tracker.has_rotation && uprightness(tracker) < -0.3) {
      recording.warnings.emplace_back(
          "the head is usually upside down: check the quaternion's order (--map) and --axes");
    }
  }
}

}  // namespace

std::string_view length_unit_called(std::string_view word) {
  const std::string name = squash(word);
  const auto is = [&](std::string_view symbol, const std::string& prefix) {
    return name == symbol || name == prefix + "meters" || name == prefix + "metres" || name == prefix + "meter" ||
           name == prefix + "metre";
  };
  if (is("m", "")) return "m";
  if (is("cm", "centi")) return "cm";
  if (is("mm", "milli")) return "mm";
  return name == "in" || name == "inch" || name == "inches" ? "in" : "";
}

std::string stated_length_unit(std::string_view word, const TraceFile& file) {
  const std::string_view unit = length_unit_called(word);
  if (!unit.empty() || squash(word).empty() || !file.options.units.empty()) return std::string(unit);
  throw Error(file.place, fmt::format("its unit of length, {}, is not one that softsim knows", in_quotes(word)),
              "Give --units with the metres in one unit");
}

void check_units(const std::string& units, const std::string& place) { metres_in(units, place); }

void check_axes(const std::string& name, const std::string& place) { choose(axes, name, "set of axes", place); }

std::string convert_space(Recording& recording, const TraceFile& file) {
  if (!file.options.units.empty()) check_units(file.options.units, "--units");
  if (!file.options.axes.empty()) check_axes(file.options.axes, "--axes");
  const std::string open_units = settle_units(recording, file);
  scale_to_metres(recording, open_units);

  const Survey seen = survey(recording, "m");
  const bool axes_are_stated = !recording.axes.empty();
  recording.axes = settle(recording.axes, file.options.axes, "--axes", file.place);
  if (recording.axes.empty()) recording.axes = assume_axes(recording, seen, file.place);
  const bool is_assumed = !open_units.empty() && file.options.units.empty() && recording.usual_units.empty();
  if (const std::string doubt = doubt_about_size(recording, seen, is_assumed); !doubt.empty()) {
    recording.warnings.push_back(fmt::format("read in {}, {}: check --units", recording.units, doubt));
  }
  if (recording.axes != "openxr") {
    const auto convert = choose(axes, recording.axes, "set of axes").convert;
    for (RawTracker& tracker : recording.trackers) {
      for (Sample& sample : tracker.samples) sample.pose = convert(sample.pose.position_m, sample.pose.rotation);
    }
    for (RestJoint& joint : recording.skeleton) joint.rest = convert(joint.rest.position_m, joint.rest.rotation);
  }
  if (!axes_are_stated && (!recording.is_right_handed || recording.axes == "unity" || recording.axes == "unreal"))
    check_handedness(recording);
  if (recording.format == "csv") check_poses(recording);
  return open_units;
}

}  // namespace softsim
