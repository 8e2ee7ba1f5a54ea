// A table of poses in no vendor's layout.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/column_names.hpp"
#include "softsim/trace/columns.hpp"

namespace softsim {
namespace {

/// EuRoC's are like "p_RS_R_x [m]" and "q_RS_w []".
bool is_euroc_name(std::string_view name, char quantity) {
  const std::string spelt = lower(name);
  return spelt.size() > 5 && spelt[0] == quantity && spelt[1] == '_' && spelt[4] == '_';
}

bool is_euroc_header(Table::Cells cells) {
  return cells.size() >= 4 && is_euroc_name(cells[1], 'p') && (cells.size() == 4 || is_euroc_name(cells[4], 'q'));
}

bool is_tum_header(const std::vector<std::string>& header) {
  return header.size() == 8 &&
         squash(fmt::format("{}", fmt::join(std::span(header).subspan(1), ""))) == "txtytzqxqyqzqw";
}

bool is_data(Table::Cells cells) {
  const auto numbers = std::ranges::count_if(cells, is_number);
  return numbers >= 3 && 2 * numbers >= std::ranges::count_if(cells, [](auto cell) { return !cell.empty(); });
}

bool is_unknown_header(Table::Cells cells) {
  // Split at the wrong separator, "1.5, 2.5, 3.5" and "1,5;2,5;3,5" are no headers either.
  const auto holds_number = [](std::string_view cell) {
    return is_number(cell) ||
           (!cell.empty() && cell.find_first_not_of("0123456789+-eE.,;|\t ") == std::string_view::npos);
  };
  return cells.size() >= 3 && 2 * std::ranges::count_if(cells, holds_number) < std::ssize(cells) && !is_data(cells);
}

/// A header such as "X,Y,Z,X,Y,Z" gets the names of the rows above it. Each holds until the next.
void join_rows_above(Table& table) {
  std::vector<std::string> header = table.header();
  std::vector<std::size_t> parts;
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (header[column].empty() || squash(header[column]) == "w" || parse_pose_column(header[column]))
      parts.push_back(column);
  }
  const auto is_repeated = [&] {
    std::set<std::string> seen;
    return std::ranges::any_of(parts,
                               [&](std::size_t at) { return !header[at].empty() && !seen.insert(header[at]).second; });
  };
  const std::vector<std::vector<std::string_view>> above = table.rows_above();
  for (auto row = above.rbegin(); row != above.rend() && is_repeated() && filled_size(*row) > 1; ++row) {
    std::string_view label;
    for (std::size_t column = 0; column < header.size(); ++column) {
      if (column < row->size() && !(*row)[column].empty()) label = (*row)[column];
      if (std::ranges::binary_search(parts, column))
        header[column] = std::string(trim(fmt::format("{} {}", label, header[column])));
    }
  }
  if (!is_repeated()) table.rename(std::move(header));
}

Table open_table(const TraceFile& file, const std::optional<Unpacked>& unpacked) {
  if (unpacked) return Table::with_header(unpacked->rows, file.place, unpacked->header);
  const auto is_header = [](Table::Cells cells) {
    return is_euroc_header(cells) || (!is_data(cells) && names_positions(cells));
  };
  std::optional<Table> table = Table::open_above_numbers(file.content, file.place, is_header);
  // With a first row that does not fit it, the header is still the place to say so.
  if (!table) table = Table::open(file.content, file.place, is_header);
  if (!table) table = Table::open_above_numbers(file.content, file.place, is_unknown_header);
  if (!table) table = Table::open_bare(file.content, file.place, is_data);
  if (!table) {
    throw Error(file.place, "this is no format that softsim knows, and no header line names a position",
                "A table needs columns such as time, head_pos_x, head_pos_y and head_pos_z. One quantity against "
                "time is a signal, for ringdown");
  }
  join_rows_above(*table);
  return std::move(*table);
}

std::vector<TrackerColumns> trackers_of(const Table& table, const TraceFile& file, Recording& recording) {
  const std::vector<std::string>& header = table.header();
  if (const std::optional<JsonNode> mapped = file.mapped("trackers"))
    return mapped_trackers(*mapped, table, file.options);
  if (is_euroc_header(std::vector<std::string_view>(header.begin(), header.end()))) {
    recording.format = "euroc";
    std::vector<std::string> plain(std::min<std::size_t>(8, header.size()));
    for (std::size_t column = 1; column < plain.size(); ++column) {
      const std::string& name = header[column];
      const std::size_t last = name.rfind('_');
      plain[column] = last == std::string::npos ? name : name.substr(0, 1) + name.substr(last);
    }
    return find_trackers(plain, at_line(file.place, table.line()), file.options, recording);
  }
  if (is_tum_header(header)) recording.format = "tum";
  if (header.back() == std::to_string(header.size()) &&
      !names_positions(std::vector<std::string_view>(header.begin(), header.end()))) {
    return find_unnamed_trackers(table, file, recording);
  }
  return find_trackers(header, at_line(file.place, table.line()), file.options, recording);
}

Columns columns_of(const Table& table, const TraceFile& file, Recording& recording) {
  Columns columns{.trackers = trackers_of(table, file, recording)};
  const std::optional<JsonNode> device = file.mapped("device_column");
  if (device && !device->is_null()) {
    if (columns.trackers.size() > 1)
      throw Error(device->place(), "this is for a table with one pose a row", "Remove it");
    columns.device = mapped_column(*device, table);
  }
  if (!device && !file.mapped("trackers")) columns.device = find_device_column(table, columns);
  columns.may_take_turns = !device && !columns.device;
  const std::optional<JsonNode> time = file.mapped("time");
  columns.time = time && !file.options.frame_rate_hz ? mapped_time(*time, table, file.options)
                                                     : find_time(table, columns, file, recording);
  const auto label = std::ranges::find(table.header(), "synthetic", &squash);
  if (label != table.header().end()) columns.synthetic = static_cast<std::size_t>(label - table.header().begin());
  return columns;
}

}  // namespace

Recording read_csv(const TraceFile& file) {
  if (const std::optional<double> rate_hz = file.options.frame_rate_hz) {
    if (!(*rate_hz > 0 && std::isfinite(*rate_hz))) {
      throw Error("--frame-rate", fmt::format("{} is out of range", *rate_hz), "Give over 0");
    }
    if (!file.options.time_unit.empty())
      throw Error("--frame-rate", "it takes the place of --time-unit", "Give one of them");
  }
  const std::optional<Unpacked> unpacked = unpack(file.content);
  Table table = open_table(file, unpacked);
  Recording recording;
  Columns columns = columns_of(table, file, recording);
  if (unpacked && unpacked->has_tuples_of_four && !file.mapped("trackers")) {
    recording.assumptions.emplace_back("four numbers in brackets are x, y, z and w (--map overrides)");
  }
  if (recording.format == "euroc") {
    recording.usual_units = "m";
    recording.usual_axes = "z-up";
  }
  read_poses(table, columns, file, recording);
  name_trackers(recording, file);
  recording.mapping = mapping_of(columns, table, recording, file.options.axes);
  return recording;
}

}  // namespace softsim
