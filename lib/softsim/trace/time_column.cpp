#include "softsim/trace/time_column.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "softsim/core/choice.hpp"

namespace softsim {
namespace {

struct TimeUnit {
  std::string_view name;
  double per_second;
};

constexpr std::array time_units{TimeUnit{"s", 1}, TimeUnit{"ms", 1e3}, TimeUnit{"us", 1e6}, TimeUnit{"ns", 1e9}};

/// The unit of a time column whose name does not say, from the size of its steps.
std::string infer_time_unit(Recording& recording, const std::string& name, const std::string& place) {
  const double step = median_step(recording.time_s);
  if (step < 1) {
    recording.assumptions.push_back(fmt::format("{} is in seconds (--time-unit overrides)", name));
    return "s";
  }
  // Under 20 frames, this is a few key poses that someone typed.
  const bool is_log = recording.time_s.size() >= 20;
  if (is_log && (step < 2 || step > 250)) {
    throw Error(place, fmt::format("column {} goes up in steps of {:g}, and does not say its unit", name, step),
                "Give --time-unit s|ms|us|ns");
  }
  recording.warnings.push_back(
      fmt::format("{} goes up in steps of {:g}, and is taken to be in {} (--time-unit overrides)", name, step,
                  is_log ? "milliseconds" : "seconds"));
  return is_log ? "ms" : "s";
}

}  // namespace

std::vector<TimeColumn> time_columns(std::span<const std::string> header) {
  struct Suffix {
    std::string_view word;
    std::string_view unit;
  };
  static constexpr std::array<Suffix, 15> suffixes{{{"", ""},
                                                    {"s", "s"},
                                                    {"sec", "s"},
                                                    {"secs", "s"},
                                                    {"seconds", "s"},
                                                    {"ms", "ms"},
                                                    {"msec", "ms"},
                                                    {"millis", "ms"},
                                                    {"milliseconds", "ms"},
                                                    {"us", "us"},
                                                    {"µs", "us"},
                                                    {"usec", "us"},
                                                    {"microseconds", "us"},
                                                    {"ns", "ns"},
                                                    {"nanoseconds", "ns"}}};
  std::vector<std::string> words(header.size());
  std::ranges::transform(header, words.begin(), squash);
  std::vector<TimeColumn> found;
  for (const std::string stem : {"time", "t", "elapsed", "elapsedtime", "timestamp", "uptime", "deltatime", ""}) {
    for (const Suffix& suffix : suffixes) {
      if (stem.empty() && !suffix.word.ends_with("seconds")) continue;
      const std::string word = stem + std::string(suffix.word);
      for (std::size_t column = 0; column < words.size(); ++column) {
        if (words[column] != word) continue;
        // "times", "ts" and "timestamps" are plurals or short forms, and state no unit.
        const bool is_plural = suffix.word == "s" && lower(header[column]) == word;
        found.push_back({column, is_plural ? "" : suffix.unit});
      }
    }
  }
  return found;
}

bool counts_ticks(std::string_view name) {
  const std::string word = squash(name);
  return word == "tick" || word == "frame" || word == "step";
}

double read_time(Table& table, std::size_t column, std::span<const double> earlier) {
  const std::optional<double> time = table.number(column);
  if (!time) table.fail(column, "the time is missing", "Fill it in, or remove that row");
  if (!earlier.empty() && *time < earlier.back()) {
    table.fail(column, fmt::format("time runs backwards, from {} to {}", earlier.back(), *time),
               "Sort the rows by time, or split the file into its takes");
  }
  return *time;
}

void convert_times(Recording& recording, std::string_view stated_unit, const std::string& name, const TraceFile& file) {
  std::string unit = file.options.time_unit;
  if (!unit.empty()) choose(time_units, unit, "unit of time", "--time-unit");
  if (!unit.empty() && !stated_unit.empty() && unit != stated_unit) {
    throw Error(file.place, fmt::format("column {} is in {}, but --time-unit says {}", name, stated_unit, unit),
                "Leave out --time-unit, or rename the column");
  }
  if (unit.empty())
    unit = stated_unit.empty() ? infer_time_unit(recording, name, file.place) : std::string(stated_unit);
  const double per_second = choose(time_units, unit, "unit of time").per_second;
  for (double& time : recording.time_s) time /= per_second;
}

}  // namespace softsim
