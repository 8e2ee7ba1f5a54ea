#include "softsim/store/export.hpp"

#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "phrases.hpp"
#include "progress_bar.hpp"
#include "shared_options.hpp"
#include "softsim/core/text.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

struct ExportArguments {
  std::string run;
  std::string output;
  ExportOptions options;
  bool json = false;
};

int run(const ExportArguments& arguments) {
  const Json report = with_progress([&](const Progress& progress) {
    return export_run(arguments.run, arguments.output, arguments.options, progress);
  });
  present(report, arguments.json, [&] {
    if (report["format"] == "wav") {
      print_line(fmt::format("Wrote {}: {} in {:.2f} s, as {} samples at {} Hz. Their hash is {}.",
                             text_of(report["file"]), counted(report["strikes"].get<std::size_t>(), "contact"),
                             report["samples"].get<double>() / report["sample_rate_hz"].get<double>(),
                             report["samples"].dump(), report["sample_rate_hz"].dump(),
                             text_of(report["sample_hash"])));
      return;
    }
    if (report["format"] == "glb") {
      print_line(fmt::format("Wrote {}: ticks 0 to {}, as the animation \"softsim\".", text_of(report["file"]),
                             report["ticks"].dump()));
      return;
    }
    print_line(fmt::format("Wrote {}: ticks 0 to {} of {}, as {}.", text_of(report["file"]), report["ticks"].dump(),
                           counted(report["parts"].get<std::size_t>(), "point"),
                           report["format"] == "csv" ? "CSV" : "test vectors"));
    print_line(
        fmt::format("To compare a port's dump with the run: softsim diff {} DUMP.csv", printable(arguments.run)));
  });
  return exit_status::passed;
}

}  // namespace

Command export_command() {
  const auto arguments = std::make_shared<ExportArguments>();
  return {
      {"export"},
      "Write a stored run as CSV, as test vectors for a port, as an animated model, or as sound",
      "Examples:\n  softsim export run.h5 -o run.csv\n  softsim export run.h5 --part hair -o vectors.json\n  softsim "
      "export run.h5 -o baked.glb\n  softsim export run.h5 -o contacts.wav",
      {{"RUN", "", "A run file", &arguments->run, true},
       {"-o,--output", "FILE", "The file to write", &arguments->output, true},
       {"--format", "csv|vectors|glb|wav", "By default by the file's ending, with .json for vectors",
        &arguments->options.format},
       {"--part", "NAME", "Only this part", &arguments->options.part},
       {"--sample-rate,--sample-rate-hz", "HZ", "Of sound (default: 65536)", &arguments->options.sample_rate_hz},
       json_option(arguments->json)},
      [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
