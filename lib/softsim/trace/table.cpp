// Finding a table's header. table_rows.cpp reads what is below it.
#include "softsim/trace/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/survey.hpp"

namespace softsim {
namespace {

bool is_unit(std::string_view cell) {
  constexpr std::array<std::string_view, 12> words{"s",     "sec", "seconds", "ms",  "us",      "ns",
                                                   "ticks", "deg", "degrees", "rad", "radians", "q8"};
  return !length_unit_called(cell).empty() || std::ranges::find(words, squash(cell)) != words.end();
}

bool fits(Table::Cells row, Table::Cells header) {
  return row.size() >= header.size() && filled_size(row) <= header.size();
}

}  // namespace

bool Table::find_header(const IsHeader& accepts) {
  for (int tries = 0; tries <= 200 && !rest_.empty(); ++tries) {
    header_at_ = text_.size() - rest_.size();
    std::string_view line = take_line(rest_);
    line_ = next_line_++;
    if (line.size() > 100 * most_columns) continue;
    if (line.starts_with('#')) line.remove_prefix(1);  // As numpy.savetxt writes a header.
    for (const char separator : separators) {
      separator_ = separator;
      split_row(line, separator, cells_);
      cells_.resize(filled_size(cells_));
      if (cells_.size() > most_columns) {
        throw Error(at_line(place_, line_), fmt::format("the table has over {} columns", most_columns), "Export fewer");
      }
      if (!accepts(cells_)) continue;
      rename({cells_.begin(), cells_.end()});
      return true;
    }
  }
  return false;
}

void Table::rename(std::vector<std::string> header) {
  header_ = std::move(header);
  decimals_.assign(header_.size(), 0);
  parsed_.assign(header_.size(), std::numeric_limits<double>::quiet_NaN());
}

bool Table::peek(std::string_view& rest, std::vector<std::string_view>& cells) const {
  while (!rest.empty()) {
    const std::string_view line = take_line(rest);
    split_row(line, separator_, cells);
    if (!is_comment(line) && filled_size(cells) > 0) return true;
  }
  return false;
}

void Table::skip_to(std::string_view rest) {
  next_line_ += static_cast<std::size_t>(std::ranges::count(rest_.substr(0, rest_.size() - rest.size()), '\n'));
  rest_ = rest;
}

void Table::take_units() {
  std::string_view rest = rest_;
  std::vector<std::string_view> units;
  if (!peek(rest, units) || std::ranges::any_of(units, is_number) || std::ranges::none_of(units, is_unit)) return;
  // Blanks between cells hide the empty ones, which are those of a frame's number and the like.
  const std::size_t size = filled_size(units);
  const std::size_t first = separator_ == ' ' && size < header_.size() ? header_.size() - size : 0;
  for (std::size_t column = first; column < std::min(first + size, header_.size()); ++column) {
    if (!units[column - first].empty()) header_[column] += fmt::format(" ({})", units[column - first]);
  }
  skip_to(rest);
}

void Table::skip_labels() {
  std::string_view rest = rest_;
  std::vector<std::string_view> labels;
  if (peek(rest, labels) && std::ranges::none_of(labels, is_number)) skip_to(rest);
}

std::vector<std::vector<std::string_view>> Table::rows_above() const {
  std::vector<std::vector<std::string_view>> rows;
  std::string_view above = text_.substr(0, header_at_);
  for (std::vector<std::string_view> cells; peek(above, cells);) rows.push_back(cells);
  return rows;
}

std::optional<Table> Table::open(std::string_view text, std::string place, const IsHeader& is_header,
                                 std::size_t first_line) {
  Table table(text, std::move(place));
  table.next_line_ = first_line;
  if (!table.find_header(is_header)) return std::nullopt;
  table.take_units();
  return table;
}

std::optional<Table> Table::open_above_numbers(std::string_view text, std::string place, const IsHeader& is_header) {
  Table table(text, std::move(place));
  std::vector<std::string_view> units;
  const auto accepts = [&](Cells cells) {
    std::string_view rest = table.rest_;
    std::vector<std::string_view> below;
    if (!is_header(cells) || !table.peek(rest, below) || !fits(below, cells)) return false;
    if (std::ranges::any_of(below, is_number)) return true;
    const std::vector<std::string_view> between = below;
    if (is_header(between) || !table.peek(rest, below) || !fits(below, cells) ||
        std::ranges::none_of(below, is_number)) {
      return false;
    }
    units = between;
    return true;
  };
  if (!table.find_header(accepts)) return std::nullopt;
  for (std::size_t column = 0; column < std::min(units.size(), table.header_.size()); ++column) {
    if (!units[column].empty()) table.header_[column] += fmt::format(" ({})", units[column]);
  }
  if (!units.empty()) table.skip_labels();
  return table;
}

std::optional<Table> Table::open_bare(std::string_view text, std::string place, const IsHeader& is_data) {
  Table table(text, std::move(place));
  std::size_t width = 0;
  const auto accepts = [&](Cells cells) {
    std::string_view rest = table.rest_;
    std::vector<std::string_view> below;
    if (is_comment(first_line(text.substr(table.header_at_))) || !is_data(cells) || !table.peek(rest, below) ||
        below.size() < cells.size() || std::ranges::none_of(below, is_number)) {
      return false;
    }
    // The first row may end in empty cells that later ones fill.
    std::vector<std::string_view> own;
    split_row(text.substr(table.header_at_), table.separator_, own);
    width = cells.size();
    for (int row = 0; row < 200 && (row == 0 || table.peek(rest, below)); ++row) {
      width = std::max(width, std::min(own.size(), filled_size(below)));
    }
    return true;
  };
  if (!table.find_header(accepts)) return std::nullopt;
  table.rest_ = text.substr(table.header_at_);
  table.next_line_ = table.line_;
  std::vector<std::string> header;
  while (header.size() < width) header.push_back(std::to_string(header.size() + 1));
  table.rename(std::move(header));
  return table;
}

std::size_t column_called(const Table& table, const std::string& name, const std::string& place) {
  const std::vector<std::string>& header = table.header();
  const auto find_by = [&](const auto& spelling) -> std::optional<std::size_t> {
    const auto count = std::ranges::count(header, spelling(name), spelling);
    if (count > 1) throw Error(place, "several columns are called " + in_quotes(name), "Rename or remove all but one");
    if (count == 0) return std::nullopt;
    return static_cast<std::size_t>(std::ranges::find(header, spelling(name), spelling) - header.begin());
  };
  const auto without_unit = [](std::string_view each) { return squash(each.substr(0, each.find_first_of("(["))); };
  const bool names_unit = without_unit(name) != squash(name);
  std::optional<std::size_t> column = find_by(std::identity());
  if (!column) column = find_by(&squash);
  if (!column && !names_unit) column = find_by(without_unit);
  if (column) return *column;
  throw Error(place, "there is no column " + in_quotes(name), suggest(name, header));
}

Table Table::with_header(std::string_view text, std::string place, std::vector<std::string> header) {
  Table table(text, std::move(place));
  table.separator_ = '\t';
  table.line_ = 1;
  table.rename(std::move(header));
  return table;
}

}  // namespace softsim
