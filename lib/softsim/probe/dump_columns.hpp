#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// What the columns of a port's dump mean, from their names.
namespace softsim {

struct WordColumn {
  std::size_t column = 0;
  std::size_t word = 0;
  bool states_unit = false;  ///< If not, it is taken to be in Q8.
};

struct PartColumns {
  std::string name;  ///< What its columns' names start with. Empty if they are not for any one part.
  std::vector<WordColumn> words;
};

struct DumpColumns {
  std::size_t tick = 0;
  std::optional<std::size_t> part;  ///< With one, there is one group, and each row is for the part that it names.
  std::vector<PartColumns> groups;
  std::vector<std::string> ignored;  ///< In quotes. The time is left out.
};

/// Whether `cells` are a header with a column of ticks or times, and one that names a word.
bool names_words(std::span<const std::string_view> cells);

/// Throws, naming `place`, if there is no column of ticks, or if two columns mean the same.
DumpColumns find_dump_columns(std::span<const std::string> header, const std::string& place);

}  // namespace softsim
