#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/core/json_node.hpp"
#include "softsim/trace/trace.hpp"

/// What a format's reader hands to the shared clean-up.
namespace softsim {

struct RawTracker {
  std::string name_in_file;
  bool has_rotation = false;
  std::string units;  ///< Empty unless the file says them for this tracker.
  std::string name;   ///< Empty unless the format fixes it. `name_trackers` fills in the rest.

  /// Finite, in the file's units and axes, and at its times, which never fall.
  std::vector<Sample> samples;
  std::size_t missing = 0;  ///< Frames in which it has no sample.
  double usual_step_s = 0;  ///< 0 unless it has frames of its own.
  bool is_joint = false;    ///< Of a skeleton, whose names often have a prefix.
  bool had_angles = false;  ///< Its quaternions are made of them, so their signs say nothing of the file.
};

/// A file's frames as they were written.
struct Recording {
  std::string format;              ///< Empty unless the reader knows better than the table of formats.
  std::vector<double> time_s;      ///< Finite. Where devices have frames of their own, those of the busiest.
  std::vector<std::size_t> lines;  ///< Where each frame stands, in a text file.
  std::vector<RawTracker> trackers;
  std::vector<RestJoint> skeleton;  ///< One for each tracker, or none. Like the samples, in the file's units and axes.
  std::vector<GripButton> grips;

  std::string units;        ///< Set by `convert_space`: the trackers' units, joined by " and " if they differ.
  std::string axes;         ///< Empty unless the file or its format says.
  std::string usual_units;  ///< What the format has by custom, if it does not say.
  std::string usual_axes;
  bool is_right_handed = false;  ///< Whichever way is up.
  double skeleton_size = 0;      ///< The longest way along its bones, in the file's units, if it has ten joints.
  Vec3 rest_extent;              ///< Of the skeleton's rest pose.

  bool synthetic = false;
  bool is_authored = false;
  std::vector<std::filesystem::path> other_files;
  std::string mapping;  ///< JSON: the keys of the mapping that belong to the format. May be empty.
  std::vector<std::string> assumptions;
  std::vector<std::string> warnings;
};

/// A reader's input.
struct TraceFile {
  std::string place;         ///< Its path, for messages.
  std::string_view content;  ///< Decoded, if the format is text.
  TraceOptions options;
  std::optional<JsonNode> mapping;  ///< What `--map` gave.

  /// A key of the mapping, if there is one and it has that key.
  [[nodiscard]] std::optional<JsonNode> mapped(const std::string& key) const;
};

bool is_bsor(std::string_view bytes);
Recording read_bsor(const TraceFile& file);

bool is_glb(std::string_view bytes);
bool is_gltf(std::string_view text);
Recording read_gltf(const TraceFile& file);

bool is_bvh(std::string_view text);
Recording read_bvh(const TraceFile& file);

bool is_motive(std::string_view text);
Recording read_motive(const TraceFile& file);

bool is_vicon(std::string_view text);
Recording read_vicon(const TraceFile& file);

bool is_trc(std::string_view text);
Recording read_trc(const TraceFile& file);

/// Any other table, TUM and EuRoC among them.
Recording read_csv(const TraceFile& file);

/// Throws, saying how to convert it, for a kind of file that is known but not read.
void refuse_other_kinds(std::string_view bytes, const std::string& place);

/// All that follows a reader: names, units and axes, the clean-up and `condition`.
Trace finish_trace(Recording recording, const TraceFile& file);

/// Gives each tracker a name of its own: the mapping's, a standard one, or the file's. A second call changes
/// nothing.
void name_trackers(Recording& recording, const TraceFile& file);

/// Settles the units and axes of `recording`, and converts it to metres, +Y up, -Z forward (spec 4.2).
/// Returns the unit of the trackers that did not say theirs, or empty if all did.
std::string convert_space(Recording& recording, const TraceFile& file);

/// Which of a file's x, y and z is up, for a name of `--axes`. It is y if none is given.
inline std::size_t up_axis(std::string_view axes) { return axes == "unreal" || axes == "z-up" ? 2 : 1; }

/// Throws unless there are two frames or more, whose times never fall and span a sensible duration.
void check_times(const Recording& recording, const std::string& place);

/// The clean-up of spec 4.3, on a converted recording. Throws if nothing is left.
Trace clean(Recording recording, const std::string& place);

/// Steps 7 and 8 of the clean-up.
void mend_rotations(std::span<Sample> samples, Mends& mends);

/// Of the samples from `from_s` to `to_s`. The tracker's breaks are known.
Quality judge_quality(const Tracker& tracker, double from_s, double to_s);

/// Spec 4.5. The tracker's breaks are known. Returns false, and leaves the samples alone, if a quaternion came out
/// zero.
[[nodiscard]] bool low_pass(Tracker& tracker, double cutoff_hz);

/// Throws, before any is made, if a file of `bytes` asks for more samples than a real one of its size could hold.
void require_room(double samples, std::size_t bytes, const std::string& place);

/// "FILE, line 12".
std::string at_line(std::string_view place, std::size_t line);

/// Adds an assumption or a warning that several trackers may share.
void say_once(std::vector<std::string>& lines, const std::string& text);

/// The first few, and how many other trackers there are.
std::string listed(std::vector<std::string> parts);

/// The value that `share` of them lie below, or 0 of none.
double quantile(std::vector<double> values, double share);

inline double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

/// The median of the steps by which `times` rise, or 0 if they never do.
double median_step(std::span<const double> times);

/// Too small to have a direction (spec 4.3).
inline bool is_zero(const Quat& q) { return dot(q, q) < 1e-12; }

inline double distance(const Sample& a, const Sample& b) { return length(b.pose.position_m - a.pose.position_m); }

// A step this long and this fast may be a leap. A sabre's hand does move so, but not from one step to the next.
inline constexpr double least_leap_m = 0.2;
inline constexpr double least_leap_m_s = 12;

/// Whether the step from sample `step` to the next is as fast as a leap, and far faster than those around it.
bool is_sudden(std::span<const Sample> samples, std::size_t step);

/// If not, the step is too short for one. This spares most steps a root.
inline bool may_leap(const Sample& from, const Sample& to) {
  const Vec3 move = to.pose.position_m - from.pose.position_m;
  return move.x * move.x + move.y * move.y + move.z * move.z > 0.99 * least_leap_m * least_leap_m;
}

/// Spec 4.3.
inline bool is_leap(std::span<const Sample> samples, std::size_t step) {
  return may_leap(samples[step], samples[step + 1]) && distance(samples[step], samples[step + 1]) > least_leap_m &&
         is_sudden(samples, step);
}

}  // namespace softsim
