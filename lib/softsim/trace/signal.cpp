#include "softsim/trace/signal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "softsim/core/error.hpp"
#include "softsim/core/file.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/clock.hpp"
#include "softsim/trace/time_column.hpp"

namespace softsim {
namespace {

constexpr std::size_t least_samples = 8;

Table open_table(std::string_view text, const std::string& place, const SignalOptions& options) {
  const auto is_header = [&](std::span<const std::string_view> cells) {
    const auto is_named = [&](std::string_view cell) {
      const std::string word = squash(cell);
      const bool has_letter = word.find_first_not_of("0123456789") != std::string::npos;
      return counts_ticks(cell) ||
             (has_letter && (word == squash(options.column) || word == squash(options.time_column)));
    };
    const std::vector<std::string> names(cells.begin(), cells.end());
    return cells.size() >= 2 && (!time_columns(names).empty() || std::ranges::any_of(cells, is_named));
  };
  std::optional<Table> table = Table::open_above_numbers(text, place, is_header);
  if (!table) {
    table = Table::open_bare(
        text, place, [](Table::Cells cells) { return cells.size() >= 2 && std::ranges::all_of(cells, is_number); });
  }
  if (!table) {
    throw Error(place, "this is not a table of numbers against time",
                "A signal needs a column called time and one of values, and at least eight rows");
  }
  return std::move(*table);
}

TimeColumn find_time(const Table& table, const TraceFile& file, const SignalOptions& options, Recording& recording) {
  const std::vector<std::string>& header = table.header();
  const std::vector<TimeColumn> named = time_columns(header);
  if (!options.time_column.empty()) {
    const std::size_t column = column_called(table, options.time_column, file.place);
    const auto same = std::ranges::find(named, column, &TimeColumn::column);
    return same == named.end() ? TimeColumn{column, ""} : *same;
  }
  const auto ticks = std::ranges::find_if(header, counts_ticks);
  if (ticks != header.end() && (named.empty() || (options.rate_hz && !options.rate_may_be_unused))) {
    return {static_cast<std::size_t>(ticks - header.begin()), ""};
  }
  if (named.size() > 1) {
    recording.assumptions.push_back(fmt::format("the time is column {}, not {} (--time-column overrides)",
                                                in_quotes(header[named[0].column]),
                                                in_quotes(header[named[1].column])));
  }
  if (!named.empty()) return named[0];
  recording.warnings.emplace_back(
      "no header names the time, so the first column is taken for it (--time-column overrides)");
  return {};
}

/// Whether each column holds a number in any row, as one of remarks does not. It reads a copy of the table.
std::vector<bool> columns_with_numbers(Table table) {
  std::vector<bool> has_number(table.header().size());
  while (std::ranges::count(has_number, false) > 0 && table.next_row()) {
    for (std::size_t column = 0; column < has_number.size(); ++column) {
      if (is_number(table.cell(column))) has_number[column] = true;
    }
  }
  return has_number;
}

std::size_t find_values(const Table& table, std::size_t time, const std::string& wanted, const std::string& place) {
  const std::vector<std::string>& header = table.header();
  if (!wanted.empty()) {
    const std::size_t column = column_called(table, wanted, place);
    if (column == time) throw Error(place, "column " + in_quotes(wanted) + " is the time", "Name a column of values");
    return column;
  }
  const std::vector<bool> has_number = columns_with_numbers(table);
  std::vector<std::string> others;
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (column != time && has_number[column] && !header[column].empty() && !counts_ticks(header[column]))
      others.push_back(header[column]);
  }
  if (others.size() == 1) return column_called(table, others[0], place);
  if (others.empty()) throw Error(place, "there is no column of values", "Add one beside the time");
  throw Error(place, "there are " + counted(others.size(), "column") + " of numbers besides the time",
              "Name one with --column. " + suggest("", others));
}

void put_in_seconds(Recording& recording, const Clock& clock, const TimeColumn& time, const std::string& name,
                    const TraceFile& file, std::optional<double> rate_hz) {
  if (!rate_hz && (!counts_ticks(name) || !file.options.time_unit.empty())) {
    const std::string unit = settle_time_unit(clock, recording.time_s, time.unit, in_quotes(name), file, recording);
    const double per_s = per_second(unit, file.place);
    for (double& each : recording.time_s) each /= per_s;
    return;
  }
  if (!time.unit.empty() || !file.options.time_unit.empty() || !time_columns({&name, 1}).empty()) {
    throw Error(file.place,
                fmt::format("--rate is for a column that counts ticks, and {} holds times", in_quotes(name)),
                "Leave it out");
  }
  if (!rate_hz) recording.warnings.push_back(in_quotes(name) + " is taken to count ticks at 60 Hz (--rate overrides)");
  const double rate = rate_hz.value_or(60);
  if (!(rate > 0) || !std::isfinite(rate))
    throw Error("--rate", fmt::format("{} is out of range", rate), "Give over 0");
  for (double& each : recording.time_s) each /= rate;
}

/// Drops samples outside the window, and all but the first at any one time.
Signal trimmed(Signal signal, const SignalOptions& options, const std::string& place) {
  const double from_s = options.from_s.value_or(-HUGE_VAL);
  const double to_s = options.to_s.value_or(HUGE_VAL);
  const std::size_t all = signal.values.size();
  const std::string span = all == 0 ? "" : fmt::format("{:g} to {:g} s", signal.time_s.front(), signal.time_s.back());
  std::size_t kept = 0;
  std::size_t repeats = 0;
  for (std::size_t index = 0; index < all; ++index) {
    if (!(signal.time_s[index] >= from_s && signal.time_s[index] <= to_s)) continue;
    if (kept > 0 && signal.time_s[index] == signal.time_s[kept - 1]) {
      ++repeats;
      continue;
    }
    signal.time_s[kept] = signal.time_s[index];
    signal.values[kept++] = signal.values[index];
  }
  signal.time_s.resize(kept);
  signal.values.resize(kept);
  signal.starts_by_choice = options.from_s.has_value();
  if (repeats > kept / 4) {
    throw Error(place, fmt::format("{} of the rows repeat the time before", repeats),
                "Keep one part's rows, or log the time with more digits");
  }
  if (repeats > 0) signal.warnings.push_back(counted(repeats, "row") + " with a repeated time left out");
  if (kept < least_samples) {
    throw Error(place, fmt::format("there are too few samples to use: {}", kept),
                all - repeats > kept ? "Widen --from and --to. The signal runs from " + span : "Give at least eight");
  }
  return signal;
}

}  // namespace

