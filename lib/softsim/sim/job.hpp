#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "softsim/scene/model.hpp"
#include "softsim/sim/frame_source.hpp"
#include "softsim/trace/options.hpp"

namespace softsim {

/// About 19 days at 60 Hz.
inline constexpr std::int64_t most_ticks = 100'000'000;

/// A break in the recording that falls within a run (spec 4.7).
struct Event {
  std::int64_t start_tick = 0;
  std::int64_t tick = 0;
  std::size_t tracker = 0;  ///< In `Model::trackers`.
  std::string kind;
  std::string action;
  double distance_m = 0;
};

/// Everything that decides a run's bits.
struct Job {
  Scene scene;  ///< Resolved: every part names its tracker.
  Model model;
  std::int64_t ticks = 0;

  /// Fills whole rows of the input (spec 3.3), one pose for each of the model's trackers, from row `first` on.
  /// Rows are made when asked for, so a long run needs no more memory than a short one.
  std::function<void(std::int64_t first, std::span<Pose> poses)> read_input;

  std::vector<Event> events;
  std::string source;  ///< JSON that describes the recording, or "null" for none.
  std::vector<std::string> warnings;
  std::vector<std::filesystem::path> files;  ///< That the job was read from, and that no output may replace.
  std::shared_ptr<const Frames> frames;      ///< Null unless they drive it.

  [[nodiscard]] bool has_variable_steps() const { return frames && frames->is_variable(); }

  /// The time that was simulated up to a row.
  [[nodiscard]] double time_s(std::int64_t row) const {
    return has_variable_steps() ? frames->time_s()[static_cast<std::size_t>(row)]
                                : static_cast<double>(row) / model.rate_hz;
  }

  [[nodiscard]] double step_s(std::int64_t tick) const {
    return has_variable_steps() ? time_s(tick) - time_s(tick - 1) : model.step_s();
  }

  /// Of its run file (spec 6.7 to 6.10).
  [[nodiscard]] std::int64_t format_version() const {
    if (model.has_bulk()) return 5;
    if (model.has_vr_body()) return 4;
    if (model.has_rig() || model.has_hanging_points) return 3;
    return scene.fits_format_1() && !frames ? 1 : 2;
  }
};

/// What drives a scene. With no trace, every tracker stays at the origin.
struct InputOptions {
  std::filesystem::path trace;
  TraceOptions reading;
  std::optional<std::int64_t> ticks;    ///< Stop after this many. Needed if there is no trace.
  std::shared_ptr<const Trace> loaded;  ///< A trace that is already read. `trace` then only names it.
  TraceParser parse = nullptr;          ///< `parse_trace` if null. softsim's own format needs the one in `store`.
  FrameOptions frames;                  ///< With any of these, `ticks` bounds the input's time and not the run's.
  std::filesystem::path animation;      ///< That a model plays under a VR body.
  bool is_stepped = false;              ///< By its caller, so that no work is too much for it.

  [[nodiscard]] bool has_frames() const { return frames != FrameOptions{}; }
  [[nodiscard]] bool has_trace() const { return !trace.empty() || loaded; }
  [[nodiscard]] bool is_empty() const {
    return !has_trace() && !ticks && reading == TraceOptions{} && !has_frames() && animation.empty();
  }
};

/// The ticks at one rate that last as long as some at another. At least 1.
inline std::int64_t ticks_at(std::int64_t ticks, double from_rate_hz, double to_rate_hz) {
  return std::max<std::int64_t>(
      1, static_cast<std::int64_t>(static_cast<double>(ticks) / from_rate_hz * to_rate_hz + 1e-6));
}

/// Throws, naming `place`, if the model has particles with levels, whose windows count ticks of one length.
void require_free_steps(const Model& model, std::string_view place);

/// Gives `job` its events, which are in order, and its model their reseats.
void set_events(Job& job, std::vector<Event> events);

/// Reads the trace and binds each part to a tracker, as `bind_to_trace` says.
Job prepare(Scene scene, const InputOptions& options);

/// `options` with its trace read, for several jobs. With nothing to drive them, that is the default synthetic trace.
InputOptions with_trace_loaded(InputOptions options);

/// For probes that need some motion: with nothing else to drive the scene, the default synthetic trace does.
Job prepare_or_make_up(Scene scene, const InputOptions& options);

}  // namespace softsim
