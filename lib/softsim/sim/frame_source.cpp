#include "softsim/sim/frame_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <random>

#include "softsim/core/error.hpp"
#include "softsim/core/file.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/frame_log.hpp"

namespace softsim {
namespace {

constexpr std::array<std::string_view, 4> frame_sources{"steady", "jittery", "hitching", "recording"};
constexpr double most_frames = 1e7;
constexpr double slack_s = 1e-9;  ///< For a frame that ends with the input, but for rounding.

std::vector<double> made_up_frames(const FrameOptions& options, double duration_s) {
  const double fps = require_in(rate_range, options.fps.value_or(90), "--fps");
  const double jitter =
      require_in({0, 0.9}, options.jitter.value_or(options.source == "jittery" ? 0.3 : 0), "--jitter");
  const bool hitches = options.source == "hitching" || options.hitch_s || options.hitch_every_s;
  const double hitch_s = require_in({1e-3, 60}, options.hitch_s.value_or(0.25), "--hitch");
  const double every_s = require_in({1e-3, 1e9}, options.hitch_every_s.value_or(2), "--hitch-every");
  if (options.seed && jitter == 0)
    throw Error("--frame-seed", "these frames have no jitter", "Leave it out, or give --jitter");
  if (duration_s * fps > most_frames) {
    throw Error("--frames",
                fmt::format("{:g} s at {:g} frames a second is over {:g} frames", duration_s, fps, most_frames),
                "Give fewer --ticks, or a lower --fps");
  }
  std::mt19937_64 random(static_cast<std::uint64_t>(options.seed.value_or(1)));
  std::vector<double> time_s{0};
  double periods = 0;  // A whole number, unless there is jitter.
  double stalled_s = 0;
  double next_hitch_s = every_s;
  while (true) {
    if (hitches && time_s.back() + slack_s >= next_hitch_s) {
      stalled_s += hitch_s;
      next_hitch_s = (std::floor((time_s.back() + hitch_s + slack_s) / every_s) + 1) * every_s;
    } else {
      periods += 1 + jitter * (static_cast<double>(random() >> 11U) * 0x1p-52 - 1);
    }
    if (periods / fps + stalled_s > duration_s + slack_s) return time_s;
    time_s.push_back(periods / fps + stalled_s);
  }
}

std::vector<double> recorded_frames(const Trace* trace) {
  if (trace == nullptr)
    throw Error("--frames", "there is no recording to take them from", "Give one with --trace FILE");
  std::vector<double> time_s{0};
  for (const double each : trace->frame_times_s) {
    if (each - trace->from_s - time_s.back() >= variable_step_range.least) time_s.push_back(each - trace->from_s);
  }
  return time_s;
}

/// From the first.
std::vector<double> listed_frames(const FrameOptions& options, std::vector<std::string>& warnings) {
  if (std::error_code unknown; !options.time_s && options.source.find_first_of("./") == nowhere &&
                               !std::filesystem::exists(options.source, unknown)) {
    throw Error("--frames", "there is no file or kind of frames " + in_quotes(options.source),
                suggest(options.source, std::vector<std::string>(frame_sources.begin(), frame_sources.end())),
                Error::Kind::missing_file);
  }
  std::vector<double> time_s =
      options.time_s ? *options.time_s : parse_frame_log(read_file(options.source), options.source, warnings);
  for (std::size_t frame = time_s.size(); frame-- > 0;) {
    if (!std::isfinite(time_s[frame]) || (frame > 0 && time_s[frame] <= time_s[frame - 1])) {
      throw Error("--frames", fmt::format("the time of frame {} is {}", frame, time_s[frame]),
                  "Give finite times that rise");
    }
    time_s[frame] -= time_s[0];
  }
  return time_s;
}

}  // namespace

bool FrameOptions::is_file() const { return !source.empty() && std::ranges::count(frame_sources, source) == 0; }

Frames make_frames(const FrameOptions& options, const Trace* trace, double duration_s, double rate_hz,
                   std::vector<std::string>& warnings) {
  if (options.variable_step && options.max_steps) {
    throw Error("--max-steps", "with --variable-step each frame is one step", "Leave one out");
  }
  const bool is_listed = options.time_s || options.is_file();
  std::vector<double> time_s;
  if (is_listed || options.source == "recording") {
    if (options.fps || options.jitter || options.hitch_s || options.hitch_every_s || options.seed) {
      throw Error("--frames", "--fps, --jitter, --hitch and --frame-seed shape frames that are made up",
                  "Leave them out, or give --frames steady");
    }
    time_s = is_listed ? listed_frames(options, warnings) : recorded_frames(trace);
    std::erase_if(time_s, [&](double each) { return each > duration_s + slack_s; });
  } else {
    time_s = made_up_frames(options, duration_s);
  }
  if (std::isfinite(duration_s) && !time_s.empty() && time_s.back() < 0.95 * duration_s) {
    warnings.push_back(
        fmt::format("the last whole frame ends after {:.3g} s of the input's {:.3g}", time_s.back(), duration_s));
  }
  return {std::move(time_s), options.variable_step,
          options.variable_step ? 1 : options.max_steps.value_or(usual_max_steps), rate_hz,
          options.is_file() ? options.source : "--frames"};
}

}  // namespace softsim
