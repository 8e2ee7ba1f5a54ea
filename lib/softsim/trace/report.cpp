#include "softsim/trace/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <nlohmann/json.hpp>
#include <numbers>

#include "softsim/core/text.hpp"
#include "softsim/trace/recording.hpp"

namespace softsim {
namespace {

using Trackers = std::vector<const Tracker*>;

/// The breaks of one kind in the span, each with its `size`.
template <typename Size>
Incidents breaks_of(const Trace& trace, const Tracker& tracker, Break::Kind kind, const Size& size) {
  Incidents found;
  for (const Break& each : tracker.breaks) {
    if (each.kind == kind && each.overlaps(trace.from_s, trace.to_s)) found.add(size(each), each.begin_s);
  }
  return found;
}

double lasting_s(const Break& each) { return each.end_s - each.begin_s; }

/// One line for each kind of fault that any of the trackers has.
class Warnings {
 public:
  Warnings(const Trace& trace, const Trackers& trackers) : trace_(&trace), trackers_(&trackers) {}

  /// "WHAT: head 3, left_hand 2DETAIL".
  template <typename Count>
  void add(std::string_view what, const Count& count, const std::string& detail = {}) {
    std::vector<std::string> parts;
    for (const Tracker* tracker : *trackers_) {
      if (const std::size_t n = count(*tracker); n > 0) parts.push_back(fmt::format("{} {}", tracker->name, n));
    }
    if (!parts.empty()) lines.push_back(fmt::format("{}: {}{}", what, listed(std::move(parts)), detail));
  }

  void add(std::string_view what, std::size_t Mends::* count, const std::string& detail = {}) {
    add(what, [&](const Tracker& each) { return each.mends.*count; }, detail);
  }

  /// `worst` is a format for the largest one's size and time.
  template <typename Find>
  void add_incidents(std::string_view what, const Find& find, std::string_view worst, double scale = 1) {
    Incidents all;
    for (const Tracker* tracker : *trackers_) {
      const Incidents own = find(*tracker);
      all.add(own.largest, own.largest_at_s);
    }
    add(
        what, [&](const Tracker& each) { return find(each).count; },
        fmt::format(fmt::runtime(worst), scale * all.largest, all.largest_at_s));
  }

  void add_quality(std::string_view what, Incidents Quality::* kind, std::string_view worst, double scale = 1) {
    add_incidents(what, [&](const Tracker& each) { return each.quality.*kind; }, worst, scale);
  }

  template <typename Size>
  void add_breaks(std::string_view what, Break::Kind kind, const Size& size, std::string_view worst) {
    add_incidents(what, [&](const Tracker& each) { return breaks_of(*trace_, each, kind, size); }, worst);
  }

  std::vector<std::string> lines;

