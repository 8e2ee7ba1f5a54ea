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
      "Write a stored run as CSV, as test vectors for a port, or as an animated model",
      "Examples:\n  softsim export run.h5 -o run.csv\n  softsim export run.h5 --part hair -o vectors.json\n  softsim "
      "export run.h5 -o baked.glb",
      {{"RUN", "", "A run file", &arguments->run, true},
       {"-o,--output", "FILE", "The file to write", &arguments->output, true},
       {"--format", "csv|vectors|glb", "By default by the file's ending: .json is vectors, and .glb a model",
        &arguments->options.format},
       {"--part", "NAME", "Only this point or joint", &arguments->options.part},
       json_option(arguments->json)},
      [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
