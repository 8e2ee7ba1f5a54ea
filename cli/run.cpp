#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "findings.hpp"
#include "plot_flag.hpp"
#include "progress_bar.hpp"
#include "shared_options.hpp"
#include "softsim/core/output_file.hpp"
#include "softsim/core/text.hpp"
#include "softsim/store/write_run.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

struct Arguments {
  std::string scene;
  std::string output;
  std::optional<std::int64_t> every;
  InputFlags input;
  SceneFlags settings;
  EngineFlags engine;
  PlotFlag plot;
  bool json = false;
};

int run(const Arguments& arguments) {
  arguments.plot.require_possible(
      {arguments.scene, arguments.input.trace, arguments.input.reading.map, arguments.output});
  const RunOptions options{arguments.every.value_or(1), arguments.engine.resolved()};
  const Job job = prepare(arguments.settings.load(arguments.scene), arguments.input.resolved());
  std::optional<AtomicFile> scratch;  // A plot is drawn from a file, whether or not one is to be kept.
  if (arguments.output.empty() && !arguments.plot.file.empty()) scratch.emplace(arguments.plot.file);
  const std::string stored = scratch ? scratch->draft().string() : arguments.output;
  const Json findings = with_progress([&](const Progress& progress) {
    return stored.empty() ? probe_run(job, options, progress) : write_run(job, options, stored, progress);
  });
  present(findings, arguments.json, [&] {
    print_findings(findings);
    print_line(arguments.output.empty() ? "Nothing was stored. Add -o RUN.h5 to keep the trajectory."
                                        : fmt::format("Wrote {0}. To check it independently: softsim-oracle verify {0}",
                                                      printable(arguments.output)));
  });
  arguments.plot.draw_run(stored);
  return exit_status::passed;
}

}  // namespace

Command run_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {{"run"},
          "Simulate a scene on a recording, probe it, and store the run",
          "Examples:\n"
          "  softsim run body --trace take.bsor -o run.h5\n"
          "  softsim run scene.json --trace dance.bvh --from 10 --to 40 --breaks reseat --every 4 -o run.h5",
          joined({{{"SCENE", "", "A JSON scene, or the preset body", &arguments->scene, true},
                   {"-o,--output", "FILE", "The HDF5 run file to write", &arguments->output},
                   {"--every", "N", "Store every Nth tick of the trajectory. The probes still see them all",
                    &arguments->every}},
                  arguments->input.options(),
                  arguments->settings.options(),
                  arguments->engine.options(),
                  {arguments->plot.option(), json_option(arguments->json)}}),
          [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
