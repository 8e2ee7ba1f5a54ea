#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "softsim/probe/trajectory.hpp"

/// A trajectory as a table of text. docs/ports.md lists the layouts and the names of the columns.
namespace softsim {

/// Throws, naming the line, for a table with no ticks or no known quantity, or with a part twice at one tick.
Trajectory read_dump(const std::filesystem::path& path);

/// A part's name as a cell. It is in quotes if need be, and after an apostrophe if a spreadsheet would take it for a
/// formula, a number or a date. `read_dump` undoes both.
std::string name_cell(std::string_view name);

}  // namespace softsim
