#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/trace/recording.hpp"
#include "softsim/trace/table.hpp"

/// The column of a table that holds the time.
namespace softsim {

struct TimeColumn {
  std::size_t column = 0;
  std::string_view unit;  ///< Empty unless the name says.
};

/// Every column whose name could mean the time, the likeliest first.
std::vector<TimeColumn> time_columns(std::span<const std::string> header);

/// Whether a column of this name counts ticks.
bool counts_ticks(std::string_view name);

/// The current row's time, in the file's unit. Throws if it is missing, or before the last of `earlier`.
double read_time(Table& table, std::size_t column, std::span<const double> earlier);

/// Puts the recording's times in seconds. Their unit is the one that the column called `name` or the file's options
/// state. Failing both, it is inferred from the size of the steps, and the recording says so.
void convert_times(Recording& recording, std::string_view stated_unit, const std::string& name, const TraceFile& file);

}  // namespace softsim
