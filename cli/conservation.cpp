#include "softsim/probe/conservation.hpp"

#include <memory>
#include <nlohmann/json.hpp>

#include "conservation_text.hpp"
#include "plot_flag.hpp"
#include "progress_bar.hpp"
#include "shared_options.hpp"
#include "softsim/store/stored_conservation.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

struct ConservationArguments {
  std::string target;
  InputFlags input;
  SceneFlags settings;
  EngineFlags engine;
  std::optional<double> speed_m_s;
  PlotFlag plot;
  bool json = false;
};

int run(const ConservationArguments& arguments) {
  arguments.plot.require_possible(
      {arguments.target, arguments.input.trace, arguments.input.reading.map, arguments.input.frames.source});
  const ConservationOptions options{arguments.engine.resolved(), arguments.speed_m_s};
  const Json report = with_progress([&](const Progress& progress) {
    return conservation_of(arguments.target, arguments.settings.resolved(), arguments.input.resolved(), options,
                           progress);
  });
  present(report, arguments.json, [&] { print_conservation(report, arguments.target); });
  arguments.plot.draw("Conservation", report);
  return report["passed"].get<bool>() ? exit_status::passed : exit_status::check_failed;
}

}  // namespace

Command conservation_command() {
  const auto arguments = std::make_shared<ConservationArguments>();
  return {{"conservation"},
          "Momentum and energy ledgers, passivity, invariance and lag, of a scene or a stored run",
          "With neither --trace nor --ticks, a synthetic walk, run, jump and stop drives the scene.\n"
          "Exits 1 if a ledger does not close or a law fails.\n\nExamples:\n"
          "  softsim conservation run.h5\n"
          "  softsim conservation body --trace take.bsor",
          joined({{{"SCENE_OR_RUN", "", "A JSON scene, a preset, or a run file", &arguments->target, true}},
                  arguments->input.options(),
                  for_points(arguments->settings.options()),
                  arguments->input.frame_options(),
                  arguments->engine.options(),
                  {{"--speed,--speed-m-s", "M/S", "Measure the lag at this speed (default: 1.4 and 3)",
                    &arguments->speed_m_s},
                   arguments->plot.option(),
                   json_option(arguments->json)}}),
          [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
