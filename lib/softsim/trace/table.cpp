#include "softsim/trace/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/recording.hpp"

namespace softsim {
namespace {

constexpr std::size_t none = std::string_view::npos;

/// The quote that closes the one at `opening`, or `none`. A doubled quote stands for itself.
std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t quote = text.find('"', opening + 1);
  while (quote != none && quote + 1 < text.size() && text[quote + 1] == '"') quote = text.find('"', quote + 2);
  return quote;
}

/// Splits the first row of `text` and returns its size with its line end. A space as `separator` means any run of
/// blanks.
std::size_t split_row(std::string_view text, char separator, std::vector<std::string_view>& cells) {
  const bool by_blanks = separator == ' ';
  const auto ends_cell = [&](char letter) {
    return letter == separator || letter == '\n' || (by_blanks && letter == '\t');
  };
  cells.clear();
  for (std::size_t at = 0;; ++at) {
    while (at < text.size() && (text[at] == ' ' || (by_blanks && text[at] == '\t'))) ++at;
    const std::size_t start = at;
    const std::size_t closing = at < text.size() && text[at] == '"' ? closing_quote(text, at) : none;
    if (closing != none) at = closing + 1;
    while (at < text.size() && !ends_cell(text[at])) ++at;
    std::string_view cell = trim(text.substr(start, at - start));
    if (closing != none && cell.size() == closing + 1 - start) cell = trim(cell.substr(1, cell.size() - 2));
    cells.push_back(cell);
    if (at == text.size()) return at;
    if (text[at] == '\n') return at + 1;
  }
}

/// How many cells there are before any trailing empty ones.
std::size_t filled_size(std::span<const std::string_view> cells) {
  std::size_t size = cells.size();
  while (size > 0 && cells[size - 1].empty()) --size;
  return size;
}

std::string_view first_line(std::string_view text) {
  return text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
}

/// A row whose first cell is a spreadsheet's error, such as "#N/A" or "#DIV/0!", is not a comment.
bool is_comment(std::string_view line) {
  line = trim(line);
  if (!line.starts_with('#')) return line.starts_with("//");
  const std::string_view rest =
      line.substr(std::min(line.find_first_not_of("#/0ABCDEFGHIJKLMNOPQRSTUVWXYZ"), line.size()));
  return !line.starts_with("#N/A") && !(rest.size() > 1 && (rest[0] == '!' || rest[0] == '?') && rest[1] != '/');
}

/// Whether the mark in a number such as "1,234" could be a thousands separator.
bool could_group_thousands(std::string_view number, std::size_t mark_at) {
  const std::size_t first_digit = number.find_first_of("0123456789");
  return number.size() == mark_at + 4 && first_digit < mark_at && mark_at - first_digit <= 3 &&
         number[first_digit] != '0';
}

}  // namespace

bool is_number(std::string_view cell) { return parse_number(cell) || parse_number(cell, ','); }

bool Table::find_header(const IsHeader& accepts) {
  while (!rest_.empty() && next_line_ <= 200) {
    std::string_view line = first_line(rest_);
    rest_.remove_prefix(line.size());
    line_ = next_line_++;
    if (line.starts_with('#')) line.remove_prefix(1);  // As numpy.savetxt writes a header.
    for (const char separator : {'\t', ';', ',', '|', ' '}) {
      separator_ = separator;
      split_row(line, separator, cells_);
      cells_.resize(filled_size(cells_));
      if (!accepts(cells_)) continue;
      header_.assign(cells_.begin(), cells_.end());
      return true;
    }
  }
  return false;
}

bool Table::peek(std::string_view& rest, std::vector<std::string_view>& cells) const {
  while (!rest.empty()) {
    const std::string_view line = first_line(rest);
    rest.remove_prefix(line.size());
    split_row(line, separator_, cells);
    if (is_comment(line) || filled_size(cells) == 0) continue;
    return cells.size() >= cells_.size() && filled_size(cells) <= cells_.size();
  }
  return false;
}

std::optional<Table> Table::open(std::string_view text, std::string place, const IsHeader& is_header) {
  Table table(text, std::move(place));
  return table.find_header(is_header) ? std::optional(std::move(table)) : std::nullopt;
}