Signal read_signal(const std::filesystem::path& path, const SignalOptions& options) {
  const std::optional<std::string> text = decode_text(read_file(path));
  if (!text) throw Error(path.string(), "this is not a table of text", "Save the signal as CSV");
  const TraceFile file{path.string(), *text, {.time_unit = options.time_unit}};
  Table table = open_table(*text, file.place, options);
  Recording recording;
  const TimeColumn time = find_time(table, file, options, recording);
  const std::size_t column = find_values(table, time.column, options.column, file.place);

  std::vector<double> values;
  Clock clock(time.column);
  std::size_t empty_cells = 0;
  while (table.next_row()) {
    const double time_in_file = clock.read(table, recording.time_s);
    if (const std::optional<double> value = table.number(column)) {
      recording.time_s.push_back(time_in_file);
      values.push_back(*value);
    } else {
      ++empty_cells;
    }
  }
  if (empty_cells > 0) recording.warnings.push_back(counted(empty_cells, "row") + " with no value left out");
  if (const auto line = table.cut_off_line()) recording.warnings.push_back(cut_off_warning(*line));
  const std::string& name = table.header()[time.column];
  const bool uses_rate = !options.rate_may_be_unused || (counts_ticks(name) && options.time_unit.empty());
  put_in_seconds(recording, clock, time, name, file, uses_rate ? options.rate_hz : std::nullopt);
  return trimmed({printable(path.filename().string()), printable(table.header()[column]), std::move(recording.time_s),
                  std::move(values), false, recording.assumptions, recording.warnings},
                 options, file.place);
}

Signal make_signal(std::vector<double> time_s, std::vector<double> values, const SignalOptions& options) {
  if (!options.column.empty() || !options.time_column.empty() || !options.time_unit.empty() ||
      (options.rate_hz && !options.rate_may_be_unused)) {
    throw Error("signal", "a column, a unit of time or a rate describes a file", "Give the times in seconds");
  }
  if (time_s.size() != values.size()) {
    throw Error("signal", fmt::format("there are {} times and {} values", time_s.size(), values.size()),
                "Give one of each for every sample");
  }
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (!std::isfinite(time_s[index]) || !std::isfinite(values[index])) {
      throw Error("signal", fmt::format("sample {} is not finite", index), "Leave it out");
    }
    if (index > 0 && time_s[index] < time_s[index - 1]) {
      throw Error("signal", fmt::format("time runs backwards at sample {}", index), "Sort the samples by time");
    }
  }
  return trimmed({"signal", "values", std::move(time_s), std::move(values)}, options, "signal");
}

Json to_json(const Signal& signal) {
  return {{"name", signal.name},
          {"column", signal.column},
          {"samples", signal.values.size()},
          {"first_s", signal.time_s.front()},
          {"last_s", signal.time_s.back()},
          {"assumptions", signal.assumptions}};
}

Json samples_to_json(const Signal& signal, const std::vector<double>& fitted) {
  return {{"time_s", signal.time_s}, {"values", signal.values}, {"fitted", fitted.empty() ? Json() : Json(fitted)}};
}

}  // namespace softsim
