#include "softsim/trace/survey.hpp"

#include <algorithm>
#include <cmath>

namespace softsim {
namespace {

/// A position of exactly zero is how loggers write "not tracked".
bool is_tracked(const Sample& sample) {
  return sample.pose.position_m != Vec3{} && length(sample.pose.position_m) < 1e150;
}

template <typename Visit>
void for_some(const RawTracker& tracker, const Visit& visit) {
  for (std::size_t index = 0; index < tracker.samples.size(); index += 1 + tracker.samples.size() / 300) {
    if (is_tracked(tracker.samples[index])) visit(tracker.samples[index]);
  }
}

/// The first sample from `time_s` on, if it is near.
const Sample* sample_at(const RawTracker* tracker, double time_s) {
  if (tracker == nullptr) return nullptr;
  const auto found = std::ranges::lower_bound(tracker->samples, time_s, {}, &Sample::time_s);
  return found != tracker->samples.end() && found->time_s - time_s < 0.5 && is_tracked(*found) ? &*found : nullptr;
}

std::optional<Vec3> middle(const std::vector<Vec3>& points, double share = 0.5) {
  if (points.empty()) return std::nullopt;
  Vec3 result;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::vector<double> values(points.size());
    std::ranges::transform(points, values.begin(), [&](const Vec3& point) { return point[axis]; });
    result[axis] = quantile(std::move(values), share);
  }
  return result;
}

std::vector<Vec3> positions(const RawTracker& tracker) {
  std::vector<Vec3> points;
  for_some(tracker, [&](const Sample& sample) { points.push_back(sample.pose.position_m); });
  return points;
}

std::vector<Vec3> differences(const RawTracker& head, const RawTracker* other) {
  std::vector<Vec3> points;
  for_some(head, [&](const Sample& sample) {
    if (const Sample* below = sample_at(other, sample.time_s)) {
      points.push_back(sample.pose.position_m - below->pose.position_m);
    }
  });
  return points;
}

Vec3 range_of(const RawTracker& tracker) {
  const std::vector<Vec3> points = positions(tracker);
  return middle(points, 0.9).value_or(Vec3{}) - middle(points, 0.1).value_or(Vec3{});
}

double usual_length(const std::vector<Vec3>& vectors) {
  std::vector<double> lengths(vectors.size());
  std::ranges::transform(vectors, lengths.begin(), length);
  return median(std::move(lengths));
}

/// Over a tenth of a second, so that uneven stamps do not count.
double brisk_speed(const RawTracker& tracker) {
  std::vector<double> speeds;
  for_some(tracker, [&](const Sample& sample) {
    const Sample* later = sample_at(&tracker, sample.time_s + 0.1);
    if (later != nullptr && later->time_s > sample.time_s) {
      speeds.push_back(distance(sample, *later) / (later->time_s - sample.time_s));
    }
  });
  return tracker.samples.size() < 20 ? 0 : quantile(std::move(speeds), 0.9);
}

const RawTracker* named(const Recording& recording, std::string_view name) {
  const auto found = std::ranges::find(recording.trackers, name, &RawTracker::name);
  return found == recording.trackers.end() ? nullptr : &*found;
}

/// A controller that lies on a desk says nothing of where its owner faces.
const RawTracker* if_held(const RawTracker* hand) {
  if (hand == nullptr) return nullptr;
  std::vector<Vec3> points = positions(*hand);
  const Vec3 centre = middle(points).value_or(Vec3{});
  const auto away = std::ranges::count_if(points, [&](const Vec3& point) { return length(point - centre) > 0.05; });
  return 10 * away > std::ssize(points) ? hand : nullptr;
}

/// Nor does one that is frozen.
const Sample* live_sample_at(const RawTracker* hand, double time_s) {
  const Sample* sample = sample_at(hand, time_s);
  return sample != nullptr && sample != hand->samples.data() && distance(sample[-1], *sample) > 0 ? sample : nullptr;
}

/// Its `reach` and `head_above`.
Survey survey_of_body(const Recording& recording, const std::string& units) {
  const auto find = [&](std::string_view name) {
    const RawTracker* tracker = named(recording, name);
    return tracker != nullptr && tracker->units == units ? tracker : nullptr;
  };
  Survey result;
  if (const RawTracker* head = find("head")) {
    for (const RawTracker* hand : {find("left_hand"), find("right_hand")}) {
      const std::vector<Vec3> above = differences(*head, hand);
      const double reach = usual_length(above);
      if (reach == 0 || (result.reach > 0 && reach > result.reach)) continue;
      result.reach = reach;
      result.head_above = middle(above);
    }
    if (const auto above = middle(differences(*head, find("hips")))) result.head_above = above;
  }
  return result;
}

}  // namespace

