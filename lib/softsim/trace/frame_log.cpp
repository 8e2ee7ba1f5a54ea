#include "softsim/trace/frame_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/clock.hpp"
#include "softsim/trace/time_column.hpp"

namespace softsim {
namespace {

/// PresentMon's column of lengths. Its unit comes first.
bool is_between_presents(std::string_view name) { return squash(name) == "msbetweenpresents"; }

std::optional<TimeColumn> frame_column(std::span<const std::string> header) {
  if (const auto found = std::ranges::find_if(header, is_between_presents); found != header.end()) {
    return TimeColumn{static_cast<std::size_t>(found - header.begin()), "ms"};
  }
  for (const std::vector<TimeColumn>& named : {time_columns(header), columns_about_time(header)}) {
    if (!named.empty()) return named[0];
  }
  return std::nullopt;
}

bool is_bare_unit(std::string_view name) {
  const std::string word = squash(name);
  return !word.empty() && time_unit_in(word) == word;
}

/// One name with a comma is two, whose rows could pass for decimals. "Frame time, ms" is the exception.
bool hides_columns(Table::Cells cells) {
  const std::size_t comma = cells.size() == 1 ? cells[0].find(',') : nowhere;
  if (comma == nowhere) return false;
  const std::string before(cells[0].substr(0, comma));
  return !is_bare_unit(cells[0].substr(comma + 1)) || !frame_column({&before, 1});
}

std::optional<Table> open_under_header(std::string_view text, const std::string& place, bool may_be_unit) {
  return Table::open_above_numbers(text, place, [&](Table::Cells cells) {
    const std::optional<TimeColumn> found = frame_column(std::vector<std::string>(cells.begin(), cells.end()));
    return found && !hides_columns(cells) && (may_be_unit || !is_bare_unit(cells[found->column]));
  });
}

Table open_frame_table(std::string_view text, const std::string& place) {
  // "ms" alone may name a column, but not where it is the row of units under one.
  std::optional<Table> table = open_under_header(text, place, false);
  if (!table) table = open_under_header(text, place, true);
  if (!table) {
    table = Table::open_bare(text, place, [](Table::Cells cells) { return cells.size() == 1 && is_number(cells[0]); });
    // A header that is not understood may call the numbers something else, such as frames a second.
    if (table && !std::ranges::all_of(table->rows_above(), [](const auto& row) { return is_comment(row[0]); }))
      table.reset();
  }
  if (table) return std::move(*table);
  throw Error(place, "this is not a table of frames",
              "Give a column called time_s for their times, or frame_time_ms for their lengths");
}

/// Lengths may rise for a few frames, but they neither start at 0 nor keep rising.
bool is_running_clock(std::span<const double> values) {
  std::size_t rises = 0;
  for (std::size_t row = 1; row < values.size(); ++row) rises += values[row] > values[row - 1] ? 1U : 0U;
  return 10 * rises >= 8 * (values.size() - 1) && (values[0] == 0 || values.size() >= 12);
}

/// The one that makes the usual frame last from 0.5 ms to 0.5 s.
std::string likely_unit(std::span<const double> stamps) {
  const double step = median_step(stamps);
  if (step < 0.5) return "s";
  if (step < 500) return "ms";
  return step < 5e5 ? "us" : "ns";
}

/// From 0, in the unit of `values`, which are times or lengths. Frames of no length are left out.
std::vector<double> stamps_of(std::span<const double> values, std::span<const std::size_t> lines, bool is_clock,
                              const std::string& place) {
  std::vector<double> stamps{0};
  for (std::size_t row = is_clock ? 1 : 0; row < values.size(); ++row) {
    const double stamp = is_clock ? values[row] - values[0] : stamps.back() + values[row];
    if (stamp < stamps.back() || !std::isfinite(stamp)) {
      throw Error(fmt::format("{}, line {}", place, lines[row]), "time runs backwards, or out of range",
                  "Keep the rows of one recording, in order");
    }
    if (stamp > stamps.back()) stamps.push_back(stamp);
  }
  return stamps;
}

}  // namespace

std::vector<double> parse_frame_log(std::string_view bytes, const std::string& place,
                                    std::vector<std::string>& warnings) {
  const std::optional<std::string> text = decode_text(bytes);
  if (!text) throw Error(place, "this is not a table of text", "Save the frames as CSV");
  Table table = open_frame_table(*text, place);
  const auto [column, stated_unit] = frame_column(table.header()).value_or(TimeColumn{});
  const std::string name = table.header()[column];

  std::vector<double> values;
  std::vector<std::size_t> lines;
  while (table.next_row()) {
    const std::optional<double> value = table.number(column);
    if (!value) table.fail(column, "the frame has no time", "Give one, or remove the row");
    values.push_back(*value);
    lines.push_back(table.line());
  }
  if (const auto line = table.cut_off_line()) warnings.push_back(cut_off_warning(*line));
  if (values.empty()) throw Error(place, "there are no frames", "Give a row for each");

  const bool may_be_lengths = may_hold_steps(name) || time_columns({&name, 1}).empty();
  const bool is_clock = !may_be_lengths || is_running_clock(values);
  std::vector<double> stamps = stamps_of(values, lines, is_clock, place);
  if (const std::size_t empty = values.size() + (is_clock ? 0 : 1) - stamps.size(); empty > 0) {
    warnings.push_back(counted(empty, "frame") + " of no length left out");
  }

  const std::string unit = stated_unit.empty() ? likely_unit(stamps) : std::string(stated_unit);
  if (stated_unit.empty() || (may_be_lengths && is_clock)) {
    warnings.push_back(
        fmt::format("the frames are taken to be given by their {}, in {}. A column called time_s or "
                    "frame_time_ms leaves no doubt",
                    is_clock ? "times" : "lengths", unit));
  }
  const double per_s = per_second(unit, place);
  for (double& stamp : stamps) stamp /= per_s;
  return stamps;
}

}  // namespace softsim
