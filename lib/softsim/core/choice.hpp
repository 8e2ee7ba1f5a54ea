#pragma once

#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"

namespace softsim {

/// The row of `table` whose `name` is the one that a user gave. Otherwise throws, listing the names.
/// `noun` says what kind of thing was asked for, and `place` where.
template <typename Table>
const auto& choose(const Table& table, std::string_view name, std::string_view noun, std::string_view place = {}) {
  for (const auto& row : table) {
    if (row.name == name) return row;
  }
  std::vector<std::string> names;
  names.reserve(std::size(table));
  for (const auto& row : table) names.emplace_back(row.name);
  throw Error(place, "there is no " + std::string(noun) + " " + in_quotes(name), suggest(name, names));
}

}  // namespace softsim
