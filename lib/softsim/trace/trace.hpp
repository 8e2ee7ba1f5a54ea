#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/math/vec.hpp"
#include "softsim/trace/options.hpp"

namespace softsim {

inline constexpr double most_duration_s = 30 * 86400;

/// Over all trackers.
inline constexpr std::size_t most_samples = 100'000'000;
inline constexpr std::size_t most_trackers = 10'000;

struct Sample {
  double time_s = 0;  ///< Since the recording's first frame.
  Pose pose;
};

/// What the clean-up did to one tracker (spec 4.3), in the whole file.
struct Mends {
  std::size_t missing_samples = 0;
  std::size_t zero_frames = 0;
  std::size_t repeated_stamps = 0;
  std::size_t spike_samples = 0;
  std::size_t renormalised = 0;  ///< Quaternions whose norm was off by more than 0.001.
  std::size_t sign_flips = 0;    ///< Times that the file's quaternion changed sign.
  double worst_norm_error = 0;
};

inline constexpr std::array<std::string_view, 4> break_kinds{"late_start", "gap", "teleport", "early_end"};

/// A stretch over which a tracker's motion is not known (spec 4.4).
struct Break {
  enum class Kind : std::uint8_t { late_start, gap, teleport, early_end };

  Kind kind = Kind::gap;
  double begin_s = 0;
  double end_s = 0;
  double distance_m = 0;

  [[nodiscard]] std::string_view kind_name() const { return break_kinds.at(static_cast<std::size_t>(kind)); }

  /// Whether there are samples on both sides of it.
  [[nodiscard]] bool parts() const { return kind == Kind::gap || kind == Kind::teleport; }
  [[nodiscard]] bool overlaps(double from_s, double to_s) const { return end_s > from_s && begin_s < to_s; }
};

/// Every case of one kind of fault.
struct Incidents {
  std::size_t count = 0;
  double largest = 0;  ///< In the fault's own unit.
  double largest_at_s = 0;
  std::vector<double> times_s;  ///< Of the first 100.

  void add(double size, double time_s);
};

/// What was noticed within the span and left in, before any filter.
struct Quality {
  Incidents gaps;     ///< In s: over 50 ms and over 2.5 usual steps, but no break.
  Incidents jumps;    ///< In m: a sample far off the line between its neighbours.
  Incidents turns;    ///< In rad: a sudden turn.
  Incidents freezes;  ///< In s: exactly the same position for 0.25 s or more.
  Incidents stalls;   ///< In s: the same for less, amid motion.
  bool never_moves = false;
};

/// One tracked thing, in metres, +Y up, -Z forward.
struct Tracker {
  std::string name;  ///< `head`, `left_hand`, ... where the file's name means one of those.
  std::string name_in_file;
  bool has_rotation = false;    ///< If not, every rotation is the identity.
  std::vector<Sample> samples;  ///< At least one. Times rise; quaternions have norm 1 and continuous signs.
  double usual_step_s = 0;
  Vec3 first_m;  ///< The first valid position in the file, even if that sample was then dropped.
  Mends mends;
  std::vector<Break> breaks;  ///< In order, in the whole file.
  Quality quality;
  std::size_t unfiltered = 0;  ///< Samples in pieces too short or too sparse for the low-pass filter.
};

/// A tracker that is a joint of a skeleton.
struct RestJoint {
  std::optional<std::size_t> parent;  ///< An earlier one.
  Pose rest;                          ///< In the world, with no joint moved.
};

/// When a controller is squeezed.
struct GripButton {
  std::string tracker;
  std::string column;
  std::vector<double> changes_s;  ///< When it is pressed and let go, by turns. They never fall.
};

/// A recording after the clean-up, still at its own uneven times.
struct Trace {
  std::string name;  ///< The file's name, without its folder.
  std::string format;
  bool synthetic = false;             ///< Generated, not recorded.
  bool is_authored = false;           ///< An animation, in which standing still is no fault.
  bool had_rest_pose = false;         ///< In its first frame, which was dropped.
  std::vector<double> frame_times_s;  ///< Of every frame in the file. They never fall.
  double duration_s = 0;              ///< Of the whole file.
  std::string units;                  ///< Of the file.
  std::string axes;                   ///< Of the file.
  std::string mapping;                ///< JSON that `--map` would take to read the file in just this way, or empty.
  std::vector<std::filesystem::path> other_files;  ///< That it was read from: a mapping, or a glTF file's buffers.
  std::vector<Tracker> trackers;
  std::vector<RestJoint> skeleton;  ///< One for each tracker, or none.
  std::vector<GripButton> grips;
  std::vector<std::string> assumptions;  ///< What neither the file nor the user said, each with its flag.
  std::vector<std::string> warnings;     ///< About the file as a whole. `describe` adds the trackers'.

  double from_s = 0;  ///< The span that is used.
  double to_s = 0;
  std::string policy;  ///< For breaks: hold, reseat or refuse.
  std::optional<double> max_gap_s;
  std::optional<double> low_pass_hz;

  /// By its name, or by any spelling of its name in the file. Null if there is none.
  [[nodiscard]] const Tracker* find(std::string_view wanted) const;
};

/// A `TraceParser` for every format but softsim's own, for which see `parse_any_trace`. The format is recognised by
/// the content.
Trace parse_trace(std::string_view bytes, const std::filesystem::path& path, const TraceOptions& options);

/// What follows the clean-up: finds the breaks, chooses the span, judges its quality and filters (spec 4.4 and 4.5).
void condition(Trace& trace, const TraceOptions& options, const std::string& place);

/// The pose at any time (spec 4.6). The first and last samples hold before and after, and so does one before a break.
Pose pose_at(const Tracker& tracker, double time_s);

}  // namespace softsim
