#include "softsim/trace/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "softsim/core/text.hpp"

namespace softsim {
namespace {

using Trackers = std::vector<const Tracker*>;

/// "head 3, left_hand 2", or empty if none of `trackers` has any.
std::string tally(const Trackers& trackers, std::size_t Mends::* count) {
  constexpr std::size_t most_listed = 4;
  std::vector<std::string> parts;
  for (const Tracker* tracker : trackers) {
    if (tracker->mends.*count > 0) parts.push_back(fmt::format("{} {}", tracker->name, tracker->mends.*count));
  }
  if (parts.size() > most_listed) {
    const std::size_t others = parts.size() - most_listed;
    parts.resize(most_listed);
    parts.push_back("and " + counted(others, "other tracker"));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

const Mends& worst(const Trackers& trackers, double Mends::* size) {
  return std::ranges::max(trackers, {}, [&](const Tracker* tracker) { return tracker->mends.*size; })->mends;
}

std::vector<std::string> warnings(const Trace& trace, const Trackers& trackers) {
  std::vector<std::string> lines = trace.warnings;
  const auto add = [&](std::size_t Mends::* count, std::string_view what, const std::string& detail = {}) {
    if (const std::string counts = tally(trackers, count); !counts.empty()) {
      lines.push_back(fmt::format("{}: {}{}", what, counts, detail));
    }
  };
  const Mends& gap = worst(trackers, &Mends::longest_gap_s);
  const Mends& jump = worst(trackers, &Mends::largest_jump_m);
  add(&Mends::missing_samples, "missing samples bridged");
  add(&Mends::zero_frames, "zero frames dropped");
  add(&Mends::repeated_stamps, "repeated time stamps dropped, keeping the last");
  add(&Mends::renormalised, "quaternions normalised",
      fmt::format(" (norm off by up to {:.2g})", worst(trackers, &Mends::worst_norm_error).worst_norm_error));
  add(&Mends::sign_flips, "quaternion sign flips mended");
  add(&Mends::gaps, "gaps bridged",
      fmt::format(" (longest {:.3f} s, from {:.2f} s)", gap.longest_gap_s, gap.longest_gap_at_s));
  add(&Mends::jumps, "jumps left in, which will kick a spring",
      fmt::format(" (largest {:.3f} m, at {:.2f} s)", jump.largest_jump_m, jump.largest_jump_at_s));
  for (const Tracker* tracker : trackers) {
    if (tracker->mends.frozen) lines.push_back(tracker->name + " never moves");
  }
  return lines;
}

Json describe(const Tracker& tracker) {
  const auto list = [](const Vec3& v) { return Json{v.x, v.y, v.z}; };
  const Mends& mends = tracker.mends;
  return {{"name_in_file", tracker.name_in_file},
          {"has_rotation", tracker.has_rotation},
          {"samples", tracker.samples.size()},
          {"first_m", list(tracker.first_m)},
          {"last_m", list(tracker.samples.back().pose.position_m)},
          {"mended",
           {{"missing_samples", mends.missing_samples},
            {"zero_frames", mends.zero_frames},
            {"repeated_stamps", mends.repeated_stamps},
            {"renormalised", mends.renormalised},
            {"sign_flips", mends.sign_flips},
            {"gaps", mends.gaps}}},
          {"longest_gap_s", mends.longest_gap_s},
          {"jumps", mends.jumps}};
}

}  // namespace

Json describe(const Trace& trace, std::span<const std::string> trackers) {
  Trackers chosen;
  Json described = Json::object();
  for (const Tracker& tracker : trace.trackers) {
    if (std::ranges::find(trackers, tracker.name) == trackers.end()) continue;
    chosen.push_back(&tracker);
    described[tracker.name] = describe(tracker);
  }
  return {{"name", trace.name},
          {"format", trace.format},
          {"synthetic", trace.synthetic},
          {"frames", trace.frames},
          {"duration_s", trace.duration_s},
          {"median_rate_hz", 1 / trace.median_step_s},
          {"units", trace.units},
          {"axes", trace.axes},
          {"trackers", described},
          {"assumptions", trace.assumptions},
          {"warnings", warnings(trace, chosen)}};
}

Json describe(const Trace& trace) { return describe(trace, tracker_names(trace)); }

std::vector<std::string> tracker_names(const Trace& trace) {
  std::vector<std::string> names;
  names.reserve(trace.trackers.size());
  for (const Tracker& tracker : trace.trackers) names.push_back(tracker.name);
  return names;
}

}  // namespace softsim
