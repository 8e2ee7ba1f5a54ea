// The columns of a table of poses that say when, and whose.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/columns.hpp"
#include "softsim/trace/dates.hpp"
#include "softsim/trace/names.hpp"
#include "softsim/trace/time_column.hpp"

namespace softsim {
namespace {

using Preview = std::vector<std::vector<std::string_view>>;

std::set<std::size_t> used_by(const Columns& columns) {
  std::set<std::size_t> used;
  for (const TrackerColumns& tracker : columns.trackers) {
    used.insert(tracker.position.begin(), tracker.position.end());
    used.insert(tracker.rotation.begin(), tracker.rotation.end());
  }
  if (columns.device) used.insert(*columns.device);
  return used;
}

bool is_any_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// How a column's first cells behave.
struct Course {
  bool is_time = false;  ///< They are numbers or dates, and seldom fall.
  std::size_t changes = 0;
  bool restarts = false;
  bool counts_rows = false;  ///< They are whole numbers that mostly go up by 1.
};

Course course_of(const std::vector<std::string_view>& cells) {
  Course course;
  std::size_t faults = 0;
  std::size_t ones = 0;
  for (std::size_t row = 1; row < cells.size(); ++row) {
    const std::optional<double> before = loose_number(cells[row - 1]);
    const std::optional<double> now = loose_number(cells[row]);
    if (cells[row] != cells[row - 1]) ++course.changes;
    if (before && now ? *now < *before : !parse_moment(cells[row])) ++faults;
    if (before && now && *now - *before == 1) ++ones;
    course.restarts = course.restarts || (before && now && *now >= 0 && *now < *before / 2);
  }
  course.is_time = 10 * faults <= cells.size();
  course.counts_rows = ones > 0 && 2 * ones > course.changes;
  return course;
}

std::vector<TimeColumn> candidates(const Table& table, const Columns& columns, const Preview& preview) {
  const std::vector<std::string>& header = table.header();
  const std::set<std::size_t> used = used_by(columns);
  std::vector<TimeColumn> found = time_columns(header);
  for (const TimeColumn& other : columns_about_time(header)) {
    const Course course = course_of(preview[other.column]);
    const bool may_do = (course.is_time && course.changes > 0) || may_hold_steps(header[other.column]);
    if (may_do && std::ranges::count(found, other.column, &TimeColumn::column) == 0) found.push_back(other);
  }
  std::ranges::stable_partition(found, [&](const TimeColumn& each) { return !may_hold_steps(header[each.column]); });
  // ROS logs when a message came, in bursts, beside when it was measured.
  std::ranges::stable_partition(
      found, [&](const TimeColumn& each) { return squash(header[each.column]).ends_with("headerstamp"); });
  std::erase_if(found, [&](const TimeColumn& each) { return used.contains(each.column); });
  if (!found.empty()) return found;
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (used.contains(column) || header[column] != std::to_string(column + 1)) continue;
    if (const Course course = course_of(preview[column]); course.is_time && course.changes > 0)
      found.push_back({column});
  }
  std::ranges::stable_partition(found,
                                [&](const TimeColumn& each) { return !course_of(preview[each.column]).counts_rows; });
  return found;
}

/// ROS keeps whole seconds in one column and nanoseconds in the next.
std::optional<TimeSource> in_two_parts(const std::vector<std::string>& header) {
  for (std::size_t column = 1; column < header.size(); ++column) {
    const std::string word = squash(header[column - 1]);
    const std::size_t at = word.rfind("sec");
    if (at == std::string::npos || word.size() > at + 7) continue;
    const std::string next = squash(header[column]);
    if (next == word.substr(0, at) + "n" + word.substr(at) || next == word.substr(0, at) + "nano" + word.substr(at)) {
      return TimeSource{column - 1, "s", column};
    }
  }
  return std::nullopt;
}

TimeSource at_given_rate(const Table& table, const Preview& preview, double rate_hz, Recording& recording) {
  for (std::size_t column = 0; column < preview.size(); ++column) {
    const std::string& name = table.header()[column];
    const Course course = course_of(preview[column]);
    if (!is_any_of(squash(name), {"frame", "framenumber", "frameno", "frameindex", "frameid", "framecount", "tick"}) ||
        !course.is_time || course.changes == 0) {
      continue;
    }
    recording.assumptions.push_back(fmt::format("column {} counts those frames (--map overrides)", in_quotes(name)));
    return {.column = column, .unit = fmt::format("{}Hz", rate_hz), .holds_steps = false};
  }
  return {.rate_hz = rate_hz};
}

bool names_a_device(std::string_view word) {
  for (const std::string_view suffix : {"id", "name", "index", "type", "class", "serial", "role"}) {
    if (word.size() > suffix.size() && word.ends_with(suffix)) word.remove_suffix(suffix.size());
  }
  return is_any_of(word,
                   {"device", "tracker", "name", "object", "gameobject", "node", "joint", "bone", "marker", "hand",
                    "controller", "sensor", "rigidbody", "body", "role", "serial", "segment", "childframe"});
}

/// The first of `columns` that is not the same in every row.
std::optional<std::size_t> first_to_change(Table table, const std::vector<std::size_t>& columns) {
  std::vector<std::string_view> first;
  while (!columns.empty() && table.next_row()) {
    for (std::size_t index = 0; index < columns.size(); ++index) {
      if (first.size() == index) first.push_back(table.cell(columns[index]));
      if (table.cell(columns[index]) != first[index]) return columns[index];
    }
  }
  return std::nullopt;
}

}  // namespace

