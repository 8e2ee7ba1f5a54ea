#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// Which column of a table holds the time.
namespace softsim {

struct TimeColumn {
  std::size_t column = 0;
  std::string_view unit;  ///< Empty unless the name says.
};

/// Every column whose name means the time, the likeliest first.
std::vector<TimeColumn> time_columns(std::span<const std::string> header);

/// Every column whose name has such a word in it, as "RealtimeSinceStartup" does.
std::vector<TimeColumn> columns_about_time(std::span<const std::string> header);

/// The unit that a column's name ends in, or empty.
std::string_view time_unit_in(const std::string& name);

/// Whether a column of this name may hold each row's step, and no running clock.
bool may_hold_steps(std::string_view name);

/// Whether a column of this name counts ticks.
bool counts_ticks(std::string_view name);

}  // namespace softsim
