#include "softsim/probe/deadzone.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include "phrases.hpp"
#include "progress_bar.hpp"
#include "shared_options.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

struct Arguments {
  PlantFlags plant;
  EngineFlags engine;
  std::optional<std::int64_t> max_states;
  bool json = false;
};

/// "±5", or "12 above, 1 below".
std::string zone_phrase(const Json& zone, const std::string& force) {
  const auto side = [&](const char* name) {
    const Json& width = zone[force + "_" + name + "_q8"];
    return width.is_null() ? "any" : fmt::format("±{}", width.get<q8::Q8>());
  };
  return side("above") == side("below") ? side("above")
                                        : fmt::format("{} above, {} below", side("above"), side("below"));
}

void print_endings(const std::string& names, const Json& axis) {
  constexpr std::size_t most_rows = 10;
  if (const Json& cycles = axis["cycles"]; !cycles.empty()) {
    std::vector<Row> rows{{"period, ticks", "from Q8", "to Q8", "± mm", "start at offset, velocity", ""}};
    for (std::size_t index = 0; index < std::min(cycles.size(), most_rows); ++index) {
      const Json& cycle = cycles[index];
      rows.push_back({cycle["period_ticks"].dump(), cycle["min_q8"].dump(), cycle["max_q8"].dump(),
                      fmt::format("{:.2f}", 1000 * cycle["amplitude_m"].get<double>()),
                      cycle["start_offset_q8"].dump() + ", " + cycle["start_velocity_q8"].dump(),
                      cycle["hits_clamp"].get<bool>() ? "hits the clamp" : ""});
    }
    print_line(fmt::format("\nLimit cycles on {}, widest first", names));
    print_table("rrrrrl", rows);
    if (cycles.size() > most_rows)
      print_line(fmt::format("  and {} more, which --json lists", cycles.size() - most_rows));
  }
  if (const Json& stuck = axis["stuck_offsets_q8"]; !stuck.empty()) {
    print_line(fmt::format("\nOn {} it can stick at {}{} offsets, from {} to {} Q8.", names,
                           axis["complete"].get<bool>() ? "" : "no fewer than ", stuck.size(), stuck.front().dump(),
                           stuck.back().dump()));
  }
  if (!axis["complete"].get<bool>() && axis["verdict"] != "unproved") {
    print_line(
        fmt::format("\nThe search on {} was cut short, and there may be wider endings. Raise --max-states.", names));
  }
}

void print_report(const Json& report) {
  std::vector<std::pair<std::string, const Json*>> distinct;
  for (const auto& [name, axis] : report["axes"].items()) {
    const auto same =
        std::ranges::find_if(distinct, [&, wanted = &axis](const auto& each) { return *each.second == *wanted; });
    if (same == distinct.end()) {
      distinct.emplace_back(name, &axis);
    } else {
      same->first += ", " + name;
    }
  }
  std::vector<Row> rows{{"axis", "spring ignores, Q8", "damper ignores, Q8/tick", "with a still anchor"}};
  for (const auto& [names, axis] : distinct) {
    rows.push_back({names, zone_phrase((*axis)["dead_zone"], "spring"), zone_phrase((*axis)["dead_zone"], "damper"),
                    ending_phrase(*axis)});
  }
  print_line(plant_phrase(report["plant"]));
  print_line();
  print_table("llll", rows);
  for (const auto& [names, axis] : distinct) print_endings(names, *axis);
  print_line();
  if (report["verdict"] == "rests") {
    print_line(paint(Tone::good, "Rests") +
               " from every state of one axis at a time. The clamp couples the axes, and that is not covered.");
  } else if (report["verdict"] == "unproved") {
    print_line(paint(Tone::caution, "Unproved.") +
               " No cycle was found, but there are too many states. Raise --max-states, or narrow --clamp.");
  } else {
    print_line(fmt::format(
        "{} {}", paint(Tone::bad, "Does not always come to rest."),
        report["plant"]["snap"].get<bool>() ? "Try nearby values of K and C." : "Try it with the snap on."));
  }
}

int run(const Arguments& arguments) {
  const Plant plant = arguments.plant.resolved();
  DeadzoneOptions options;
  options.max_states = arguments.max_states.value_or(options.max_states);
  options.threads = arguments.engine.resolved().threads;
  const Json report =
      with_progress([&](const Progress& progress) { return deadzone_report(plant, options, progress); });
  present(report, arguments.json, [&] { print_report(report); });
  return report["rests"].get<bool>() ? exit_status::passed : exit_status::check_failed;
}

}  // namespace

Command deadzone_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {{"deadzone"},
          "Whether one spring comes to rest: its dead zones and limit cycles",
          "Exits 0 only if every axis is proved to rest.\n\nExamples:\n"
          "  softsim deadzone --preset skirt\n"
          "  softsim deadzone --k 60 --c 100 --clamp 2 --no-snap",
          joined({arguments->plant.options(),
                  {{"--max-states", "N", "Give up past this many states on an axis, a byte each (default: 268435456)",
                    &arguments->max_states},
                   arguments->engine.threads_option(),
                   json_option(arguments->json)}}),
          [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
