#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/math/vec.hpp"

namespace softsim {

struct Sample {
  double time_s = 0;  ///< Since the recording's first frame.
  Pose pose;
};

/// What the clean-up did to one tracker (spec 4.3), and what it noticed and left.
struct Mends {
  std::size_t missing_samples = 0;
  std::size_t zero_frames = 0;
  std::size_t repeated_stamps = 0;
  std::size_t renormalised = 0;  ///< Quaternions whose norm was off by more than 0.001.
  double worst_norm_error = 0;
  std::size_t sign_flips = 0;  ///< Times that the file's quaternion changed sign.
  std::size_t gaps = 0;        ///< Spells with no sample, over 50 ms and over 2.5 usual steps.
  double longest_gap_s = 0;
  double longest_gap_at_s = 0;
  std::size_t jumps = 0;  ///< Steps over 0.2 m and over 12 m/s. They are left in.
  double largest_jump_m = 0;
  double largest_jump_at_s = 0;
  bool frozen = false;  ///< The position never changes.
};

/// One tracked thing, in metres, +Y up, -Z forward.
struct Tracker {
  std::string name;  ///< `head`, `left_hand`, ... where the file's name means one of those.
  std::string name_in_file;
  bool has_rotation = false;    ///< If not, every rotation is the identity.
  std::vector<Sample> samples;  ///< At least one. Times rise; quaternions have norm 1 and continuous signs.
  Vec3 first_m;                 ///< The first valid position in the file, even if its time stamp was then repeated.
  Mends mends;
};

/// A recording after the clean-up, still at its own uneven times.
struct Trace {
  std::string name;  ///< The file's name, without its folder.
  std::string format;
  bool synthetic = false;  ///< Generated, not recorded.
  std::size_t frames = 0;  ///< In the file, before any was dropped.
  double duration_s = 0;
  double median_step_s = 0;
  std::string units;  ///< Of the file.
  std::string axes;   ///< Of the file.
  std::vector<Tracker> trackers;
  std::vector<std::string> assumptions;  ///< What neither the file nor the user said, each with its flag.
  std::vector<std::string> warnings;     ///< About the file as a whole. `describe` adds the trackers'.

  /// By its name, or by any spelling of its name in the file. Null if there is none.
  [[nodiscard]] const Tracker* find(std::string_view wanted) const;
};

/// What a file does not say. An empty string leaves it to the file.
struct TraceOptions {
  std::string units;      ///< m, cm, mm or in.
  std::string axes;       ///< openxr, unity, unreal or z-up.
  std::string time_unit;  ///< s, ms, us or ns.

  bool operator==(const TraceOptions&) const = default;
};

/// Reads a recording of any known format, recognised by its content, and cleans it.
Trace read_trace(const std::filesystem::path& path, const TraceOptions& options);

/// The same from bytes. `path` only names them.
Trace parse_trace(std::string bytes, const std::filesystem::path& path, const TraceOptions& options);

/// The pose at any time (spec 4.4). The first and last samples hold before and after.
Pose pose_at(const Tracker& tracker, double time_s);

}  // namespace softsim
