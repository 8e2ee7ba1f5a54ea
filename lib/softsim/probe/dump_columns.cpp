#include "softsim/probe/dump_columns.hpp"

#include <algorithm>
#include <map>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/probe/trajectory.hpp"
#include "softsim/trace/time_column.hpp"

namespace softsim {
namespace {

/// Every spelling of every word, squashed.
const std::map<std::string, WordColumn>& spellings() {
  static const std::map<std::string, WordColumn> all = [] {
    const std::array<std::vector<std::string>, 4> stems{
        {{"anchor", "q"}, {"position", "pos", "p", ""}, {"velocity", "vel", "v"}, {"offset", "d"}}};
    std::map<std::string, WordColumn> found;
    for (std::size_t word = 0; word < word_count; ++word) {
      const std::string_view axis = axis_names[word % 3];
      const std::string_view unit = word < first_word_in_metres ? "q8" : "m";
      for (const std::string& stem : stems[word % first_word_in_metres / 3]) {
        found[std::string(stem).append(unit).append(axis)] = {0, word, true};
        found[std::string(stem).append(axis).append(unit)] = {0, word, true};
        if (unit == "q8") found[std::string(stem).append(axis)] = {0, word, false};
      }
    }
    return found;
  }();
  return all;
}

/// A name such as "hair_pos_x" as its part and its word. Of several ways to split it, the shortest part wins.
std::optional<std::pair<std::string, WordColumn>> parse_word(std::string_view name) {
  for (std::size_t start = 0; start < name.size();) {
    if (const auto found = spellings().find(squash(name.substr(start))); found != spellings().end()) {
      return std::pair(printable(name.substr(0, std::max<std::size_t>(start, 1) - 1)), found->second);
    }
    start = std::min(name.find_first_of("_./: ", start), name.size()) + 1;
  }
  return std::nullopt;
}

std::optional<std::size_t> first_called(std::span<const std::string> header,
                                        std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(header, name, squash);
    if (found != header.end()) return static_cast<std::size_t>(found - header.begin());
  }
  return std::nullopt;
}

}  // namespace

bool names_words(std::span<const std::string_view> cells) {
  const std::vector<std::string> names(cells.begin(), cells.end());
  return std::ranges::any_of(cells, [](std::string_view cell) { return parse_word(cell).has_value(); }) &&
         (std::ranges::any_of(cells, counts_ticks) || !time_columns(names).empty());
}

DumpColumns find_dump_columns(std::span<const std::string> header, const std::string& place) {
  const std::optional<std::size_t> tick = first_called(header, {"tick", "step", "frame"});
  if (!tick) throw Error(place, "no column counts the ticks", "Add one called tick. Tick 0 is the seated state");
  DumpColumns columns{*tick, first_called(header, {"part", "point", "name", "region", "index", "id"})};
  // Beside "px", a name such as "force_x" is some other quantity, and no part's position.
  const bool has_one_group = columns.part || std::ranges::any_of(header, [](const std::string& name) {
                               return spellings().contains(squash(name));
                             });
  std::map<std::string, std::size_t> group_of;
  for (std::size_t column = 0; column < header.size(); ++column) {
    auto parsed = parse_word(header[column]);
    if (!parsed || (has_one_group && !parsed->first.empty())) {
      const bool is_known =
          column == *tick || column == columns.part || !time_columns(header.subspan(column, 1)).empty();
      if (!is_known && !header[column].empty()) columns.ignored.push_back(in_quotes(header[column]));
      continue;
    }
    auto& [name, word] = *parsed;
    word.column = column;
    const auto [entry, is_new] = group_of.emplace(name, columns.groups.size());
    if (is_new) columns.groups.push_back({name, {}});
    std::vector<WordColumn>& words = columns.groups[entry->second].words;
    if (const auto same = std::ranges::find(words, word.word, &WordColumn::word); same != words.end()) {
      throw Error(place,
                  "columns " + in_quotes(header[same->column]) + " and " + in_quotes(header[column]) + " mean the same",
                  "Rename or remove one");
    }
    words.push_back(word);
  }
  if (columns.groups.empty()) {
    throw Error(place, "a column names the part, and so do the other columns' names",
                "Name those like px, or remove it");
  }
  return columns;
}

}  // namespace softsim
