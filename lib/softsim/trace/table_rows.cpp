#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/plain_decimal.hpp"
#include "softsim/trace/recording.hpp"
#include "softsim/trace/table.hpp"

namespace softsim {
namespace {

constexpr double not_parsed = std::numeric_limits<double>::quiet_NaN();

/// Whether the mark in a number such as "1,234" could be a thousands separator.
bool could_group_thousands(std::string_view number, std::size_t mark_at) {
  const std::size_t first_digit = number.find_first_of("0123456789");
  return number.size() == mark_at + 4 && first_digit < mark_at && mark_at - first_digit <= 3 &&
         number[first_digit] != '0';
}

std::size_t decimals_of(std::string_view cell) { return cell.size() - std::min(cell.find_first_of(".,"), cell.size()); }

}  // namespace

Table::Table(std::string_view text, std::string place) : place_(std::move(place)), text_(text), rest_(text) {
  const std::size_t last = text.substr(0, text.size() - std::min(text.size(), plain_decimal::slack)).rfind('\n');
  plain_end_ = text.data() + (last == nowhere ? 0 : last);
}

const char* Table::take_plain_cell(std::size_t column, const char* at, char mark) {
  while (*at == ' ') ++at;
  const char* const start = at;
  double value = not_parsed;
  const fast_float::parse_options options(fast_float::chars_format::general, mark);
  if (decimals_[column] != 0) at = fast_float::from_chars_advanced(at, plain_end_, value, options).ptr;
  if ((*at == separator_ || *at == '\n') && std::isfinite(value)) {
    cells_[column] = {start, at};
    parsed_[column] = value;
    return at;
  }
  for (; *at != separator_ && *at != '\n'; ++at) {
    if (*at == '"' || *at == '\t' || *at == '#') return nullptr;
  }
  cells_[column] = trim({start, at});
  parsed_[column] = not_parsed;
  return cells_[column].starts_with("//") || (separator_ == ' ' && start == at) ? nullptr : at;
}

bool Table::next_plain_row() {
  const char mark = comma_.is_decimal && !point_.is_decimal && separator_ != ',' ? ',' : '.';
  const char* at = rest_.data();
  if (!(mark == ',' || point_.is_decimal) || rest_.empty() || at >= plain_end_ || *at == '#') return false;
  for (std::size_t ahead = 2048; ahead < std::min(row_bytes_ + 2048, rest_.size()); ahead += 64)
    __builtin_prefetch(at + ahead);
  const char separator = separator_;
  cells_.resize(header_.size());
  const std::span cells(cells_);
  const std::span parsed(parsed_);
  const std::span decimals(decimals_);
  for (std::size_t column = 0; column < cells.size(); ++column) {
    if (column > 0 && *at++ != separator) return false;
    const char* const stop =
        decimals[column] != 0 ? plain_decimal::read(at, mark, decimals[column], parsed[column]) : nullptr;
    if (stop != nullptr && (*stop == separator || *stop == '\n')) {
      cells[column] = {std::exchange(at, stop), stop};
    } else {
      at = take_plain_cell(column, at, mark);
      if (at == nullptr) return false;
    }
  }
  while (*at == separator || *at == ' ') ++at;
  if (*at != '\n' || std::ranges::all_of(parsed, [](double each) { return std::isnan(each); })) return false;
  row_bytes_ = static_cast<std::size_t>(at + 1 - rest_.data());
  rest_.remove_prefix(row_bytes_);
  line_ = next_line_++;
  return true;
}

bool Table::next_other_row() {
  std::ranges::fill(parsed_, not_parsed);
  while (!rest_.empty()) {
    const std::string_view line = first_line(rest_);
    const bool skip = is_comment(line);
    const std::string_view row = skip ? line : rest_.substr(0, split_row(rest_, separator_, cells_));
    line_ = next_line_;
    skip_to(rest_.substr(row.size()));
    row_bytes_ = row.size();
    ends_abruptly_ = !row.ends_with('\n');
    const std::size_t filled = skip ? 0 : filled_size(cells_);
    if (filled == 0) continue;
    const std::size_t present = separator_ == ' ' ? filled : cells_.size();
    const bool is_short = present < header_.size();
    const bool may_be_cut = is_uneven_ ? ends_abruptly_ : is_short && trim(rest_).empty();
    if (is_short ? may_be_cut : is_cut_in_last_cell()) {
      cut_off_line_ = line_;
      break;
    }
    if (is_uneven_) cells_.resize(header_.size());
    if (is_uneven_ || (!is_short && filled <= header_.size())) return true;
    throw Error(at_line(place_, line_),
                fmt::format("the row has {} where the header has {}", counted(is_short ? present : filled, "cell"),
                            header_.size()),
                "Correct or remove that row");
  }
  require_clear_marks();
  return false;
}

bool Table::next_row() { return next_plain_row() || next_other_row(); }

/// It is cut where no number could have ended, or short of the decimals that every row just above has.
bool Table::is_cut_in_last_cell() const {
  const std::size_t last = header_.size() - 1;
  if (!ends_abruptly_ || cells_.size() > header_.size() || decimals_[last] == 0) return false;
  const std::string_view cell = cells_[last];
  if (cell.find_first_not_of("0123456789+-.,eE") != nowhere) return false;
  if (!cell.empty() && std::string_view("+-eE").find(cell.back()) != nowhere) return true;
  std::string_view above = text_.substr(0, text_.size() - row_bytes_);
  std::vector<std::string_view> cells;
  std::size_t decimals = 0;
  for (int rows = 0; rows < 20;) {
    if (above.size() < 2) return false;
    const std::size_t start = above.rfind('\n', above.size() - 2) + 1;
    split_row(above.substr(start), separator_, cells);
    above = above.substr(0, start);
    if (cells.size() <= last || cells[last].empty()) continue;
    if (rows++ > 0 && decimals_of(cells[last]) != decimals) return false;
    decimals = decimals_of(cells[last]);
  }
  // Shortest forms, such as 2 after 1.99, are alike for a while too, but not to three places.
  return !cell.empty() && decimals_of(cell) < decimals && decimals > 3;
}

std::vector<std::vector<std::string_view>> Table::preview(std::size_t most) const {
  std::vector<std::vector<std::string_view>> columns(header_.size());
  std::string_view rest = rest_;
  std::vector<std::string_view> cells;
  for (std::size_t row = 0; row < most && peek(rest, cells) && cells.size() >= header_.size(); ++row) {
    if (rest.empty() && !rest_.ends_with('\n') && row > 1) break;  // It may be cut off.
    for (std::size_t column = 0; column < columns.size(); ++column) columns[column].push_back(cells[column]);
  }
  return columns;
}

std::optional<double> Table::parse_cell(std::size_t column) {
  decimals_[column] = 1;
  std::string_view text = cells_[column];
  if (text.empty()) return std::nullopt;
  const std::optional<double> value = loose_number(text);
  std::string undressed;
  if (!parse_number(text, '.') && !parse_number(text, ',')) text = undressed = without_dress(text);
  if (!value || !std::isfinite(*value)) {
    fail(column, in_quotes(cells_[column]) + " is not a finite number",
         "Correct it, or empty the cell if nothing was tracked");
  }
  if (const std::size_t mark_at = text.find_first_of(".,"); mark_at != nowhere) {
    MarkUse& use = text[mark_at] == ',' ? comma_ : point_;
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
    if (!use->doubt.empty() && !use->is_decimal && (use == &comma_ || other_is_used || holds_whole_numbers_)) {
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
