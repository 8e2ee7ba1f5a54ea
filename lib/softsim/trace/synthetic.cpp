#include "softsim/trace/synthetic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "softsim/core/choice.hpp"
#include "softsim/core/output_file.hpp"
#include "softsim/math/elementary.hpp"

namespace softsim {
namespace {

constexpr double blend_s = 0.5;
constexpr double hop_period_s = 1.5;

struct Gait {
  std::string_view name;
  double speed_m_s;
  double steps_hz;
  double bounce_m;  ///< Once a step.
  double sway_m;    ///< Once in two steps, like the arms.
  double swing_m;
  bool hops;
};

constexpr Gait standing{"stop", 0, 0, 0, 0, 0, false};
constexpr std::array gaits{Gait{"walk", 1.4, 2.0, 0.02, 0.02, 0.15, false},
                           Gait{"run", 3.0, 2.6, 0.04, 0.015, 0.25, false}, Gait{"jump", 0, 0, 0, 0, 0, true},
                           standing};

double sin_of_turns(double turns) { return math::sin(2 * std::numbers::pi * (turns - std::floor(turns))); }

/// The cubic from height `from` at speed `from_m_s` to height `to` at speed `to_m_s`.
double cubic(double time_s, double duration_s, double from, double from_m_s, double to, double to_m_s) {
  const double u = time_s / duration_s;
  return from + (to - from) * u * u * (3 - 2 * u) + duration_s * u * (1 - u) * (from_m_s * (1 - u) - to_m_s * u);
}

/// A crouch, a free flight of 0.4 s, and a landing that mirrors the crouch. Height and speed are continuous.
double hop_height_m(double time_s) {
  constexpr double gravity = 9.81;
  constexpr double half_flight_s = 0.2;
  constexpr double push_s = 0.2;
  constexpr double crouch_s = hop_period_s / 2 - half_flight_s - push_s;
  constexpr double crouch_m = -0.15;
  const double from_peak_s = std::abs(time_s - hop_period_s / 2);
  if (from_peak_s < half_flight_s) return gravity / 2 * (half_flight_s * half_flight_s - from_peak_s * from_peak_s);
  const double landed_s = from_peak_s - half_flight_s;
  if (landed_s < push_s) return cubic(landed_s, push_s, 0, -gravity * half_flight_s, crouch_m, 0);
  return cubic(landed_s - push_s, crouch_s, crouch_m, 0, 0, 0);
}

/// One motion, and where the ones before it left off. Everything has a closed form, so the frame rate changes nothing.
struct Stretch {
  Gait before = standing;
  Gait gait = standing;
  double start_m = 0;
  double start_steps = 0;

  [[nodiscard]] double blended(double Gait::* value, double time_s) const {
    return cubic(std::min(time_s, blend_s), blend_s, before.*value, 0, gait.*value, 0);
  }

