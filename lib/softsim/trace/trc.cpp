// Track Row Column, the marker format of Motion Analysis and OpenSim.
#include <fmt/format.h>

#include <algorithm>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/columns.hpp"
#include "softsim/trace/survey.hpp"

namespace softsim {
namespace {

/// From the row below the keys, or empty.
std::string_view setting(const std::vector<std::vector<std::string_view>>& above, std::string_view key) {
  for (std::size_t row = 0; row + 1 < above.size(); ++row) {
    const auto column = static_cast<std::size_t>(std::ranges::find(above[row], key, &squash) - above[row].begin());
    if (column < std::min(above[row].size(), above[row + 1].size())) return above[row + 1][column];
  }
  return "";
}

}  // namespace

bool is_trc(std::string_view text) { return !from_line_starting(text, "pathfiletype", 20).empty(); }

Recording read_trc(const TraceFile& file) {
  std::optional<Table> table = Table::open(file.content, file.place, starts_with_frame_and_time);
  if (!table) throw Error(file.place, "this TRC file has no row of Frame#, Time and markers' names", "Export it again");
  const auto above = table->rows_above();
  std::vector<std::string> header{table->header()[0], table->header()[1]};
  Columns columns;
  const std::vector<std::string>& names = table->header();
  // A name stands above the first of its three columns, or above all three. Blanks between cells hide the empty ones.
  const bool is_spaced = names.size() > 3 && (names[3].empty() || names[3] == names[2]);
  for (std::size_t column = 2; column < names.size(); column += is_spaced ? 3 : 1) {
    const std::size_t x = header.size();
    columns.trackers.push_back({names[column].empty() ? "marker" : printable(names[column]),
                                stated_length_unit(setting(above, "units"), file),
                                {x, x + 1, x + 2}});
    for (const char axis : {'X', 'Y', 'Z'}) header.push_back(fmt::format("{} {}", names[column], axis));
  }
  table->rename(std::move(header));
  table->skip_labels();
  table->allow_uneven_rows();
  columns.time = frames_or_seconds(*table, loose_number(setting(above, "datarate")).value_or(0));
  Recording recording{.is_right_handed = true};
  read_poses(*table, columns, file, recording);
  check_frame_count(setting(above, "numframes"), recording);
  return recording;
}

}  // namespace softsim
