#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "softsim/core/choice.hpp"
#include "softsim/trace/recording.hpp"

namespace softsim {
namespace {

std::vector<Break> find_breaks(const Tracker& tracker, const Trace& trace) {
  const double limit_s = trace.max_gap_s.value_or(std::max(0.25, 2.5 * tracker.usual_step_s));
  const std::vector<Sample>& samples = tracker.samples;
  std::vector<Break> breaks;
  if (samples.front().time_s > limit_s) breaks.push_back({Break::Kind::late_start, 0, samples.front().time_s});
  for (std::size_t step = 0; step + 1 < samples.size(); ++step) {
    const Sample& from = samples[step];
    const Sample& to = samples[step + 1];
    const bool is_gap = to.time_s - from.time_s > limit_s;
    if (is_gap || is_leap(samples, step)) {
      breaks.push_back({is_gap ? Break::Kind::gap : Break::Kind::teleport, from.time_s, to.time_s, distance(from, to)});
    }
  }
  if (trace.duration_s - samples.back().time_s > limit_s) {
    breaks.push_back({Break::Kind::early_end, samples.back().time_s, trace.duration_s});
  }
  return breaks;
}

void choose_span(Trace& trace, const TraceOptions& options, const std::string& place) {
  trace.from_s = options.from_s.value_or(0);
  const double to_s = options.to_s.value_or(HUGE_VAL);
  trace.to_s = std::min(to_s, trace.duration_s);
  if (!(trace.from_s >= 0 && trace.from_s < to_s && trace.from_s < trace.duration_s)) {
    throw Error(place,
                fmt::format("it has no span from {:g} to {:g} s", trace.from_s, options.to_s.value_or(trace.to_s)),
                fmt::format("--from and --to count from its first frame, and it lasts {:g} s", trace.duration_s));
  }
  if (options.to_s && to_s > trace.duration_s + median_step(trace.frame_times_s)) {
    trace.warnings.push_back(fmt::format("the recording ends at {:g} s, before --to {:g}", trace.duration_s, to_s));
  }
}

void require_cutoff(const Trace& trace, double cutoff_hz) {
  const double most_hz = 0.45 * static_cast<double>(trace.frame_times_s.size() - 1) / trace.duration_s;
  const double usual_most_hz = std::max(most_hz, 0.45 / median_step(trace.frame_times_s));
  if (!(cutoff_hz >= 0.01 && cutoff_hz < usual_most_hz)) {
    throw Error("--low-pass", fmt::format("{:g} is out of range", cutoff_hz),
                fmt::format("Give 0.01 to {:.4g} Hz, which is 0.45 of the recording's rate", usual_most_hz));
  }
}

}  // namespace

void condition(Trace& trace, const TraceOptions& options, const std::string& place) {
  struct Policy {
    std::string_view name;
  };
  static constexpr std::array policies{Policy{"hold"}, Policy{"reseat"}, Policy{"refuse"}};
  trace.policy = choose(policies, options.breaks.empty() ? "hold" : options.breaks, "policy", "--breaks").name;
  if (options.max_gap_s && !(*options.max_gap_s > 0 && std::isfinite(*options.max_gap_s))) {
    throw Error("--max-gap", fmt::format("{:g} is out of range", *options.max_gap_s), "Give over 0 seconds");
  }
  if (options.low_pass_hz) require_cutoff(trace, *options.low_pass_hz);
  trace.max_gap_s = options.max_gap_s;
  trace.low_pass_hz = options.low_pass_hz;
  choose_span(trace, options, place);
  const double reach_s = trace.low_pass_hz ? 1 / *trace.low_pass_hz : 0;  // The filter draws a fault in from that far.
  for (Tracker& tracker : trace.trackers) {
    tracker.breaks = find_breaks(tracker, trace);
    tracker.quality = judge_quality(tracker, trace.from_s - reach_s, trace.to_s + reach_s);
    if (trace.low_pass_hz && !low_pass(tracker, *trace.low_pass_hz)) {
      throw Error(place, tracker.name + " spins too fast for the filter to leave it a rotation", "Raise --low-pass");
    }
  }
}

}  // namespace softsim
