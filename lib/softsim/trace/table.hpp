#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace softsim {

/// Reads a table of text row by row, as people save one: separated by commas, semicolons, tabs, bars or spaces; with
/// quotes, decimal commas, titles above the header, comments, empty rows and trailing separators.
class Table {
 public:
  using IsHeader = std::function<bool(std::span<const std::string_view> cells)>;

  /// The header is the first line that `is_header` accepts under some separator. Empty if none of the first 200 does.
  /// `text` is decoded, and outlives the table.
  static std::optional<Table> open(std::string_view text, std::string place, const IsHeader& is_header);

  /// The same, but the next row that holds anything must have as many cells, and a number among them. That tells a
  /// header from a title which happens to use its words. A row of units may come between, and joins the names: "time
  /// (ms)".
  static std::optional<Table> open_above_numbers(std::string_view text, std::string place, const IsHeader& is_header);

  /// For a table with no header. It starts at the first row of two or more numbers, and its columns are "1", "2", ...
  static std::optional<Table> open_bare(std::string_view text, std::string place);

  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }

  /// Moves to the next row that holds anything, or returns false at the end.
  /// Throws if its cells do not match the header's, unless it is a last line that was cut off.
  /// At the end, throws if nothing in the file showed whether a number such as "1,234" was near 1 or near 1000.
  bool next_row();

  /// Where the current row starts.
  [[nodiscard]] std::size_t line() const { return line_; }

  /// Whether the file stops in the current row without a line end, as it does when a logger is killed.
  [[nodiscard]] bool ends_abruptly() const { return ends_abruptly_; }

  /// The line of a last row that was dropped because it lacked cells.
  [[nodiscard]] std::optional<std::size_t> cut_off_line() const { return cut_off_line_; }

  [[nodiscard]] std::string_view cell(std::size_t column) const { return cells_[column]; }

  /// Nothing for an empty cell. Throws, naming the line and the column, unless the cell is a finite number.
  std::optional<double> number(std::size_t column);

  [[noreturn]] void fail(std::size_t column, std::string_view cause, std::string_view remedy) const;

 private:
  /// How the numbers so far have used a point or a comma.
  struct MarkUse {
    bool is_decimal = false;  ///< Some number shows that it is the decimal mark.
    std::string doubt;        ///< The first number, with its place, in which it could separate thousands.
  };

  Table(std::string_view text, std::string place) : place_(std::move(place)), rest_(text) {}

  /// Goes on to the next line that `accepts`, given its cells, and makes it the header.
  bool find_header(const IsHeader& accepts);

  /// Splits the next row of `rest` that holds anything, and moves past it. Returns whether it fits the current cells as
  /// a header.
  bool peek(std::string_view& rest, std::vector<std::string_view>& cells) const;

  [[nodiscard]] std::string place_of(std::size_t column) const;
  void require_clear_marks() const;

  std::string place_;
  std::string_view rest_;
  char separator_ = ',';
  MarkUse point_;
  MarkUse comma_;
  std::vector<std::string> header_;
  std::vector<std::string_view> cells_;
  std::size_t line_ = 0;
  std::size_t next_line_ = 1;
  bool ends_abruptly_ = false;
  std::optional<std::size_t> cut_off_line_;
};

/// With either decimal mark.
bool is_number(std::string_view cell);

/// What to say of `Table::cut_off_line`.
std::string cut_off_warning(std::size_t line);

}  // namespace softsim
