#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "progress_bar.hpp"
#include "shared_options.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/synthetic.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

struct TraceGenerateArguments {
  std::vector<std::string> motions;
  std::string output;
  std::optional<double> seconds;
  std::optional<double> rate_hz;
  bool json = false;
};

int run(const TraceGenerateArguments& arguments) {
  SyntheticOptions options;
  if (!arguments.motions.empty()) options.motions = arguments.motions;
  options.seconds = arguments.seconds.value_or(options.seconds);
  options.rate_hz = arguments.rate_hz.value_or(options.rate_hz);
  const Json report = with_progress(
      [&](const Progress& progress) { return write_synthetic_trace(options, arguments.output, progress); });
  if (arguments.json) {
    print_json(report);
  } else {
    print_line(fmt::format("Wrote {}: a synthetic {} ({} frames at {} Hz, {:.1f} s)", printable(arguments.output),
                           fmt::join(options.motions, ", "), report["frames"].dump(), options.rate_hz,
                           report["duration_s"].get<double>()));
  }
  return exit_status::passed;
}

}  // namespace

Command trace_generate_command() {
  const auto arguments = std::make_shared<TraceGenerateArguments>();
  return {
      {"trace", "generate"},
      "Write a synthetic trace of a person as CSV",
      "Examples:\n  softsim trace generate -o demo.csv\n  softsim trace generate run stop --seconds 10 -o sprint.csv",
      {{"MOTION", "", "Any of walk, run, jump and stop, in order (default: all four)", &arguments->motions},
       {"-o,--output", "FILE", "The CSV file to write", &arguments->output, true},
       {"--seconds", "S", "How long each motion lasts (default: 6)", &arguments->seconds},
       {"--rate,--rate-hz", "HZ", "Frames a second (default: 90)", &arguments->rate_hz},
       json_option(arguments->json)},
      [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
