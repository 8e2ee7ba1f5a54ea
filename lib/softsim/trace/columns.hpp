#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/trace/recording.hpp"
#include "softsim/trace/table.hpp"

/// What the columns of a table of poses mean, and reading one.
namespace softsim {

struct TrackerColumns {
  std::string name_in_file;
  std::string units;  ///< Empty unless the file says.
  std::array<std::size_t, 3> position{};

  /// None; or a quaternion's x, y, z and w; or the angles about x, y and z.
  std::vector<std::size_t> rotation;
  std::string euler_order;        ///< Empty until it is known.
  std::string angle_unit;         ///< Likewise.
  bool may_be_no_angles = false;  ///< Their names would do as well for a quaternion that has lost its w.

  std::string name;  ///< Empty unless it is fixed.
  bool is_joint = false;
  std::vector<std::size_t> attitude;  ///< Pitch, yaw and roll, if that is what the angles are called.
};

/// Pitch, yaw and roll turn about the axes that point right, up and ahead, with yaw outermost.
void take_attitude(std::vector<std::size_t> angle, const std::string& axes, TrackerColumns& tracker);

/// Each throws, naming `place`, unless the word is one, and returns it in lower case.
std::string checked_euler_order(std::string_view word, const std::string& place);
std::string checked_angle_unit(std::string_view word, const std::string& place);

struct TimeSource {
  std::optional<std::size_t> column;       ///< With none, rows come at `rate_hz`.
  std::string unit;                        ///< Empty until it is known.
  std::optional<std::size_t> nanoseconds;  ///< A column to add to whole seconds.
  std::optional<bool> holds_steps;         ///< Each row's step, not a running clock. If unset, the values decide.
  double rate_hz = 0;
};

struct Columns {
  TimeSource time;
  std::vector<TrackerColumns> trackers;
  std::optional<std::size_t> device;     ///< Says whose pose a row holds. There is then one tracker.
  std::optional<std::size_t> synthetic;  ///< The column with which `trace generate` labels its output.
  bool may_take_turns = false;           ///< Nothing says that the rows are not those of several devices.
};

// Each of these adds to `recording` what it assumes or doubts.

/// Whether at least two of `cells` name a component of a position.
bool names_positions(Table::Cells cells);

/// By the columns' names. Throws, naming `place`, if there is no whole position, or if two columns mean the same.
std::vector<TrackerColumns> find_trackers(std::span<const std::string> header, const std::string& place,
                                          const TraceOptions& options, Recording& recording);

/// By the values, for a table with no header. Throws if they do not tell.
std::vector<TrackerColumns> find_unnamed_trackers(const Table& table, const TraceFile& file, Recording& recording);

/// By name or else by the values, among the columns that `columns` does not use. Throws if there is none, and no rate
/// is given.
TimeSource find_time(const Table& table, const Columns& columns, const TraceFile& file, Recording& recording);

/// For the layout of Motive and TRC, whose first columns are a frame's number and its time in seconds.
bool starts_with_frame_and_time(Table::Cells cells);

/// The times may be rounded to 1 ms, so the numbers at `rate_hz` make the better clock, if the two agree.
TimeSource frames_or_seconds(const Table& table, double rate_hz);

/// Warns if a header `declared` more frames than were read.
void check_frame_count(std::string_view declared, Recording& recording);

/// The column that tells devices apart, if the table has one row for each.
std::optional<std::size_t> find_device_column(const Table& table, const Columns& columns);

/// The keys `trackers`, `time` and `device_column` of a mapping.
std::vector<TrackerColumns> mapped_trackers(const JsonNode& node, const Table& table, const TraceOptions& options);
TimeSource mapped_time(const JsonNode& node, const Table& table, const TraceOptions& options);
std::size_t mapped_column(const JsonNode& node, const Table& table);

/// Those keys, for columns that have been read.
std::string mapping_of(const Columns& columns, const Table& table, const Recording& recording, const std::string& axes);

/// Adds the table's frames and trackers to `recording`, and settles what `columns` left open.
void read_poses(Table& table, Columns& columns, const TraceFile& file, Recording& recording);

/// Makes quaternions of the Euler angles that `trackers` hold in place of x, y and z. Where their order or unit is not
/// known, drops them with a warning.
void convert_angles(std::span<RawTracker> trackers, TrackerColumns& columns, const TraceFile& file,
                    Recording& recording);

/// A table whose cells hold several numbers each, as "(0.1, 1.6, 0.2)" and "x = 0.1" do, with a column for each.
struct Unpacked {
  std::vector<std::string> header;
  std::string rows;  ///< With tabs between the cells, each on its line of the file.
  bool has_tuples_of_four = false;
};
std::optional<Unpacked> unpack(std::string_view text);

}  // namespace softsim
