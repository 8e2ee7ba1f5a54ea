#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "phrases.hpp"
#include "progress_bar.hpp"
#include "shared_options.hpp"
#include "softsim/core/file.hpp"
#include "softsim/core/output_file.hpp"
#include "softsim/core/text.hpp"
#include "softsim/store/trace_file.hpp"
#include "softsim/trace/report.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

struct TraceConvertArguments {
  std::string file;
  std::string output;
  TraceOptions reading;
  bool json = false;
};

int run(const TraceConvertArguments& arguments) {
  require_distinct(arguments.output, std::array<std::filesystem::path, 1>{arguments.file});
  const Trace trace = parse_any_trace(read_file(arguments.file), arguments.file, arguments.reading);
  const Json report = with_progress([&](const Progress& progress) {
    write_trace(trace, arguments.output, progress);
    Json written{{"file", printable(arguments.output)}};
    written.update(describe(trace));
    return written;
  });
  present(report, arguments.json, [&] {
    print_assumptions(report);
    print_line(fmt::format("Wrote {}: {:.3f} s of {} from {}", text_of(report["file"]),
                           report["duration_s"].get<double>(), counted(trace.trackers.size(), "tracker"),
                           source_phrase(report)));
  });
  return exit_status::passed;
}

}  // namespace

Command trace_convert_command() {
  const auto arguments = std::make_shared<TraceConvertArguments>();
  return {{"trace", "convert"},
          "Store a recording, cleaned and in metres, as an HDF5 trace that needs no flags",
          "Examples:\n  softsim trace convert take.csv --axes unity -o take.h5\n"
          "  softsim trace convert take.bsor --from 30 --to 90 --low-pass 12 -o chorus.h5",
          joined({{{"FILE", "", "A recording", &arguments->file, true},
                   {"-o,--output", "FILE", "The HDF5 trace to write", &arguments->output, true}},
                  reading_options(arguments->reading, true),
                  {json_option(arguments->json)}}),
          [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
