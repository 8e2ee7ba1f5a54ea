#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/trace/cells.hpp"

namespace softsim {

inline constexpr std::size_t most_columns = 100'000;

/// Reads a table of text row by row, as people save one: separated by commas, semicolons, tabs, bars or spaces; with
/// quotes, decimal commas, titles above the header, comments, empty rows and trailing separators.
/// A copy reads on from the same row by itself. `text` is decoded, and outlives the table.
class Table {
 public:
  using Cells = std::span<const std::string_view>;
  using IsHeader = std::function<bool(Cells cells)>;

  /// The header is the first line that `is_header` accepts under some separator. Empty if over 200 lines go before.
  /// A row of units below it joins the names: "time (ms)". `text` starts on line `first_line`.
  static std::optional<Table> open(std::string_view text, std::string place, const IsHeader& is_header,
                                   std::size_t first_line = 1);

  /// The same, but the next row that holds anything must have as many cells, and a number among them. That tells a
  /// header from a title which happens to use its words.
  static std::optional<Table> open_above_numbers(std::string_view text, std::string place, const IsHeader& is_header);

  /// For a table with no header. It starts at the first row that `is_data`, and that the next is like. Its columns are
  /// "1", "2", ...
  static std::optional<Table> open_bare(std::string_view text, std::string place, const IsHeader& is_data);

  /// For text that is only rows, with tabs between the cells.
  static Table with_header(std::string_view text, std::string place, std::vector<std::string> header);

  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }

  /// The header may grow or shrink. Only before any row is read.
  void rename(std::vector<std::string> header);

  /// The rows above the header that hold anything.
  [[nodiscard]] std::vector<std::vector<std::string_view>> rows_above() const;

  /// Passes over the next row if it has no number.
  void skip_labels();

  /// From now on a short row has empty cells at its end, and a long one loses those past the header's.
  void allow_uneven_rows() { is_uneven_ = true; }

  /// Its numbers are likely whole, so "1.234" is in as much doubt as "1,234".
  void expect_whole_numbers() { holds_whole_numbers_ = true; }

  /// Moves to the next row that holds anything, or returns false at the end.
  /// Throws if its cells do not match the header's, unless it is a last line that was cut off.
  /// At the end, throws if nothing in the file showed whether a number such as "1,234" was near 1 or near 1000.
  bool next_row();

  /// Up to `most` of the rows to come, by column. It stops short of a bad one.
  [[nodiscard]] std::vector<std::vector<std::string_view>> preview(std::size_t most) const;

  /// About how many rows are left, if they are as long as the current one.
  [[nodiscard]] std::size_t rows_left() const { return rest_.size() / std::max(row_bytes_, header_.size()); }

  /// Where the current row starts.
  [[nodiscard]] std::size_t line() const { return line_; }

  /// Whether the file stops in the current row without a line end, as it does when a logger is killed.
  [[nodiscard]] bool ends_abruptly() const { return ends_abruptly_; }

  /// The line of a last row that was dropped because it was cut off.
  [[nodiscard]] std::optional<std::size_t> cut_off_line() const { return cut_off_line_; }

  [[nodiscard]] std::string_view cell(std::size_t column) const { return cells_[column]; }

  /// Nothing for an empty cell. Throws, naming the line and the column, unless the cell is a finite number.
  /// A column that has been asked for once is parsed while later rows are split.
  std::optional<double> number(std::size_t column) {
    return std::isnan(parsed_[column]) ? parse_cell(column) : parsed_[column];
  }

  /// What `number` would give, if that is known without work. Otherwise NaN.
  [[nodiscard]] double number_if_plain(std::size_t column) const { return parsed_[column]; }

  [[noreturn]] void fail(std::size_t column, std::string_view cause, std::string_view remedy) const;

 private:
  /// How the numbers so far have used a point or a comma.
  struct MarkUse {
    bool is_decimal = false;  ///< Some number shows that it is the decimal mark.
    std::string doubt;        ///< The first number, with its place, in which it could separate thousands.
  };

  Table(std::string_view text, std::string place);

  /// Goes on to the next line that `accepts`, given its cells, and makes it the header.
  bool find_header(const IsHeader& accepts);

  /// Splits the next row of `rest` that holds anything, and moves past it. Returns false if there is none.
  bool peek(std::string_view& rest, std::vector<std::string_view>& cells) const;

  /// Moves to `rest`, which is further on.
  void skip_to(std::string_view rest);

  void take_units();

  /// The quick way, for a whole row with no quotes. If the next is not one, returns false and stays where it was.
  bool next_plain_row();
  bool next_other_row();

  /// A cell of such a row. Returns where it stops, or null if the row is not one.
  [[gnu::noinline]] const char* take_plain_cell(std::size_t column, const char* at, char mark);

  [[nodiscard]] bool is_cut_in_last_cell() const;
  std::optional<double> parse_cell(std::size_t column);
  [[nodiscard]] std::string place_of(std::size_t column) const;
  void require_clear_marks() const;

  std::string place_;
  std::string_view text_;
  std::string_view rest_;
  const char*
      plain_end_;  ///< A line end near the last. It stops every loop of the quick way, which may read a little on.
  std::size_t header_at_ = 0;  ///< In `text_`.
  char separator_ = ',';
  bool is_uneven_ = false;
  bool holds_whole_numbers_ = false;
  MarkUse point_;
  MarkUse comma_;
  std::vector<std::string> header_;
  std::vector<std::string_view> cells_;
  std::vector<unsigned> decimals_;  ///< That each column is likely to have. 0 until `number` is called for it.
  std::vector<double> parsed_;      ///< For each column, or NaN.
  std::size_t row_bytes_ = 0;
  std::size_t line_ = 0;
  std::size_t next_line_ = 1;
  bool ends_abruptly_ = false;
  std::optional<std::size_t> cut_off_line_;
};

/// By its exact name, or else by any spelling of it, with or without its unit. Throws, naming `place`, unless there is
/// just one.
std::size_t column_called(const Table& table, const std::string& name, const std::string& place);

/// What to say of `Table::cut_off_line`.
std::string cut_off_warning(std::size_t line);

}  // namespace softsim