 private:
  const Trace* trace_;
  const Trackers* trackers_;
};

constexpr std::string_view longest_format = " (longest {:.3f} s, from {:.2f} s)";
constexpr std::string_view largest = " (largest {:.3f} m, at {:.2f} s)";

void add_mends(const Trace& trace, const Trackers& trackers, Warnings& warnings) {
  if (trace.had_rest_pose && trace.from_s == 0) {
    warnings.lines.emplace_back("frame 0 is a rest pose, not motion, and is dropped");
  }
  double norm_error = 0;
  for (const Tracker* tracker : trackers) norm_error = std::max(norm_error, tracker->mends.worst_norm_error);
  warnings.add("missing samples", &Mends::missing_samples);
  warnings.add("zero frames dropped", &Mends::zero_frames);
  warnings.add("repeated time stamps dropped, keeping the last", &Mends::repeated_stamps);
  warnings.add("samples dropped as spikes, which jump away and straight back", &Mends::spike_samples);
  warnings.add("quaternions normalised", &Mends::renormalised, fmt::format(" (norm off by up to {:.2g})", norm_error));
  warnings.add("quaternion sign flips mended", &Mends::sign_flips);
  warnings.add("samples left unfiltered, as too few or too sparse",
               [](const Tracker& each) { return each.unfiltered; });
}

void add_breaks(const Trace& trace, Warnings& warnings) {
  std::string outcome = "which will kick a spring (--breaks reseat does not)";
  if (trace.policy == "reseat") outcome = "after which the springs are reseated";
  if (trace.policy == "refuse") outcome = "for which a run that meets one is refused";
  warnings.add_breaks("long gaps held, " + outcome, Break::Kind::gap, lasting_s, longest_format);
  warnings.add_breaks("teleports, " + outcome, Break::Kind::teleport, std::mem_fn(&Break::distance_m), largest);
  warnings.add_breaks("tracking starts late, and the first pose is held", Break::Kind::late_start, lasting_s,
                      longest_format);
  warnings.add_breaks("tracking ends early, and the last pose is held", Break::Kind::early_end, lasting_s,
                      longest_format);
}

void add_faults_left_in(const Trace& trace, const Trackers& trackers, Warnings& warnings) {
  warnings.add_quality("gaps bridged", &Quality::gaps, longest_format);
  warnings.add_quality("jumps left in, which will kick a spring", &Quality::jumps, largest);
  warnings.add_quality("sudden turns left in, which will kick a spring with an offset", &Quality::turns,
                       " (largest {:.0f} degrees, at {:.2f} s)", 180 / std::numbers::pi);
  // What was made, not measured, may well stand exactly still for a time.
  if (!trace.synthetic && !trace.is_authored) {
    warnings.add_quality("frozen spells, with exactly the same position", &Quality::freezes, longest_format);
    warnings.add_quality("stalls, where a position repeats amid motion", &Quality::stalls, longest_format);
  }
  std::vector<std::string> still;
  for (const Tracker* tracker : trackers) {
    if (tracker->quality.never_moves) still.push_back(tracker->name);
  }
  if (!still.empty()) warnings.lines.push_back(listed(still) + (still.size() == 1 ? " never moves" : " never move"));
}

std::vector<std::string> warnings_of(const Trace& trace, const Trackers& trackers) {
  Warnings warnings(trace, trackers);
  warnings.lines = trace.warnings;
  add_mends(trace, trackers, warnings);
  add_breaks(trace, warnings);
  add_faults_left_in(trace, trackers, warnings);
  return std::move(warnings.lines);
}

Json describe(const Trace& trace, const Tracker& tracker) {
  const auto list = [](const Vec3& v) { return Json{v.x, v.y, v.z}; };
  const Mends& mends = tracker.mends;
  const Quality& quality = tracker.quality;
  Json breaks = Json::array();
  double longest_gap_s = quality.gaps.largest;
  for (const Break& each : tracker.breaks) {
    if (!each.overlaps(trace.from_s, trace.to_s)) continue;
    if (each.kind != Break::Kind::teleport) longest_gap_s = std::max(longest_gap_s, lasting_s(each));
    breaks.push_back({{"kind", each.kind_name()},
                      {"begin_s", each.begin_s},
                      {"end_s", each.end_s},
                      {"distance_m", each.distance_m}});
  }
  const auto kept = std::ranges::upper_bound(tracker.samples, trace.to_s, {}, &Sample::time_s) -
                    std::ranges::lower_bound(tracker.samples, trace.from_s, {}, &Sample::time_s);
  return {{"name_in_file", tracker.name_in_file},
          {"has_rotation", tracker.has_rotation},
          {"samples", kept},
          {"first_m", list(trace.from_s == 0 ? tracker.first_m : pose_at(tracker, trace.from_s).position_m)},
          {"last_m", list(pose_at(tracker, trace.to_s).position_m)},
          {"first_s", tracker.samples.front().time_s},
          {"last_s", tracker.samples.back().time_s},
          {"mended",
           {{"missing_samples", mends.missing_samples},
            {"zero_frames", mends.zero_frames},
            {"repeated_stamps", mends.repeated_stamps},
            {"spike_samples", mends.spike_samples},
            {"renormalised", mends.renormalised},
            {"sign_flips", mends.sign_flips},
            {"gaps", quality.gaps.count}}},
          {"longest_gap_s", longest_gap_s},
          {"breaks", std::move(breaks)},
          {"jumps", quality.jumps.count},
          {"jump_times_s", quality.jumps.times_s},
          {"sudden_turns", quality.turns.count},
          {"frozen_spells", quality.freezes.count},
          {"stalls", quality.stalls.count},
          {"never_moves", quality.never_moves}};
}

/// Of the frames in the span. One that is too short to have a step takes the whole file's.
Json describe_timing(const Trace& trace) {
  const std::vector<double>& all = trace.frame_times_s;
  const std::span<const double> within(std::ranges::lower_bound(all, trace.from_s),
                                       std::ranges::upper_bound(all, trace.to_s));
  const std::span<const double> times = within.size() > 1 && within.front() < within.back() ? within : all;
  const auto steps = static_cast<double>(times.size() - 1);
  const double mean_s = (times.back() - times.front()) / steps;
  double squares = 0;
  double shortest_s = HUGE_VAL;
  double longest_s = 0;
  for (std::size_t frame = 1; frame < times.size(); ++frame) {
    const double step_s = times[frame] - times[frame - 1];
    squares += (step_s - mean_s) * (step_s - mean_s);
    shortest_s = std::min(shortest_s, step_s);
    longest_s = std::max(longest_s, step_s);
  }
  return {{"frames", within.size()},
          {"duration_s", trace.to_s - trace.from_s},
          {"median_rate_hz", 1 / median_step(times)},
          {"mean_rate_hz", 1 / mean_s},
          {"jitter_s", std::sqrt(squares / steps)},
          {"shortest_step_s", shortest_s},
          {"longest_step_s", longest_s}};
}

Json describe_grips(const Trace& trace) {
  Json grips = Json::array();
  for (const auto& [tracker, column, changes_s] : trace.grips) {
    std::size_t presses = 0;
    for (std::size_t index = 0; index < changes_s.size(); index += 2) {
      const bool is_over = index + 1 < changes_s.size() && changes_s[index + 1] <= trace.from_s;
      presses += !is_over && changes_s[index] <= trace.to_s ? 1U : 0U;
    }
    grips.push_back({{"tracker", tracker}, {"column", column}, {"presses", presses}});
  }
  return grips;
}

Json describe(const Trace& trace, const Trackers& trackers) {
  Json json{{"name", trace.name}, {"format", trace.format}, {"synthetic", trace.synthetic}};
  json.update(describe_timing(trace));
  json.update({{"units", trace.units},
               {"axes", trace.axes},
               {"from_s", trace.from_s},
               {"to_s", trace.to_s},
               {"breaks", trace.policy},
               {"max_gap_s", or_null(trace.max_gap_s)},
               {"low_pass_hz", or_null(trace.low_pass_hz)},
               {"rest_pose", trace.had_rest_pose},
               {"trackers", Json::object()},
               {"grips", describe_grips(trace)},
               {"mapping", trace.mapping.empty() ? Json() : Json::parse(trace.mapping)},
               {"assumptions", trace.assumptions},
               {"warnings", warnings_of(trace, trackers)}});
  Json& described = json["trackers"];
  for (const Tracker* tracker : trackers) described[tracker->name] = describe(trace, *tracker);
  return json;
}

}  // namespace

Json describe(const Trace& trace, std::span<const std::string> trackers) {
  Trackers chosen;
  for (const Tracker& tracker : trace.trackers) {
    if (std::ranges::find(trackers, tracker.name) != trackers.end()) chosen.push_back(&tracker);
  }
  return describe(trace, chosen);
}

Json describe(const Trace& trace) { return describe(trace, tracker_names(trace)); }

std::vector<std::string> faults_left_in(const Trace& trace) {
  Trackers all;
  for (const Tracker& tracker : trace.trackers) all.push_back(&tracker);
  Warnings warnings(trace, all);
  add_faults_left_in(trace, all, warnings);
  return std::move(warnings.lines);
}

std::vector<std::string> tracker_names(const Trace& trace) {
  std::vector<std::string> names;
  names.reserve(trace.trackers.size());
  for (const Tracker& tracker : trace.trackers) names.push_back(tracker.name);
  return names;
}

}  // namespace softsim
