#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "findings.hpp"
#include "phrases.hpp"
#include "plot_flag.hpp"
#include "progress_bar.hpp"
#include "shared_options.hpp"
#include "softsim/store/stored_run.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

struct InfoArguments {
  std::string file;
  PlotFlag plot;
  bool json = false;
};

int run(const InfoArguments& arguments) {
  arguments.plot.require_possible({arguments.file});
  const Json report = with_progress([&](const Progress& progress) { return info_report(arguments.file, progress); });
  present(report, arguments.json, [&] {
    const auto every = report.at("every").get<std::int64_t>();

    print_line(fmt::format("{}: {}, format {}, written by softsim {}, {} stored", text_of(report["file"]),
                           text_of(report["format"]), report["format_version"].dump(),
                           text_of(report["softsim_version"]),
                           every == 1 ? "every tick" : fmt::format("one tick in {}", every)));
    print_findings(report);
  });
  arguments.plot.draw_run(arguments.file);
  return exit_status::passed;
}

}  // namespace

Command info_command() {
  const auto arguments = std::make_shared<InfoArguments>();
  return {{"info"},
          "What a run file holds, and its findings",
          "Exits 1 if the file has changed since it was written.\n\nExample:\n  softsim info run.h5",
          {{"RUN", "", "A run file", &arguments->file, true}, arguments->plot.option(), json_option(arguments->json)},
          [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
