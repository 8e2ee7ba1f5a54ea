#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// The lines and cells of a table of text.
namespace softsim {

/// In the order in which they are tried. A space means any run of blanks.
inline constexpr std::string_view separators = "\t;,| ";

/// With its line end, if it has one.
std::string_view first_line(std::string_view text);

/// The same, and moves `text` past it.
std::string_view take_line(std::string_view& text);

/// A row whose first cell is a spreadsheet's error, such as "#N/A" or "#DIV/0!", is not a comment.
bool is_comment(std::string_view line);

/// Splits the first row of `text`, which quotes may carry over several lines. Returns its size with its line end.
std::size_t split_row(std::string_view text, char separator, std::vector<std::string_view>& cells);

/// How many cells there are before any trailing empty ones.
std::size_t filled_size(std::span<const std::string_view> cells);

/// A number as a spreadsheet may show it, in a way that leaves no doubt: "(0.25)" for -0.25, "1,234.5", "1 234,5".
/// Anything else is returned as it is.
std::string without_dress(std::string_view cell);

/// With either decimal mark, dressed or not.
bool is_number(std::string_view cell);

/// With either decimal mark, and no care for which is meant.
std::optional<double> loose_number(std::string_view cell);

/// Whether the cell is empty, or is a word for no value: NaN, NA, #N/A, null or None.
bool is_absent(std::string_view cell);

/// The text from the first of its first `most_lines` lines that starts with the letters and digits of `word`, which is
/// squashed. Empty if none does.
std::string_view from_line_starting(std::string_view text, std::string_view word, std::size_t most_lines);

}  // namespace softsim
