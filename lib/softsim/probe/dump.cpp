#include "softsim/probe/dump.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <tuple>

#include "softsim/core/error.hpp"
#include "softsim/core/file.hpp"
#include "softsim/core/text.hpp"
#include "softsim/probe/dump_columns.hpp"
#include "softsim/trace/recording.hpp"
#include "softsim/trace/table.hpp"

namespace softsim {
namespace {

constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

struct Row {
  std::int64_t tick = 0;
  std::size_t part = 0;
  std::size_t line = 0;
  Words words{};
};

/// An apostrophe needs one too, so that taking one away is never in doubt.
bool needs_apostrophe(std::string_view name) {
  return !name.empty() && (std::string_view("=+-@'. #0123456789").find(name[0]) != std::string_view::npos ||
                           lower(name) == "true" || lower(name) == "false");
}

std::string name_in(std::string_view cell) {
  if (cell.starts_with('\'') && needs_apostrophe(cell.substr(1))) cell.remove_prefix(1);
  std::string name;
  for (std::size_t index = 0; index < cell.size(); index += cell.substr(index).starts_with("\"\"") ? 2U : 1U) {
    name += cell[index];
  }
  return printable(name);
}

/// A port that has blown up prints a NaN, an infinity or a wrapped integer. That is a difference, not a bad file.
double word_in(Table& table, const WordColumn& column) {
  const std::string_view cell = table.cell(column.column);
  const bool is_spelled_out = cell.find(".#") != std::string_view::npos || cell.ends_with("∞");
  if (is_spelled_out || !std::isfinite(parse_number(cell).value_or(0))) return no_number;
  const double value = table.number(column.column).value_or(no_number);
  if (!column.states_unit && value != std::floor(value) && !std::isnan(value)) {
    table.fail(column.column, in_quotes(cell) + " is not a whole number, and a column that names no unit is in Q8",
               "If it holds metres, name it like position_m_x. If it holds fractions of Q8, like position_q8_x");
  }
  return std::abs(value) < 0x1p53 ? value : no_number;
}

std::int64_t tick_in(Table& table, std::size_t column) {
  const double tick = table.number(column).value_or(no_number);
  if (!(std::abs(tick) < 1e15) || tick != std::floor(tick)) {
    table.fail(column, in_quotes(table.cell(column)) + " is not a tick", "Give a whole number");
  }
  return static_cast<std::int64_t>(tick);
}

std::vector<Row> read_rows(Table& table, const DumpColumns& columns, std::vector<Trajectory::Part>& parts) {
  std::map<std::string, std::size_t> index_of;
  std::vector<Row> rows;
  std::set<std::size_t> with_q8;
  while (table.next_row()) {
    const std::int64_t tick = tick_in(table, columns.tick);
    for (const PartColumns& group : columns.groups) {
      const std::string name = columns.part ? name_in(table.cell(*columns.part)) : group.name;
      const auto [entry, is_new] = index_of.emplace(name, parts.size());
      if (is_new) parts.push_back({name, {}});
      Row& row = rows.emplace_back(Row{tick, entry->second, table.line()});
      for (const WordColumn& column : group.words) {
        parts[row.part].words.set(column.word);
        row.words[column.word] = word_in(table, column);
        if (column.word < first_word_in_metres && !table.cell(column.column).empty()) with_q8.insert(row.part);
      }
    }
  }
  // A matched point has metres alone.
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const std::bitset<word_count> metres = parts[part].words >> first_word_in_metres << first_word_in_metres;
    if (metres.any() && !with_q8.contains(part)) parts[part].words = metres;
  }
  return rows;
}

}  // namespace

Trajectory read_dump(const std::filesystem::path& path) {
  Trajectory dump{.place = path.string(), .kind = "table"};
  const std::optional<std::string> text = decode_text(read_file(path));
  std::optional<Table> table =
      text && !trim(*text).starts_with('{') ? Table::open(*text, dump.place, names_words) : std::nullopt;
  if (!table) {
    throw Error(dump.place, "this is not a run file, or a table with a header that softsim knows",
                "A dump needs a column tick, and columns such as px, py, pz, vx, vy and vz");
  }
  const DumpColumns columns = find_dump_columns(table->header(), at_line(dump.place, table->line()));
  if (!columns.ignored.empty()) {
    dump.warnings.push_back(fmt::format("these columns are not compared: {}", fmt::join(columns.ignored, ", ")));
  }
  table->expect_whole_numbers();
  const auto rows = std::make_shared<std::vector<Row>>(read_rows(*table, columns, dump.parts));
  if (const auto line = table->cut_off_line()) dump.warnings.push_back(cut_off_warning(*line));
  if (rows->empty()) throw Error(dump.place, "the table has no rows", "Check that the port wrote and closed it");

  const auto key = [](const Row& row) { return std::pair(row.tick, row.part); };
  std::ranges::stable_sort(*rows, {}, key);
  if (const auto twice = std::ranges::adjacent_find(*rows, {}, key); twice != rows->end()) {
    throw Error(at_line(dump.place, twice[1].line),
                fmt::format("tick {} is already on line {}", twice->tick, twice->line),
                columns.part ? "Give each part one row a tick" : "If the rows are of several parts, add a column part");
  }
  dump.last_tick = rows->back().tick;
  dump.next = [rows, parts = dump.parts.size(), row = rows->begin()](Frame& frame) mutable {
    if (row == rows->end()) return false;
    frame.tick = row->tick;
    frame.parts.assign(parts, std::nullopt);
    for (; row != rows->end() && row->tick == frame.tick; ++row) frame.parts[row->part] = row->words;
    return true;
  };
  return dump;
}

std::string name_cell(std::string_view name) {
  std::string cell = needs_apostrophe(name) ? "'" : "";
  for (const char letter : name) cell.append(letter == '"' ? 2 : 1, letter);
  return cell.find_first_of("\",; ") == std::string::npos ? cell : '"' + cell + '"';
}

}  // namespace softsim
