#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/recording.hpp"

namespace softsim {
namespace {

// A step this long and this fast is a jump: no hand moves so.
constexpr double least_jump_m = 0.2;
constexpr double least_jump_m_s = 12;

std::string at_frame(const Recording& recording, const std::string& place, std::size_t frame) {
  return recording.lines.empty() ? fmt::format("{}, frame {}", place, frame) : at_line(place, recording.lines[frame]);
}

bool is_zero(const Quat& q) { return dot(q, q) < 1e-12; }

void check_times(const Recording& recording, const std::string& place) {
  const std::vector<double>& times = recording.time_s;
  if (times.size() < 2) {
    throw Error(place, "the recording has " + counted(times.size(), "frame"), "It needs at least 2");
  }
  for (std::size_t frame = 1; frame < times.size(); ++frame) {
    if (times[frame] < times[frame - 1]) {
      throw Error(at_frame(recording, place, frame),
                  fmt::format("time runs backwards, from {} s to {} s", times[frame - 1], times[frame]),
                  "Sort the frames by time, or split the file into its takes");
    }
  }
  if (times.back() == times.front()) throw Error(place, "every frame has the same time", "Check the time column");
  if (!std::isfinite(times.back() - times.front()))
    throw Error(place, "the times are too large", "Check the time column");
}

/// Squares of anything larger would overflow.
void check_sizes(const Recording& recording, const RawTracker& tracker, const std::string& place) {
  for (std::size_t frame = 0; frame < tracker.poses.size(); ++frame) {
    const std::optional<Pose>& pose = tracker.poses[frame];
    if (pose && !(length(pose->position_m) < 1e150 && dot(pose->rotation, pose->rotation) < 1e300)) {
      throw Error(at_frame(recording, place, frame), "a value of " + tracker.name + " is too large to be a pose",
                  "Correct or remove that frame");
    }
  }
}

/// Loggers of a device with no orientation write zeros for it throughout.
bool has_usable_rotation(const RawTracker& raw) {
  const auto any = [&](const auto& test) {
    return std::ranges::any_of(raw.poses, [&](const std::optional<Pose>& pose) { return pose && test(*pose); });
  };
  return raw.has_rotation && (any([](const Pose& pose) { return !is_zero(pose.rotation); }) ||
                              !any([](const Pose& pose) { return pose.position_m != Vec3{}; }));
}

void take_valid_samples(const RawTracker& raw, const std::vector<double>& times, Tracker& tracker) {
  for (std::size_t frame = 0; frame < times.size(); ++frame) {
    const std::optional<Pose>& pose = raw.poses[frame];
    if (!pose || (tracker.has_rotation && is_zero(pose->rotation))) {
      ++(pose ? tracker.mends.zero_frames : tracker.mends.missing_samples);
    } else {
      tracker.samples.push_back(
          {times[frame] - times.front(), {pose->position_m, tracker.has_rotation ? pose->rotation : Quat{}}});
    }
  }
}

/// Drops brief visits to exactly the origin that begin and end with a jump of a room's size.
/// The limits spare inputs that someone made on purpose, such as a step or a teleport from the origin.
void drop_spells_at_origin(Tracker& tracker) {
  const auto at_origin = [](const Sample& sample) {
    const auto& [position, q] = sample.pose;
    return position == Vec3{} && Vec3{q.x, q.y, q.z} == Vec3{};
  };
  const auto is_jump = [](const Sample& neighbour, const Sample& edge) {
    const double distance_m = length(neighbour.pose.position_m);
    return distance_m > least_jump_m && distance_m < 100 &&
           least_jump_m_s * std::abs(neighbour.time_s - edge.time_s) < distance_m;
  };
  const std::vector<Sample>& all = tracker.samples;
  if (tracker.name == "root" || std::ranges::none_of(all, at_origin)) return;
  std::vector<Sample> kept;
  for (auto from = all.begin(); from != all.end();) {
    const auto start = std::find_if(from, all.end(), at_origin);
    const auto end = std::find_if_not(start, all.end(), at_origin);
    const bool has_before = start != all.begin();
    const bool has_after = end != all.end();
    const bool drop = start != end && (has_before || has_after) && end[-1].time_s - start->time_s <= 0.25 &&
                      (!has_before || is_jump(start[-1], *start)) && (!has_after || is_jump(*end, end[-1]));
    kept.insert(kept.end(), from, drop ? start : end);
    from = end;
  }
  tracker.mends.zero_frames += all.size() - kept.size();
  tracker.samples = std::move(kept);
}

/// Returns how many of the dropped samples held a position of their own.
std::size_t drop_repeated_stamps(Tracker& tracker) {
  std::vector<Sample>& samples = tracker.samples;
  std::size_t positions_lost = 0;
  std::size_t last = 0;
  for (std::size_t index = 1; index < samples.size(); ++index) {
    if (samples[index].time_s != samples[last].time_s) {
      ++last;
    } else if (samples[index].pose.position_m != samples[last].pose.position_m) {
      ++positions_lost;
    }
    samples[last] = samples[index];
  }
  tracker.mends.repeated_stamps = samples.size() - (last + 1);
  samples.resize(last + 1);
  return positions_lost;
}

/// Angles in degrees under a quaternion's names would normalise to some rotation, and a wrong one.
void require_quaternions(const Tracker& tracker, const std::string& place) {
  std::vector<double> norms;
  norms.reserve(tracker.samples.size());
  for (const Sample& sample : tracker.samples)
    norms.push_back(std::sqrt(dot(sample.pose.rotation, sample.pose.rotation)));
  if (const double usual = median(std::move(norms)); usual < 0.2 || usual > 5) {
    throw Error(place,
                fmt::format("the rotations of {} are not quaternions: their usual norm is {:.3g}", tracker.name, usual),
                "Export quaternions, or remove those columns");
  }
}

void mend_rotations(Tracker& tracker) {
  Mends& mends = tracker.mends;
  const Quat* before = nullptr;
  bool was_negated = false;
  for (Sample& sample : tracker.samples) {
    Quat& rotation = sample.pose.rotation;
    const double norm_error = std::abs(std::sqrt(dot(rotation, rotation)) - 1);
    if (norm_error > 1e-3) ++mends.renormalised;
    mends.worst_norm_error = std::max(mends.worst_norm_error, norm_error);
    rotation = normalise(rotation);
    const bool negate = before != nullptr && dot(rotation, *before) < 0;
    if (negate) rotation = -rotation;
    if (negate != was_negated) ++mends.sign_flips;
    was_negated = negate;
    before = &rotation;
  }
}

void note_gaps_and_jumps(Tracker& tracker, const Trace& trace) {
  Mends& mends = tracker.mends;
  const auto note_gap = [&](double from_s, double to_s) {
    if (to_s - from_s <= std::max(0.05, 2.5 * trace.median_step_s)) return;
    ++mends.gaps;
    if (to_s - from_s <= mends.longest_gap_s) return;
    mends.longest_gap_s = to_s - from_s;
    mends.longest_gap_at_s = from_s;
  };
  note_gap(0, tracker.samples.front().time_s);
  mends.frozen = true;
  for (std::size_t index = 1; index < tracker.samples.size(); ++index) {
    const Sample& from = tracker.samples[index - 1];
    const Sample& to = tracker.samples[index];
    note_gap(from.time_s, to.time_s);
    const double step_m = length(to.pose.position_m - from.pose.position_m);
    if (step_m > 0) mends.frozen = false;
    if (step_m <= least_jump_m || step_m <= least_jump_m_s * (to.time_s - from.time_s)) continue;
    ++mends.jumps;
    if (step_m <= mends.largest_jump_m) continue;
    mends.largest_jump_m = step_m;
    mends.largest_jump_at_s = to.time_s;
  }
  note_gap(tracker.samples.back().time_s, trace.duration_s);
}

}  // namespace

Trace clean(Recording recording, const std::string& place) {
  check_times(recording, place);
  Trace trace;
  trace.synthetic = recording.synthetic;
  trace.frames = recording.time_s.size();
  trace.duration_s = recording.time_s.back() - recording.time_s.front();
  trace.median_step_s = median_step(recording.time_s);
  trace.units = recording.units;
  trace.axes = recording.axes;
  trace.assumptions = recording.assumptions;
  trace.warnings = recording.warnings;

  for (RawTracker& raw : recording.trackers) {
    check_sizes(recording, raw, place);
    Tracker tracker;
    tracker.name = raw.name;
    tracker.name_in_file = raw.name_in_file;
    tracker.has_rotation = has_usable_rotation(raw);
    take_valid_samples(raw, recording.time_s, tracker);
    raw.poses = decltype(raw.poses)();
    if (tracker.samples.empty()) {
      trace.warnings.push_back(raw.name + " has no valid sample, and is left out");
      continue;
    }
    drop_spells_at_origin(tracker);
    tracker.first_m = tracker.samples.front().pose.position_m;
    const std::size_t positions_lost = drop_repeated_stamps(tracker);
    // Stamps in whole seconds, say. Keeping one frame of each would throw most of the motion away.
    if (positions_lost > std::max<std::size_t>(tracker.samples.size(), 10)) {
      throw Error(place,
                  fmt::format("the time stamps are too coarse: {} frames share {} stamps", trace.frames,
                              tracker.samples.size()),
                  "Export the time with more digits");
    }
    if (raw.has_rotation && !tracker.has_rotation) {
      trace.warnings.push_back(raw.name +
                               " has no quaternion that is not zero or empty, so its positions are used alone");
    }
    if (tracker.has_rotation) {
      require_quaternions(tracker, place);
      mend_rotations(tracker);
    }
    note_gaps_and_jumps(tracker, trace);
    trace.trackers.push_back(std::move(tracker));
  }
  if (trace.trackers.empty()) {
    throw Error(place, "no tracker has a valid sample", "Check that tracking was on while this was recorded");
  }
  return trace;
}

}  // namespace softsim
