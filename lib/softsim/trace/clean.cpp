#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/recording.hpp"

namespace softsim {
namespace {

std::string at_frame(const Recording& recording, const std::string& place, std::size_t frame) {
  return recording.lines.empty() ? fmt::format("{}, frame {}", place, frame) : at_line(place, recording.lines[frame]);
}

[[noreturn]] void refuse_size(const Recording& recording, const RawTracker& tracker, double time_s,
                              const std::string& place) {
  const auto frame = std::lower_bound(recording.time_s.begin(), recording.time_s.end() - 1, time_s);
  throw Error(at_frame(recording, place, static_cast<std::size_t>(frame - recording.time_s.begin())),
              "a value of " + tracker.name + " is too large to be a pose", "Correct or remove that frame");
}

bool is_at_origin(const Sample& sample) {
  const auto& [position, q] = sample.pose;
  return position == Vec3{} && Vec3{q.x, q.y, q.z} == Vec3{};
}

/// Loggers of a device with no orientation write zeros for it throughout.
bool has_usable_rotation(const RawTracker& raw) {
  return raw.has_rotation &&
         (std::ranges::any_of(raw.samples, [](const Sample& each) { return !is_zero(each.pose.rotation); }) ||
          std::ranges::all_of(raw.samples, [](const Sample& each) { return each.pose.position_m == Vec3{}; }));
}

/// Counts the times from `start_s`. Returns whether steps 2 to 4 or 6 may have work to do, as few trackers give them:
/// each pass over a long one is a trip through memory.
bool prepare(const Recording& recording, RawTracker& raw, bool has_rotation, double start_s, const std::string& place) {
  bool has_faults = false;
  const Sample* before = nullptr;
  for (Sample& sample : raw.samples) {
    const auto& [x, y, z] = sample.pose.position_m;
    Quat& q = sample.pose.rotation;
    // Squares of anything larger would overflow.
    if (!(x * x + y * y + z * z < 1e300 && dot(q, q) < 1e300)) refuse_size(recording, raw, sample.time_s, place);
    if (!has_rotation) q = {};
    sample.time_s -= start_s;
    has_faults = has_faults || is_zero(q) || is_at_origin(sample) ||
                 (before != nullptr && (sample.time_s == before->time_s || may_leap(*before, sample)));
    before = &sample;
  }
  return has_faults;
}

/// Drops brief visits to exactly the origin that begin and end with a jump of a room's size.
/// The limits spare inputs that someone made on purpose, such as a step or a teleport from the origin.
void drop_spells_at_origin(Tracker& tracker) {
  const auto is_jump = [](const Sample& neighbour, const Sample& edge) {
    const double distance_m = length(neighbour.pose.position_m);
    return distance_m > least_leap_m && distance_m < 100 &&
           least_leap_m_s * std::abs(neighbour.time_s - edge.time_s) < distance_m;
  };
  const std::vector<Sample>& all = tracker.samples;
  if (tracker.name == "root" || std::ranges::none_of(all, is_at_origin)) return;
  std::vector<Sample> kept;
  for (auto from = all.begin(); from != all.end();) {
    const auto start = std::find_if(from, all.end(), is_at_origin);
    const auto end = std::find_if_not(start, all.end(), is_at_origin);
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

/// Returns whether there was one.
bool drop_rest_pose(std::vector<Tracker>& trackers) {
  std::vector<std::vector<Sample>*> joints;
  std::size_t springing = 0;
  for (Tracker& tracker : trackers) {
    std::vector<Sample>& s = tracker.samples;
    if (!tracker.has_rotation || s.size() < 5 || s[0].time_s != 0) continue;
    joints.push_back(&s);
    const double usual_m = std::max({distance(s[1], s[2]), distance(s[2], s[3]), distance(s[3], s[4])});
    if (distance(s[0], s[1]) > std::max(0.01, 5 * usual_m)) ++springing;
  }
  if (joints.size() < 5 || springing < 2 || 8 * springing < joints.size()) return false;
  for (std::vector<Sample>* samples : joints) samples->erase(samples->begin());
  return true;
}

void drop_spikes(Tracker& tracker) {
  std::vector<Sample>& s = tracker.samples;
  std::vector<std::size_t> leaps;
  for (std::size_t step = 0; step + 1 < s.size(); ++step) {
    if (is_leap(s, step)) leaps.push_back(step);
  }
  constexpr double dropped = -1;  // No time is negative.
  for (std::size_t index = 0; index + 1 < leaps.size(); ++index) {
    const std::size_t out = leaps[index];
    const std::size_t back = leaps[index + 1];
    const double least_m = std::min(distance(s[out], s[out + 1]), distance(s[back], s[back + 1]));
    if (s[back + 1].time_s - s[out].time_s > 0.25 || 2 * distance(s[out], s[back + 1]) >= least_m) continue;
    for (std::size_t sample = out + 1; sample <= back; ++sample) s[sample].time_s = dropped;
    ++index;
  }
  if (leaps.empty()) return;
  tracker.mends.spike_samples = std::erase_if(s, [](const Sample& each) { return each.time_s == dropped; });
}

/// Angles in degrees under a quaternion's names would normalise to some rotation, and a wrong one.
void require_quaternions(const Tracker& tracker, const std::string& place) {
  std::vector<double> norms;
  for (std::size_t index = 0; index < tracker.samples.size(); index += 1 + tracker.samples.size() / 1000) {
    norms.push_back(std::sqrt(dot(tracker.samples[index].pose.rotation, tracker.samples[index].pose.rotation)));
  }
  if (const double usual = median(std::move(norms)); usual < 0.2 || usual > 5) {
    throw Error(place,
                fmt::format("the rotations of {} are not quaternions: their usual norm is {:.3g}", tracker.name, usual),
                "Export quaternions, or say with --map what those columns are");
  }
}

/// The first and the last time of any frame.
std::pair<double, double> extent(const Recording& recording) {
  std::pair ends(recording.time_s.front(), recording.time_s.back());
  for (const RawTracker& raw : recording.trackers) {
    if (raw.samples.empty()) continue;
    ends = {std::min(ends.first, raw.samples.front().time_s), std::max(ends.second, raw.samples.back().time_s)};
  }
  return ends;
}

/// Steps 1 to 4. One that has no valid sample goes to `empty`. Returns whether it may have spikes.
bool add_tracker(const Recording& recording, RawTracker& raw, double start_s, const std::string& place, Trace& trace,
                 std::vector<std::string>& empty) {
  Tracker tracker{raw.name, raw.name_in_file, has_usable_rotation(raw)};
  const bool has_faults = prepare(recording, raw, tracker.has_rotation, start_s, place);
  tracker.samples = std::move(raw.samples);
  tracker.usual_step_s = raw.usual_step_s;
  tracker.mends.missing_samples = raw.missing;
  if (has_faults) {
    tracker.mends.zero_frames =
        std::erase_if(tracker.samples, [](const Sample& each) { return is_zero(each.pose.rotation); });
    drop_spells_at_origin(tracker);
  }
  if (tracker.samples.empty()) {
    empty.push_back(raw.name);
    return false;
  }
  tracker.first_m = tracker.samples.front().pose.position_m;
  // Keeping one frame of each stamp would throw most of the motion away.
  if (const std::size_t lost = has_faults ? drop_repeated_stamps(tracker) : 0;
      lost > std::max<std::size_t>(tracker.samples.size(), 10)) {
    throw Error(place,
                fmt::format("the time stamps are too coarse: {} frames share {} stamps", recording.time_s.size(),
                            tracker.samples.size()),
                "Export the time with more digits, or give --frame-rate");
  }
  if (raw.has_rotation && !tracker.has_rotation) {
    trace.warnings.push_back(raw.name +
                             " has no quaternion that is not zero or empty, so its positions are used alone");
  }
  trace.trackers.push_back(std::move(tracker));
  return has_faults;
}

}  // namespace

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
  if (const auto [start_s, end_s] = extent(recording); !(end_s - start_s <= most_duration_s)) {
    throw Error(place, fmt::format("the recording lasts {:.3g} s, over the limit of 30 days", end_s - start_s),
                "Check its times and their unit");
  }
}

bool is_sudden(std::span<const Sample> samples, std::size_t step) {
  const auto speed = [&](std::size_t at) {
    if (at >= samples.size() - 1) return 0.0;  // So does one before the first, which has wrapped round.
    return distance(samples[at], samples[at + 1]) / (samples[at + 1].time_s - samples[at].time_s);
  };
  std::array around{speed(step - 2), speed(step - 1), speed(step + 1), speed(step + 2)};
  std::ranges::sort(around);
  return speed(step) > least_leap_m_s && speed(step) > 8 * around[2];
}

void mend_rotations(std::span<Sample> samples, Mends& mends) {
  Mends found = mends;  // No store to a sample can change a copy, so it stays in registers.
  Quat before{0, 0, 0, 0};
  bool was_negated = false;
  for (Sample& sample : samples) {
    Quat rotation = sample.pose.rotation;
    const double norm = std::sqrt(dot(rotation, rotation));
    const double norm_error = std::abs(norm - 1);
    if (norm_error > 1e-3) ++found.renormalised;
    found.worst_norm_error = std::max(found.worst_norm_error, norm_error);
    using Pair [[gnu::vector_size(16)]] = double;  // Two divisions for the time of one.
    const Pair xy = Pair{rotation.x, rotation.y} / norm;
    const Pair zw = Pair{rotation.z, rotation.w} / norm;
    rotation = {xy[0], xy[1], zw[0], zw[1]};
    const bool negate = dot(rotation, before) < 0;
    if (negate) rotation = -rotation;
    if (negate != was_negated) ++found.sign_flips;
    was_negated = negate;
    sample.pose.rotation = before = rotation;
  }
  mends = found;
}

Trace clean(Recording recording, const std::string& place) {
  const auto [start_s, end_s] = extent(recording);
  Trace trace{.format = recording.format,
              .synthetic = recording.synthetic,
              .is_authored = recording.is_authored,
              .duration_s = end_s - start_s,
              .units = recording.units,
              .axes = recording.axes,
              .other_files = recording.other_files,
              .assumptions = recording.assumptions,
              .warnings = recording.warnings};
  std::vector<std::string> empty;
  std::vector<bool> had_angles;
  std::vector<bool> may_spike;
  for (RawTracker& raw : recording.trackers) {
    const bool has_faults = add_tracker(recording, raw, start_s, place, trace, empty);
    may_spike.resize(trace.trackers.size(), has_faults);
    had_angles.resize(trace.trackers.size(), raw.had_angles);
  }
  if (!empty.empty()) trace.warnings.push_back("left out, with no valid sample: " + listed(std::move(empty)));
  if (trace.trackers.empty()) {
    throw Error(place, "no tracker has a valid sample", "Check that tracking was on while this was recorded");
  }
  const auto is_finite = [](const RestJoint& joint) {
    return std::isfinite(length(joint.rest.position_m) + dot(joint.rest.rotation, joint.rest.rotation));
  };
  if (recording.skeleton.size() == trace.trackers.size() && std::ranges::all_of(recording.skeleton, is_finite)) {
    trace.skeleton = std::move(recording.skeleton);
  }
  trace.frame_times_s = std::move(recording.time_s);
  for (double& time_s : trace.frame_times_s) time_s -= start_s;
  trace.grips = std::move(recording.grips);
  for (GripButton& grip : trace.grips) {
    for (double& time_s : grip.changes_s) time_s -= start_s;
  }
  const double usual_step_s = median_step(trace.frame_times_s);
  trace.had_rest_pose = drop_rest_pose(trace.trackers);
  for (std::size_t index = 0; index < trace.trackers.size(); ++index) {
    Tracker& tracker = trace.trackers[index];
    if (tracker.usual_step_s == 0) tracker.usual_step_s = usual_step_s;
    if (may_spike[index]) drop_spikes(tracker);
    if (!tracker.has_rotation) continue;
    require_quaternions(tracker, place);
    mend_rotations(tracker.samples, tracker.mends);
    if (had_angles[index]) tracker.mends.sign_flips = 0;
  }
  return trace;
}

}  // namespace softsim
