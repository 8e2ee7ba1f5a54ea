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
constexpr std::array<Suffix, 19> suffixes{{{"milliseconds", "ms"},
                                           {"microseconds", "us"},
                                           {"nanoseconds", "ns"},
                                           {"seconds", "s"},
                                           {"millisec", "ms"},
                                           {"nanosec", "ns"},
                                           {"millis", "ms"},
                                           {"micros", "us"},
                                           {"nanos", "ns"},
                                           {"msec", "ms"},
                                           {"usec", "us"},
                                           {"nsec", "ns"},
                                           {"secs", "s"},
                                           {"sec", "s"},
                                           {"ms", "ms"},
                                           {"us", "us"},
                                           {"µs", "us"},
                                           {"ns", "ns"},
                                           {"s", "s"}}};

/// A squashed name without its unit, and that unit.
std::pair<std::string, std::string_view> split_unit(const std::string& name) {
  const std::string word = squash(name);
  for (const Suffix& suffix : suffixes) {
    if (!word.ends_with(suffix.word)) continue;
    // "times", "ts" and "timestamps" are plurals or short forms, and state no unit.
    const std::string spelt = lower(name);
    const bool is_plural = suffix.word == "s" && spelt.ends_with('s') && name.back() != 'S' && spelt.size() > 1 &&
                           !squash(spelt.substr(spelt.size() - 2, 1)).empty();
    const bool is_shouted = suffix.word == "s" && spelt == word && name.back() == 'S';
    return {word.substr(0, word.size() - suffix.word.size()), is_plural || is_shouted ? "" : suffix.unit};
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
