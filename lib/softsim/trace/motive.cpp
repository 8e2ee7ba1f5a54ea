// OptiTrack Motive's CSV export: a line of keys and values, then rows that give each column's type, asset, quantity and
// axis.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/columns.hpp"
#include "softsim/trace/survey.hpp"

namespace softsim {
namespace {

using Row = std::vector<std::string_view>;

constexpr std::string_view motive_remedy = "Export it again, with its header";

std::string_view cell_of(const Row& row, std::size_t column) { return column < row.size() ? row[column] : ""; }

/// The rows that describe the columns. Newer versions put more between the names and the quantities.
struct Heading {
  Row settings;
  Row types;
  Row names;
  Row quantities;

  /// Empty if it is not there. A take's notes may hold separators, so keys are not counted off in pairs.
  [[nodiscard]] std::string_view setting(std::string_view key) const {
    const auto found = std::ranges::find(settings, key, &squash);
    return cell_of(settings, static_cast<std::size_t>(found - settings.begin()) + 1);
  }
};

Heading read_heading(const Table& table, const std::string& place) {
  const std::vector<Row> above = table.rows_above();
  const auto settings = std::ranges::find(above, "formatversion", [](const Row& row) { return squash(row[0]); });
  const auto types =
      std::find_if(settings, above.end(), [](const Row& row) { return row[0].empty() || squash(row[0]) == "type"; });
  if (above.end() - types < 3) throw Error(place, "the rows that name Motive's columns are missing", motive_remedy);
  Heading heading{{}, types[0], types[1], above.back()};
  for (auto row = settings; row != types; ++row)
    heading.settings.insert(heading.settings.end(), row->begin(), row->end());
  return heading;
}

/// Returns the column after the asset's last.
std::size_t read_asset(const Heading& heading, const std::vector<std::string>& axes, std::size_t first,
                       TrackerColumns& tracker) {
  std::map<std::string, std::size_t> found;
  std::size_t column = first;
  for (; column < axes.size() && cell_of(heading.names, column) == cell_of(heading.names, first) &&
         cell_of(heading.types, column) == cell_of(heading.types, first);
       ++column) {
    if (!found.emplace(squash(cell_of(heading.quantities, column)) + squash(axes[column]), column).second) break;
  }
  for (const char axis : std::string_view("xyzw")) {
    if (const auto at = found.find(std::string("rotation") + axis); at != found.end())
      tracker.rotation.push_back(at->second);
  }
  if (tracker.rotation.size() < 3) tracker.rotation.clear();
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto at = found.find("position" + std::string(axis_names.at(axis)));
    if (at == found.end()) return column;
    tracker.position.at(axis) = at->second;
  }
  tracker.name_in_file = printable(cell_of(heading.names, first));
  return column;
}

std::vector<TrackerColumns> find_assets(const Heading& heading, const Table& table, const TraceFile& file,
                                        Recording& recording) {
  const std::string units = stated_length_unit(heading.setting("lengthunits"), file);
  const std::string order = squash(heading.setting("rotationtype"));
  std::vector<TrackerColumns> trackers;
  bool has_angles = false;
  for (std::size_t column = 2; column < table.header().size();) {
    const bool is_bone = squash(cell_of(heading.types, column)) == "bone";
    TrackerColumns tracker{.units = units, .euler_order = order, .angle_unit = "deg", .is_joint = is_bone};
    column = read_asset(heading, table.header(), column, tracker);
    if (tracker.name_in_file.empty()) continue;
    if (is_bone && squash(heading.setting("coordinatespace")) == "local") {
      throw Error(file.place, "its bones are relative to their parents",
                  "Export it again with global coordinates, or as BVH");
    }
    if (tracker.rotation.size() == 3 && order == "quaternion") {
      throw Error(file.place, "a column of the quaternion of " + in_quotes(tracker.name_in_file) + " is missing",
                  motive_remedy);
    }
    has_angles = has_angles || tracker.rotation.size() == 3;
    trackers.push_back(std::move(tracker));
  }
  if (trackers.empty()) throw Error(file.place, "it holds no position", "Export rigid bodies, bones or markers");
  if (has_angles && file.options.euler.empty()) {
    recording.assumptions.push_back(
        fmt::format("its rotation type is the order {}, outermost first (--euler overrides)", order));
  }
  return trackers;
}

}  // namespace

bool is_motive(std::string_view text) {
  const std::string start = squash(first_line(from_line_starting(text, "formatversion", 20)).substr(0, 10000));
  return start.find("takename") != std::string::npos || start.find("framerate") != std::string::npos;
}

Recording read_motive(const TraceFile& file) {
  std::optional<Table> table = Table::open(file.content, file.place, starts_with_frame_and_time);
  if (!table) throw Error(file.place, "this Motive export has no row that starts with Frame and Time", motive_remedy);
  const Heading heading = read_heading(*table, file.place);
  std::vector<std::string> header = table->header();
  header.resize(std::max(header.size(), filled_size(heading.types)));
  table->rename(header);

  Recording recording{.is_right_handed = true};
  Columns columns{frames_or_seconds(*table, loose_number(heading.setting("exportframerate")).value_or(0)),
                  find_assets(heading, *table, file, recording)};
  for (std::size_t column = 2; column < header.size(); ++column) {
    header[column] =
        fmt::format("{} {} {}", cell_of(heading.names, column), cell_of(heading.quantities, column), header[column]);
  }
  table->rename(std::move(header));
  read_poses(*table, columns, file, recording);
  check_frame_count(heading.setting("totalexportedframes"), recording);
  return recording;
}

}  // namespace softsim