TimeSource find_time(const Table& table, const Columns& columns, const TraceFile& file, Recording& recording) {
  const std::vector<std::string>& header = table.header();
  const Preview preview = table.preview(200);
  const std::vector<TimeColumn> found = candidates(table, columns, preview);
  if (const std::optional<double> rate_hz = file.options.frame_rate_hz) {
    if (!found.empty() && !course_of(preview[found[0].column]).counts_rows) {
      recording.warnings.push_back(fmt::format("column {} is ignored, and frames are taken to come at {:g} Hz",
                                               in_quotes(header[found[0].column]), *rate_hz));
    }
    return at_given_rate(table, preview, *rate_hz, recording);
  }
  if (const std::optional<TimeSource> parts = in_two_parts(header)) return *parts;
  if (found.empty()) {
    throw Error(at_line(file.place, table.line()), "no column holds the time",
                "Give the frames a second with --frame-rate, or name a column time_s or time_ms");
  }
  // A clock in whole seconds, or one that stands still, gives way to a finer one. One that starts again, as the
  // milliseconds of a date do, gives way to any.
  const auto fineness = [&](const TimeColumn& each) {
    const Course course = course_of(preview[each.column]);
    return course.is_time && !course.restarts ? course.changes : 0;
  };
  const std::size_t finest = fineness(std::ranges::max(found, {}, fineness));
  const TimeColumn& chosen =
      *std::ranges::find_if(found, [&](const auto& each) { return 2 * fineness(each) >= finest; });
  if (found.size() > 1) {
    recording.assumptions.push_back(fmt::format("the time is column {}, not {} (--map overrides)",
                                                in_quotes(header[chosen.column]),
                                                in_quotes(header[found[&chosen == found.data() ? 1 : 0].column])));
  }
  return {chosen.column, std::string(chosen.unit)};
}

bool starts_with_frame_and_time(Table::Cells cells) {
  return cells.size() > 2 && squash(cells[0]) == "frame" && squash(cells[1]).starts_with("time");
}

TimeSource frames_or_seconds(const Table& table, double rate_hz) {
  Table rows = table;
  rows.rename({"frame", "time"});
  rows.allow_uneven_rows();
  std::optional<double> lead_s;
  bool agrees = rate_hz > 0;
  while (agrees && rows.next_row()) {
    const std::optional<double> frame = loose_number(rows.cell(0));
    const std::optional<double> time_s = loose_number(rows.cell(1));
    if (!frame || !time_s || rows.ends_abruptly()) continue;
    if (!lead_s) lead_s = *frame / rate_hz - *time_s;
    agrees = std::abs(*frame / rate_hz - *time_s - *lead_s) < 0.002;
  }
  return agrees ? TimeSource{0, fmt::format("{}Hz", rate_hz)} : TimeSource{1, "s"};
}

void check_frame_count(std::string_view declared, Recording& recording) {
  if (const double frames = loose_number(declared).value_or(0); frames > static_cast<double>(recording.time_s.size())) {
    recording.warnings.push_back(fmt::format("it declares {} frames and holds {}", frames, recording.time_s.size()));
  }
}

std::optional<std::size_t> find_device_column(const Table& table, const Columns& columns) {
  // A table that names its one tracker "head" has no other, whatever the head looked at.
  const std::string_view standard = standard_tracker_name(columns.trackers[0].name_in_file);
  const bool is_bare = table.header()[0] == "1";
  if (columns.trackers.size() > 1 || !(standard.empty() || standard == "root" || is_bare)) return std::nullopt;
  const Preview preview = table.preview(200);
  const std::set<std::size_t> used = used_by(columns);
  std::vector<std::size_t> named;
  std::optional<std::size_t> taking_turns;
  for (std::size_t column = 0; column < preview.size(); ++column) {
    const std::vector<std::string_view>& cells = preview[column];
    if (used.contains(column) || cells.empty()) continue;
    const std::set<std::string_view> labels(cells.begin(), cells.end());
    const bool has_name = names_a_device(squash(table.header()[column]));
    const auto known = std::ranges::count_if(labels, [](auto label) { return !standard_tracker_name(label).empty(); });
    if (known > 0 &&
        (has_name || (known == std::ssize(labels) && !labels.contains("left") && !labels.contains("right")) ||
         (known > 1 && 2 * course_of(cells).changes >= cells.size()))) {
      return column;
    }
    if (has_name) named.push_back(column);
    const bool may_be_label = has_name || squash(table.header()[column]) == "id" || !is_number(cells[0]);
    if (!taking_turns && may_be_label && 2 * labels.size() <= cells.size() &&
        2 * course_of(cells).changes >= cells.size()) {
      taking_turns = column;
    }
  }
  return taking_turns ? taking_turns : first_to_change(table, named);
}

}  // namespace softsim