std::optional<Table> Table::open_above_numbers(std::string_view text, std::string place, const IsHeader& is_header) {
  Table table(text, std::move(place));
  std::vector<std::string_view> units;
  const auto accepts = [&](std::span<const std::string_view> cells) {
    std::string_view rest = table.rest_;
    std::vector<std::string_view> below;
    if (!is_header(cells) || !table.peek(rest, below)) return false;
    if (std::ranges::any_of(below, is_number)) return true;
    const std::vector<std::string_view> between = below;
    if (is_header(between) || !table.peek(rest, below) || std::ranges::none_of(below, is_number)) return false;
    units = between;
    return true;
  };
  if (!table.find_header(accepts)) return std::nullopt;
  for (std::size_t column = 0; column < std::min(units.size(), table.header_.size()); ++column) {
    if (!units[column].empty()) table.header_[column] += fmt::format(" ({})", units[column]);
  }
  if (!units.empty()) table.next_row();
  return table;
}

std::optional<Table> Table::open_bare(std::string_view text, std::string place) {
  std::optional<Table> table = open_above_numbers(text, std::move(place), [](std::span<const std::string_view> cells) {
    return cells.size() >= 2 && std::ranges::all_of(cells, is_number);
  });
  if (!table) return table;
  for (table->next_line_ = 1; table->next_line_ < table->line_; ++table->next_line_) {
    text.remove_prefix(first_line(text).size());
  }
  table->rest_ = text;
  for (std::size_t column = 0; column < table->header_.size(); ++column) {
    table->header_[column] = std::to_string(column + 1);
  }
  return table;
}

bool Table::next_row() {
  while (!rest_.empty()) {
    const std::string_view line = first_line(rest_);
    const bool skip = is_comment(line);
    const std::string_view row = skip ? line : rest_.substr(0, split_row(rest_, separator_, cells_));
    rest_.remove_prefix(row.size());
    line_ = next_line_;
    next_line_ += static_cast<std::size_t>(std::ranges::count(row, '\n'));
    ends_abruptly_ = !row.ends_with('\n');
    const std::size_t filled = skip ? 0 : filled_size(cells_);
    if (filled == 0) continue;
    const std::size_t present = separator_ == ' ' ? filled : cells_.size();
    if (present >= header_.size() && filled <= header_.size()) return true;
    if (present < header_.size() && trim(rest_).empty()) {
      cut_off_line_ = line_;
      break;
    }
    throw Error(at_line(place_, line_),
                fmt::format("the row has {} where the header has {}",
                            counted(present < header_.size() ? present : filled, "cell"), header_.size()),
                "Correct or remove that row");
  }
  require_clear_marks();
  return false;
}

std::optional<double> Table::number(std::size_t column) {
  const std::string_view text = cells_[column];
  if (text.empty()) return std::nullopt;
  const std::size_t mark_at = text.find_first_of(".,");
  const char mark = mark_at == none ? '.' : text[mark_at];
  const std::optional<double> value = parse_number(text, mark);
  if (!value || !std::isfinite(*value)) {
    fail(column, in_quotes(text) + " is not a finite number", "Correct it, or empty the cell if nothing was tracked");
  }
  if (mark_at != none) {
    MarkUse& use = mark == ',' ? comma_ : point_;
    if (!could_group_thousands(text, mark_at)) {
      use.is_decimal = true;
    } else if (use.doubt.empty()) {
      use.doubt = fmt::format("{}: {}", place_of(column), in_quotes(text));
    }
  }
  return value;
}

void Table::require_clear_marks() const {
  for (const auto& [use, other] : {std::pair(&comma_, &point_), std::pair(&point_, &comma_)}) {
    const bool other_is_used = other->is_decimal || !other->doubt.empty();
    if (!use->doubt.empty() && !use->is_decimal && (use == &comma_ || other_is_used)) {
      throw Error("", use->doubt + " may hold a decimal mark or a thousands separator",
                  "Save the file with decimal points and no thousands separators");
    }
  }
}

std::string Table::place_of(std::size_t column) const {
  return fmt::format("{}, column {}", at_line(place_, line_), in_quotes(header_[column]));
}

void Table::fail(std::size_t column, std::string_view cause, std::string_view remedy) const {
  throw Error(place_of(column), cause, remedy);
}

std::string cut_off_warning(std::size_t line) {
  return fmt::format("the file is truncated: line {} is cut off, and is left out", line);
}

}  // namespace softsim
