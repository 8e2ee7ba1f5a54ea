#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "phrases.hpp"
#include "shared_options.hpp"
#include "softsim/trace/report.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

struct Arguments {
  std::string file;
  TraceOptions reading;
  bool json = false;
};

std::string position_phrase(const Json& position) {
  return fmt::format("{:7.3f}", fmt::join(position.get<std::vector<double>>(), " "));
}

void print_report(const Json& report) {
  print_line(source_phrase(report));
  print_line(fmt::format("{:.3f} s at a median {:.2f} Hz; read in {} with {} axes", report["duration_s"].get<double>(),
                         report["median_rate_hz"].get<double>(), text_of(report["units"]), text_of(report["axes"])));
  print_assumptions(report);
  std::vector<Row> rows{{"tracker", "in the file", "samples", "rotation", "first, m (x, y, z)", "last, m (x, y, z)"}};
  for (const auto& [name, tracker] : report["trackers"].items()) {
    rows.push_back({name, text_of(tracker["name_in_file"]), tracker["samples"].dump(),
                    tracker["has_rotation"].get<bool>() ? "yes" : "no", position_phrase(tracker["first_m"]),
                    position_phrase(tracker["last_m"])});
  }
  print_line();
  print_table("llrlrr", rows);
  print_line();
  print_line(report["warnings"].empty() ? "Nothing needed mending." : paint(Tone::caution, "Mended or noticed"));
  for (const Json& warning : report["warnings"]) print_line("  " + text_of(warning));
}

int run(const Arguments& arguments) {
  const Json report = describe(read_trace(arguments.file, arguments.reading));
  if (arguments.json) {
    print_json(report);
  } else {
    print_report(report);
  }
  return exit_status::passed;
}

}  // namespace

Command trace_info_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {{"trace", "info"},
          "What a recording holds, and what had to be mended",
          "Examples:\n  softsim trace info take.bsor\n  softsim trace info dance.bvh --units cm",
          joined({{{"FILE", "", "A recording: BSOR, BVH or CSV", &arguments->file, true}},
                  reading_options(arguments->reading),
                  {json_option(arguments->json)}}),
          [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
