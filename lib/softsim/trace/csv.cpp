#include <fmt/format.h>

#include <algorithm>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/columns.hpp"
#include "softsim/trace/recording.hpp"
#include "softsim/trace/time_column.hpp"

namespace softsim {
namespace {

/// Nothing if any of the tracker's cells is empty. A quaternion that is wholly empty reads as zero, so a tracker that
/// never has one keeps its positions.
std::optional<Pose> read_pose(Table& table, const TrackerColumns& columns) {
  bool whole = true;
  const auto cell = [&](std::size_t column) {
    const std::optional<double> value = table.number(column);
    whole = whole && value;
    return value.value_or(0);
  };
  Pose pose{{cell(columns.position[0]), cell(columns.position[1]), cell(columns.position[2])}, {}};
  if (const auto& at = columns.rotation) {
    const bool is_empty = std::ranges::all_of(*at, [&](std::size_t column) { return table.cell(column).empty(); });
    pose.rotation = is_empty ? Quat{0, 0, 0, 0} : Quat{cell((*at)[0]), cell((*at)[1]), cell((*at)[2]), cell((*at)[3])};
  }
  return whole ? std::optional(pose) : std::nullopt;
}

/// Adds the current row, with its time still in the file's unit. If it throws, it has added nothing.
void read_row(Table& table, const Columns& columns, std::vector<std::optional<Pose>>& poses, Recording& recording) {
  const double time = read_time(table, columns.time, recording.time_s);
  std::ranges::transform(columns.trackers, poses.begin(),
                         [&](const auto& tracker) { return read_pose(table, tracker); });
  recording.time_s.push_back(time);
  recording.lines.push_back(table.line());
  for (std::size_t index = 0; index < poses.size(); ++index) recording.trackers[index].poses.push_back(poses[index]);
  if (columns.synthetic &&
      (table.cell(*columns.synthetic).starts_with('1') || lower(table.cell(*columns.synthetic)) == "true")) {
    recording.synthetic = true;
  }
}

/// With one row for each device, the rows would read as one tracker that leaps between them.
/// `first` keeps the first row's cells.
void require_one_device(const Table& table, const Columns& columns, std::vector<std::string>& first) {
  for (std::size_t index = 0; index < columns.devices.size(); ++index) {
    const std::string_view device = table.cell(columns.devices[index]);
    if (first.size() == index) first.emplace_back(device);
    if (device != first[index]) {
      table.fail(columns.devices[index],
                 fmt::format("rows are for both {} and {}, and a table with one row for each device is not read",
                             in_quotes(first[index]), in_quotes(device)),
                 "Keep one device's rows, or give each device its own columns");
    }
  }
}

/// Whether the current row stops in a cell that is read, at a place where no number could have ended.
bool is_cut_in_last_cell(const Table& table, const Columns& columns, const Recording& recording) {
  if (!table.ends_abruptly()) return false;
  const std::size_t last = table.header().size() - 1;
  const std::string_view text = table.cell(last);
  if (last == columns.time && !recording.time_s.empty()) {
    const std::optional<double> time = parse_number(text, text.find(',') == std::string_view::npos ? '.' : ',');
    if (text.empty() || (time && *time <= recording.time_s.back())) return true;
  }
  const bool is_number_so_far = text.find_first_not_of("0123456789+-.,eE") == std::string_view::npos;
  return !text.empty() && is_number_so_far && std::string_view("+-eE").find(text.back()) != std::string_view::npos;
}

}  // namespace

Recording read_csv(const TraceFile& file) {
  std::optional<Table> table = Table::open(file.content, file.place, names_positions);
  if (!table) {
    throw Error(file.place, "this is not BSOR or BVH, and no header line names a position in a way that softsim knows",
                "A CSV recording needs columns such as time, head_pos_x, head_pos_y and head_pos_z");
  }
  const Columns columns = find_columns(table->header(), at_line(file.place, table->line()));
  Recording recording;

  recording.assumptions = columns.assumptions;
  recording.warnings = columns.warnings;
  for (const TrackerColumns& tracker : columns.trackers) {
    recording.trackers.push_back({tracker.name, tracker.name_in_file, tracker.rotation.has_value(), {}, tracker.units});
  }

  std::vector<std::optional<Pose>> poses(columns.trackers.size());
  std::vector<std::string> devices;
  std::optional<std::size_t> cut_off_line;
  while (table->next_row()) {
    if (is_cut_in_last_cell(*table, columns, recording)) {
      cut_off_line = table->line();
    } else {
      require_one_device(*table, columns, devices);
      read_row(*table, columns, poses, recording);
    }
  }
  if (!cut_off_line) cut_off_line = table->cut_off_line();
  if (cut_off_line) recording.warnings.push_back(cut_off_warning(*cut_off_line));
  convert_times(recording, columns.time_unit, in_quotes(table->header()[columns.time]), file);
  return recording;
}

}  // namespace softsim
