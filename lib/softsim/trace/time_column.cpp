#include "softsim/trace/time_column.hpp"

#include <algorithm>
#include <array>

#include "softsim/core/text.hpp"

namespace softsim {
namespace {

struct Suffix {
  std::string_view word;
  std::string_view unit;
};

/// One that ends another comes after it.
constexpr std::array<Suffix, 22> suffixes{
    {{"100ns", "ticks"},    {"minutes", "min"}, {"min", "min"},     {"milliseconds", "ms"}, {"microseconds", "us"},
     {"nanoseconds", "ns"}, {"seconds", "s"},   {"millisec", "ms"}, {"nanosec", "ns"},      {"millis", "ms"},
     {"micros", "us"},      {"nanos", "ns"},    {"msec", "ms"},     {"usec", "us"},         {"nsec", "ns"},
     {"secs", "s"},         {"sec", "s"},       {"ms", "ms"},       {"us", "us"},           {"µs", "us"},
     {"ns", "ns"},          {"s", "s"}}};

/// Whether punctuation or a capital sets the last `size` letters of `name` apart, as in "time_us" and "TimeUs".
bool ends_in_word(const std::string& name, std::size_t size) {
  const auto is_letter = [](char each) { return !squash({&each, 1}).empty(); };
  std::size_t start = name.size();
  for (; size > 0; size -= is_letter(name[start]) ? 1U : 0U) --start;
  if (start == 0 || !is_letter(name[start - 1])) return true;
  return name[start - 1] >= 'a' && name[start] >= 'A' && name[start] <= 'Z';
}

/// A squashed name without its unit, and that unit.
std::pair<std::string, std::string_view> split_unit(const std::string& name) {
  const std::string word = squash(name);
  for (const Suffix& suffix : suffixes) {
    if (!word.ends_with(suffix.word)) continue;
    const std::string stem = word.substr(0, word.size() - suffix.word.size());
    if (ends_in_word(name, suffix.word.size())) return {stem, suffix.unit};
    // "times", "ts" and "timestamps" are plurals or short forms. "HoloLens", "Oculus" and "10ms" state no unit either.
    if (suffix.word == "s") return {stem, ""};
    const bool is_long = suffix.word.size() > 3 && !stem.empty() && stem.back() > '9';
    const auto ends_stem = [&](std::string_view each) { return stem.ends_with(each); };
    if (is_long || stem == "t" || stem == "dt" || stem == "ts" ||
        std::ranges::any_of(std::array{"time", "stamp", "elapsed", "epoch", "clock"}, ends_stem)) {
      return {stem, suffix.unit};
    }
  }
  return {word, ""};
}

}  // namespace

std::string_view time_unit_in(const std::string& name) { return split_unit(name).second; }

std::vector<TimeColumn> time_columns(std::span<const std::string> header) {
  constexpr std::array<std::string_view, 8> stems{"time",      "t",      "elapsed",   "elapsedtime",
                                                  "timestamp", "uptime", "deltatime", ""};
  std::vector<std::pair<std::ptrdiff_t, TimeColumn>> ranked;
  for (std::size_t column = 0; column < header.size(); ++column) {
    const auto [stem, unit] = split_unit(header[column]);
    const auto* const known = std::ranges::find(stems, stem);
    if (known == stems.end() || (stem.empty() && !squash(header[column]).ends_with("seconds"))) continue;
    ranked.emplace_back(known - stems.begin(), TimeColumn{column, unit});
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& each) { return each.first; });
  std::vector<TimeColumn> found(ranked.size());
  std::ranges::transform(ranked, found.begin(), [](const auto& each) { return each.second; });
  return found;
}

std::vector<TimeColumn> columns_about_time(std::span<const std::string> header) {
  constexpr std::array<std::string_view, 9> words{"time", "stamp", "elapsed", "epoch", "clock",
                                                  "date", "ticks", "utc",     "zeit"};
  std::vector<TimeColumn> found;
  for (std::size_t column = 0; column < header.size(); ++column) {
    const std::string word = squash(header[column]);
    const auto [stem, unit] = split_unit(header[column]);
    const bool has_word = std::ranges::any_of(words, [&](auto each) { return word.find(each) != std::string::npos; });
    if (has_word || (stem.empty() && word.size() > 1) || stem == "dt") found.push_back({column, unit});
  }
  return found;
}

bool may_hold_steps(std::string_view name) {
  const std::string stem = split_unit(std::string(name)).first;
  return stem.find("delta") != std::string::npos || stem == "dt" || stem == "frametime";
}

bool counts_ticks(std::string_view name) {
  const std::string word = squash(name);
  return word == "tick" || word == "frame" || word == "step";
}

}  // namespace softsim
