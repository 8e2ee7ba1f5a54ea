#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "phrases.hpp"
#include "shared_options.hpp"
#include "softsim/core/file.hpp"
#include "softsim/core/text.hpp"
#include "softsim/store/trace_file.hpp"
#include "softsim/trace/report.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

struct TraceInfoArguments {
  std::string file;
  TraceOptions reading;
  bool json = false;
};

std::string position_phrase(const Json& position) {
  return fmt::format("{:7.3f}", fmt::join(position.get<std::vector<double>>(), " "));
}

/// As JSON, with each list of columns on one line.
// NOLINTNEXTLINE(misc-no-recursion): a mapping is three deep.
void print_mapping(const Json& value, const std::string& indent, const std::string& key, std::string_view comma) {
  const auto text = [](const Json& each) { return each.dump(); };
  if (value.is_array()) {
    std::vector<std::string> items(value.size());
    std::ranges::transform(value, items.begin(), text);
    print_line(fmt::format("{}{}[{}]{}", indent, key, fmt::join(items, ", "), comma));
  } else if (value.is_object()) {
    print_line(indent + key + "{");
    std::size_t left = value.size();
    for (const auto& item : value.items())
      print_mapping(item.value(), indent + "  ", text(item.key()) + ": ", --left > 0 ? "," : "");
    print_line(fmt::format("{}}}{}", indent, comma));
  } else {
    print_line(fmt::format("{}{}{}{}", indent, key, text(value), comma));
  }
}

void print_trace_info(const Json& report) {
  print_line(source_phrase(report));
  print_line(fmt::format("{:.3f} s at a median {:.2f} Hz; read in {} with {} axes", report["duration_s"].get<double>(),
                         report["median_rate_hz"].get<double>(), text_of(report["units"]), text_of(report["axes"])));
  print_line(fmt::format("Steps of {:.4g} to {:.4g} ms: a mean {:.2f} Hz, with a jitter of {:.3f} ms",
                         1000 * report["shortest_step_s"].get<double>(), 1000 * report["longest_step_s"].get<double>(),
                         report["mean_rate_hz"].get<double>(), 1000 * report["jitter_s"].get<double>()));
  print_assumptions(report);
  std::vector<Row> rows{{"tracker", "in the file", "samples", "rotation", "first, m (x, y, z)", "last, m (x, y, z)"}};
  for (const auto& [name, tracker] : report["trackers"].items()) {
    rows.push_back({name, text_of(tracker["name_in_file"]), tracker["samples"].dump(),
                    tracker["has_rotation"].get<bool>() ? "yes" : "no", position_phrase(tracker["first_m"]),
                    position_phrase(tracker["last_m"])});
  }
  print_line();
  print_table("llrlrr", rows);
  for (const Json& grip : report["grips"]) {
    print_line(fmt::format("  {} is the grip of {}, with {}", in_quotes(grip["column"].get<std::string>()),
                           text_of(grip["tracker"]), counted(grip["presses"].get<std::size_t>(), "squeeze")));
  }
  print_line();
  print_line(report["warnings"].empty() ? "Nothing needed mending." : paint(Tone::caution, "Mended or noticed"));
  for (const Json& warning : report["warnings"]) print_line("  " + text_of(warning));
  if (report["mapping"].is_null()) return;
  print_line();
  print_line("The mapping. To change it, save it as a file, edit it, and give it with --map:");
  print_mapping(report["mapping"], "", "", "");
}

int run(const TraceInfoArguments& arguments) {
  const Json report = describe(parse_any_trace(read_file(arguments.file), arguments.file, arguments.reading));
  if (arguments.json) {
    print_json(report);
  } else {
    print_trace_info(report);
  }
  return exit_status::passed;
}

}  // namespace

Command trace_info_command() {
  const auto arguments = std::make_shared<TraceInfoArguments>();
  return {{"trace", "info"},
          "What a recording holds, and what had to be mended",
          "Examples:\n  softsim trace info take.bsor\n  softsim trace info log.csv --axes unity\n  softsim trace info "
          "log.txt --map columns.json",
          joined({{{"FILE", "", "A recording: a table, BSOR, BVH, glTF, VRMA, Motive, Vicon, TRC or a converted trace",
                    &arguments->file, true}},
                  reading_options(arguments->reading, true),
                  {json_option(arguments->json)}}),
          [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