  /// The integral of `blended`.
  [[nodiscard]] double covered(double Gait::* rate, double time_s) const {
    const double u = std::min(time_s / blend_s, 1.0);
    const double blended_s = blend_s * u * u * u * (1 - u / 2) + std::max(time_s - blend_s, 0.0);
    return before.*rate * time_s + (gait.*rate - before.*rate) * blended_s;
  }
};

constexpr std::array<std::string_view, 5> trackers{"head", "chest", "hips", "left_hand", "right_hand"};

std::array<Pose, trackers.size()> poses_at(const Stretch& stretch, double time_s, double seconds) {
  const double steps = stretch.start_steps + stretch.covered(&Gait::steps_hz, time_s);
  const double stride = sin_of_turns(steps / 2);
  const double bounce_m = stretch.blended(&Gait::bounce_m, time_s) * sin_of_turns(steps);
  const double swing_m = stretch.blended(&Gait::swing_m, time_s) * stride;
  const double hop_start_s = hop_period_s * std::floor(time_s / hop_period_s);
  const bool in_whole_hop = stretch.gait.hops && hop_start_s + hop_period_s <= seconds;
  const Vec3 base{stretch.blended(&Gait::sway_m, time_s) * stride,
                  bounce_m + (in_whole_hop ? hop_height_m(time_s - hop_start_s) : 0),
                  -(stretch.start_m + stretch.covered(&Gait::speed_m_s, time_s))};
  return {Pose{base + Vec3{0, 1.65, 0}, multiply(axis_rotation(1, 0.05 * swing_m), axis_rotation(0, 0.5 * bounce_m))},
          Pose{base + Vec3{0, 1.35, 0}, axis_rotation(1, 0.2 * swing_m)},
          Pose{base + Vec3{0, 0.95, 0}, axis_rotation(1, -0.2 * swing_m)},
          Pose{base + Vec3{-0.25, 1.0, -0.2 + swing_m}, axis_rotation(0, -swing_m)},
          Pose{base + Vec3{0.25, 1.0, -0.2 - swing_m}, axis_rotation(0, swing_m)}};
}

std::vector<Stretch> plan(const SyntheticOptions& options) {
  if (options.motions.empty()) throw Error("", "there is no motion to generate", "Name walk, run, jump or stop");
  if (!(options.rate_hz >= 2 && options.rate_hz <= 10000)) {
    throw Error("--rate", fmt::format("{} is out of range", options.rate_hz), "Give 2 to 10000 frames a second");
  }
  std::vector<Stretch> stretches;
  Stretch last;
  for (const std::string& motion : options.motions) {
    const Gait& gait = choose(gaits, motion, "motion");
    const double least_s = gait.hops ? hop_period_s : blend_s;
    if (!(options.seconds >= least_s && options.seconds <= 86400)) {
      throw Error("--seconds", fmt::format("{} is out of range for {}", options.seconds, motion),
                  fmt::format("Give {} to 86400", least_s));
    }
    last = {last.gait, gait, last.start_m + last.covered(&Gait::speed_m_s, options.seconds),
            last.start_steps + last.covered(&Gait::steps_hz, options.seconds)};
    stretches.push_back(last);
  }
  if (const double frames = options.seconds * options.rate_hz * static_cast<double>(stretches.size()); frames > 1e7) {
    throw Error("--seconds", fmt::format("{:.0f} frames would be too large a file to read", frames),
                "Keep to 10 million");
  }
  return stretches;
}

/// Hands the CSV text to `write` in pieces, each with the share done. Returns the number of frames.
template <typename Write>
std::size_t generate(const SyntheticOptions& options, const Write& write) {
  math::require_strict_arithmetic();
  const std::vector<Stretch> stretches = plan(options);
  std::string text = "time_s";
  for (const std::string_view tracker : trackers) {
    text += fmt::format(",{0}_pos_x,{0}_pos_y,{0}_pos_z,{0}_rot_x,{0}_rot_y,{0}_rot_z,{0}_rot_w", tracker);
  }
  text += ",synthetic\n";
  const double duration_s = options.seconds * static_cast<double>(stretches.size());
  const auto frames = static_cast<std::size_t>(duration_s * options.rate_hz + 0.001) + 1;
  for (std::size_t frame = 0; frame < frames; ++frame) {
    const double time_s = static_cast<double>(frame) / options.rate_hz;
    const std::size_t index = std::min(static_cast<std::size_t>(time_s / options.seconds), stretches.size() - 1);
    text += fmt::format("{}", time_s);
    for (const auto& [p, q] :
         poses_at(stretches[index], time_s - static_cast<double>(index) * options.seconds, options.seconds)) {
      for (const double value : {p.x, p.y, p.z, q.x, q.y, q.z, q.w}) {
        text += fmt::format(",{:.6f}", std::abs(value) <= 5e-7 ? 0.0 : value);  // Never "-0.000000".
      }
    }
    text += ",1\n";
    if (text.size() > 100000 || frame + 1 == frames) {
      write(text, time_s / duration_s);
      text.clear();
    }
  }
  return frames;
}

}  // namespace

Json write_synthetic_trace(const SyntheticOptions& options, const std::filesystem::path& path,
                           const Progress& progress) {
  AtomicFile file(path);
  const std::size_t frames = generate(options, [&](std::string_view piece, double share) {
    file.append(piece);
    progress("generating", share);
  });
  file.publish();
  return {{"file", printable(path.string())}, {"synthetic", true},
          {"motions", options.motions},       {"frames", frames},
          {"rate_hz", options.rate_hz},       {"duration_s", static_cast<double>(frames - 1) / options.rate_hz}};
}

Trace synthetic_trace(const SyntheticOptions& options) {
  std::string text;
  generate(options, [&](std::string_view piece, double /*share*/) { text += piece; });
  return parse_trace(text, fmt::format("{}", fmt::join(options.motions, ", ")), {"m", "openxr", "s"});
}

}  // namespace softsim
