// Vicon's CSV export. Each section has a title, a rate, a row of names, a row of axes and a row of units.
// Older versions have no units, and one column "Field #" in place of "Frame" and "Sub Frame".
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/columns.hpp"
#include "softsim/trace/survey.hpp"

namespace softsim {
namespace {

constexpr std::string_view vicon_remedy = "Export its trajectories again";

std::string title_of(std::string_view line) { return squash(line.substr(0, 100)); }

bool is_title(std::string_view line) {
  const std::string title = title_of(line);
  return std::ranges::count(std::array{"trajectories", "objects", "segments", "devices", "modeloutputs", "joints",
                                       "events", "analog", "forceplates"},
                            title) > 0;
}

/// From its title to the next. Segments are the last choice: they may be relative to their parents.
std::string_view section_of_motion(std::string_view text) {
  for (const std::string_view title : {"trajectories", "objects", "segments"}) {
    const std::string_view start = from_line_starting(text, title, SIZE_MAX);
    if (title_of(first_line(start)) != title) continue;
    std::string_view rest = start.substr(first_line(start).size());
    while (!rest.empty() && !((rest[0] > '9' || rest[0] == '"') && is_title(first_line(rest)))) take_line(rest);
    return start.substr(0, start.size() - rest.size());
  }
  return {};
}

bool is_row_of_axes(Table::Cells cells) {
  return cells.size() > 2 && (squash(cells[1]) == "subframe" || squash(cells[0]) == "field");
}

/// `header` has each axis with its unit, as in "TX (mm)". A primed axis is a velocity.
std::optional<TrackerColumns> read_asset(std::span<const std::string> header, std::size_t first, std::size_t end,
                                         const TraceFile& file) {
  std::map<std::string, std::size_t> found;
  for (std::size_t column = first; column < end; ++column) {
    found.emplace(lower(header[column].substr(0, header[column].find(' '))), column);
  }
  TrackerColumns tracker;
  const std::string prefix = found.contains("tx") ? "t" : "";
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto at = found.find(prefix + std::string(axis_names.at(axis)));
    if (at == found.end()) return std::nullopt;
    tracker.position.at(axis) = at->second;
  }
  const auto unit_of = [&](std::size_t column) {
    return header[column].substr(std::min(header[column].find(' '), header[column].size()));
  };
  tracker.units = stated_length_unit(trim(unit_of(tracker.position[0])), file);
  for (const char* part : {"rx", "ry", "rz", "rw"}) {
    if (found.contains(part)) tracker.rotation.push_back(found[part]);
  }
  if (tracker.rotation.size() < 3) tracker.rotation.clear();
  if (tracker.rotation.size() == 3) tracker.angle_unit = squash(unit_of(tracker.rotation[0])).substr(0, 3);
  return tracker;
}

}  // namespace

bool is_vicon(std::string_view text) {
  for (int line = 0; line < 20 && !text.empty(); ++line) {
    if (!is_title(take_line(text))) continue;
    return !from_line_starting(text, "framesubframe", SIZE_MAX).empty() ||
           !from_line_starting(text, "fieldxyz", SIZE_MAX).empty();
  }
  return false;
}

Recording read_vicon(const TraceFile& file) {
  const std::string_view section = section_of_motion(file.content);
  if (section.empty())
    throw Error(file.place, "this Vicon export has no trajectories, objects or segments", vicon_remedy);
  const auto line = 1 + static_cast<std::size_t>(std::count(file.content.begin(), section.begin(), '\n'));
  std::optional<Table> table = Table::open(section, file.place, is_row_of_axes, line);
  const auto above = table ? table->rows_above() : std::vector<std::vector<std::string_view>>();
  const double rate_hz = above.size() == 3 ? loose_number(above[1][0]).value_or(0) : 0;
  if (!table || !(rate_hz > 0)) {
    throw Error(at_line(file.place, line), "the section does not start with a rate, names and axes", vicon_remedy);
  }
  Columns columns{{0, fmt::format("{}Hz", rate_hz)}};
  std::vector<std::string> header = table->header();
  const std::vector<std::string_view>& names = above[2];
  for (std::size_t first = squash(header[0]) == "field" ? 1 : 2, end = first + 1;
       first < std::min(names.size(), header.size()); first = end++) {
    while (end < header.size() && (end >= names.size() || names[end].empty())) ++end;
    std::optional<TrackerColumns> tracker = read_asset(table->header(), first, end, file);
    for (std::size_t column = first; column < end; ++column)
      header[column] = fmt::format("{} {}", names[first], header[column]);
    if (!tracker) continue;
    constexpr std::string_view dress = "Global Angle ";
    tracker->name_in_file = printable(names[first].substr(names[first].starts_with(dress) ? dress.size() : 0));
    columns.trackers.push_back(std::move(*tracker));
  }
  if (columns.trackers.empty())
    throw Error(at_line(file.place, table->line()), "no marker has X, Y and Z", vicon_remedy);
  table->rename(std::move(header));
  table->allow_uneven_rows();
  Recording recording{.format = "vicon", .usual_units = "mm", .usual_axes = "z-up", .is_right_handed = true};
  if (title_of(first_line(section)) == "segments") {
    recording.warnings.emplace_back("segments are taken to be global, which the file does not say");
  }
  read_poses(*table, columns, file, recording);
  return recording;
}

}  // namespace softsim
