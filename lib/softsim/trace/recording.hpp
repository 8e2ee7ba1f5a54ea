#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/trace/trace.hpp"

/// What a format's reader hands to the shared clean-up.
namespace softsim {

struct RawTracker {
  std::string name;
  std::string name_in_file;
  bool has_rotation = false;
  std::vector<std::optional<Pose>> poses;  ///< One for each frame; finite, but in the file's units and axes.
  std::string units;                       ///< Empty unless the file says them for this tracker.
};

/// A file's frames as they were written.
struct Recording {
  std::vector<double> time_s;      ///< Finite.
  std::vector<std::size_t> lines;  ///< Where each frame stands, in a text file.
  std::vector<RawTracker> trackers;

  std::string units;         ///< Set by `convert_space`: the trackers' units, joined by " and " if they differ.
  std::string axes;          ///< Empty unless the file or its format says.
  double skeleton_size = 0;  ///< At its widest, in the file's units, if there is a skeleton.
  bool synthetic = false;
  std::vector<std::string> assumptions;
  std::vector<std::string> warnings;
};

/// A reader's input.
struct TraceFile {
  std::string place;         ///< For messages.
  std::string_view content;  ///< Decoded, if the format is text.
  TraceOptions options;
};

bool is_bsor(std::string_view bytes);
Recording read_bsor(const TraceFile& file);

bool is_bvh(std::string_view text);
Recording read_bvh(const TraceFile& file);

Recording read_csv(const TraceFile& file);

/// Settles the units and axes of `recording`, and converts it to metres, +Y up, -Z forward (spec 4.2).
void convert_space(Recording& recording, const TraceFile& file);

/// The clean-up of spec 4.3, on a converted recording. Throws if time runs backwards or nothing is left.
Trace clean(Recording recording, const std::string& place);

/// "FILE, line 12".
std::string at_line(std::string_view place, std::size_t line);

/// The middle value, or 0 of none.
double median(std::vector<double> values);

/// The median of the steps by which `times` rise, or 0 if they never do.
double median_step(const std::vector<double>& times);

}  // namespace softsim
