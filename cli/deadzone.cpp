#include <memory>
#include <nlohmann/json.hpp>

#include "deadzone_text.hpp"
#include "plot_flag.hpp"
#include "progress_bar.hpp"
#include "shared_options.hpp"
#include "softsim/probe/atlas.hpp"
#include "softsim/probe/signal_rest.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

struct DeadzoneArguments {
  PlantFlags plant;
  std::string k;  ///< Lists for a plant, and ranges for the atlas.
  std::string c;
  SignalFlags signal;
  SignalRestOptions rest;
  EngineFlags engine;
  DeadzoneChoices choices;
  bool atlas = false;
  PlotFlag plot;
  bool json = false;
};

int run(DeadzoneArguments arguments) {
  arguments.plot.require_possible({arguments.plant.scene, arguments.signal.file});
  const char separator = arguments.atlas ? ':' : ',';
  if (!arguments.k.empty()) arguments.plant.plant.k = to_integers(arguments.k, separator, "--k");
  if (!arguments.c.empty()) arguments.plant.plant.c = to_integers(arguments.c, separator, "--c");
  if (arguments.atlas && !arguments.signal.file.empty())
    throw Error("--atlas", "a signal has no K or C to vary", "Leave one out");
  const std::optional<Signal> signal = arguments.signal.resolved(arguments.plant);
  require_one_kind(signal.has_value(), arguments.choices, arguments.rest);
  const std::size_t threads = arguments.engine.resolved().threads;
  const Json report = with_progress([&](const Progress& progress) {
    if (signal) return deadzone_report(*signal, arguments.rest, progress);
    if (arguments.atlas) return atlas_report(arguments.plant.gathered(), arguments.choices, threads, progress);
    return deadzone_report(arguments.plant.resolved(), arguments.choices.resolved(threads), progress);
  });
  present(report, arguments.json, [&] {
    if (signal) {
      print_signal_deadzone(report, *signal);
    } else {
      (arguments.atlas ? print_atlas : print_deadzone)(report);
    }
  });
  if (signal) {
    arguments.plot.draw("SignalDeadzone", report, [&] { return samples_to_json(*signal); });
  } else {
    arguments.plot.draw(arguments.atlas ? "Atlas" : "Deadzone", report);
  }
  return report.value("rests", true) ? exit_status::passed : exit_status::check_failed;
}

}  // namespace

Command deadzone_command() {
  const auto arguments = std::make_shared<DeadzoneArguments>();
  Options plant = for_points(arguments->plant.options());
  for (Option& option : plant) {
    if (option.names != "--k" && option.names != "--c") continue;
    option.target = option.names == "--k" ? &arguments->k : &arguments->c;
    option.help += ". With --atlas, FIRST:LAST[:STEP]";
  }
  DeadzoneChoices& choices = arguments->choices;
  return {{"deadzone"},
          "Whether a spring or a recorded signal comes to rest: limit cycles and sticking",
          "Exits 0 only if it rests. The atlas always exits 0.\n\nExamples:\n"
          "  softsim deadzone --preset skirt\n"
          "  softsim deadzone --k 60 --c 100 --clamp 2 --no-snap\n"
          "  softsim deadzone --atlas --k 280:320 --c 70:90 --clamp 5\n"
          "  softsim deadzone --signal dump.csv --column offset_y",
          joined({plant,
                  {{"--max-states", "N", "Give up past this many states on an axis, a byte each (default: 268435456)",
                    &choices.max_states},
                   {"--no-timing", "", "Leave out the worst time to rest, which takes far longer than the proof",
                    &choices.no_timing},
                   {"--kicks", "N", "Follow each kick from 1 to N Q8 a tick to its end (default: 600)", &choices.kicks},
                   {"--search", "N", "Random starts on several axes at once (default: 1000)", &choices.search},
                   {"--search-seed", "N", "Their seed (default: 1)", &choices.search_seed},
                   {"--atlas", "", "Draw which pairs of K and C rest (default: all, with a clamp of 2)",
                    &arguments->atlas}},
                  arguments->signal.options(),
                  {{"--rest", "VALUE", "Where the signal should end (default: 0)", &arguments->rest.rest},
                   {"--tolerance", "VALUE", "How far from there counts as rest", &arguments->rest.tolerance},
                   arguments->engine.threads_option(),
                   arguments->plot.option(),
                   json_option(arguments->json)}}),
          [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
