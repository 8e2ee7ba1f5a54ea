#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// What the columns of a pose log mean, from their names.
namespace softsim {

struct TrackerColumns {
  std::string name;
  std::string name_in_file;
  std::string units;  ///< Empty unless its columns' names say.
  std::array<std::size_t, 3> position{};
  std::optional<std::array<std::size_t, 4>> rotation;  ///< x, y, z, w, in whatever order the file has them.
};

struct Columns {
  std::size_t time = 0;
  std::string time_unit;  ///< Empty unless the name says.

  std::vector<TrackerColumns> trackers;
  std::optional<std::size_t> synthetic;  ///< The column with which `trace generate` labels its output.
  std::vector<std::size_t> devices;      ///< Columns that may say whose pose a row holds, if there is but one tracker.
  std::vector<std::string> assumptions;
  std::vector<std::string> warnings;
};

/// Whether at least two of `cells` name a component of a position, and they are not a row of data.
bool names_positions(std::span<const std::string_view> cells);

/// Throws, naming `place`, if there is no time or no whole position, or if two columns mean the same.
Columns find_columns(std::span<const std::string> header, const std::string& place);

}  // namespace softsim