Survey survey(const Recording& recording, const std::string& units) {
  Survey result = survey_of_body(recording, units);
  std::vector<double> speeds;
  for (const RawTracker& tracker : recording.trackers) {
    const std::optional<Vec3> usual = tracker.units == units ? middle(positions(tracker)) : std::nullopt;
    if (!usual) continue;
    if (speeds.empty() || tracker.name == "head") result.range = range_of(tracker);
    if (tracker.name == "head") result.head = usual;
    if (tracker.name == "hips") result.hips = usual;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      result.least[axis] = speeds.empty() ? (*usual)[axis] : std::min(result.least[axis], (*usual)[axis]);
      result.greatest[axis] = speeds.empty() ? (*usual)[axis] : std::max(result.greatest[axis], (*usual)[axis]);
    }
    speeds.push_back(brisk_speed(tracker));
  }
  result.speed = median(std::move(speeds));
  return result;
}

bool is_direction(const RawTracker& tracker) {
  const auto is_unit = [](const Vec3& point) { return std::abs(length(point) - 1) < 0.003; };
  const Vec3 range = range_of(tracker);
  return std::min({range.x, range.y, range.z}) > 0.002 && length(range) > 0.1 &&
         std::ranges::all_of(positions(tracker), is_unit);
}

double uprightness(const RawTracker& tracker) {
  std::vector<double> cosines;
  for_some(tracker, [&](const Sample& sample) {
    const Quat& q = sample.pose.rotation;
    if (dot(q, q) > 0.5 && dot(q, q) < 2) cosines.push_back(rotate(normalise(q), {0, 1, 0}).y);
  });
  return median(std::move(cosines));
}

std::optional<double> hands_ahead_m(const Recording& recording) {
  const RawTracker* head = named(recording, "head");
  const RawTracker* left = if_held(named(recording, "left_hand"));
  const RawTracker* right = if_held(named(recording, "right_hand"));
  if (head == nullptr) return std::nullopt;
  // A headset looks along -Z. A joint or a rigid body may have any axes of its own.
  const bool head_faces = head->has_rotation && !head->is_joint && recording.axes != "z-up";
  std::vector<double> ahead_m;
  for_some(*head, [&](const Sample& sample) {
    const Sample* l = live_sample_at(left, sample.time_s);
    const Sample* r = live_sample_at(right, sample.time_s);
    Vec3 forward;
    if (l != nullptr && r != nullptr) {
      forward = cross({0, 1, 0}, r->pose.position_m - l->pose.position_m);
    } else if (head_faces && dot(sample.pose.rotation, sample.pose.rotation) > 0.5) {
      forward = rotate(normalise(sample.pose.rotation), {0, 0, -1});
    }
    const double size = length({forward.x, 0, forward.z});
    for (const Sample* hand : {l, r}) {
      if (hand == nullptr || !(size > 0.05)) continue;
      const Vec3 reach = hand->pose.position_m - sample.pose.position_m;
      ahead_m.push_back((reach.x * forward.x + reach.z * forward.z) / size);
    }
  });
  return ahead_m.size() < 10 ? std::nullopt : std::optional(median(std::move(ahead_m)));
}

}  // namespace softsim
