#include "softsim/probe/ringdown.hpp"

#include <memory>
#include <nlohmann/json.hpp>

#include "chain_text.hpp"
#include "plot_flag.hpp"
#include "progress_bar.hpp"
#include "ringdown_text.hpp"
#include "shared_options.hpp"
#include "softsim/probe/chain_ringdown.hpp"
#include "softsim/probe/signal_ringdown.hpp"
#include "softsim/probe/tissue_ringdown.hpp"
#include "terminal.hpp"
#include "tissue_text.hpp"

namespace softsim::cli {
namespace {

struct RingdownArguments {
  PlantFlags plant;
  SignalFlags signal;
  RingdownOptions options;
  PlotFlag plot;
  bool json = false;
};

int run(const RingdownArguments& arguments) {
  arguments.plot.require_possible({arguments.plant.scene, arguments.signal.file});
  const std::optional<Signal> signal = arguments.signal.resolved(arguments.plant);
  const PlantOptions plant = arguments.plant.gathered();
  if (is_of_tissue(plant)) {
    const Json report = with_progress(
        [&](const Progress& progress) { return tissue_ringdown_report(plant, arguments.options, progress); });
    present(report, arguments.json, [&] { print_tissue_ringdown(report); });
    arguments.plot.draw("TissueRingdown", report);
    return report["status"] == "unstable" ? exit_status::check_failed : exit_status::passed;
  }
  if (plant.scene && is_of_chains(*plant.scene, plant.part)) {
    const Json report = with_progress(
        [&](const Progress& progress) { return chain_ringdown_report(plant, arguments.options, progress); });
    present(report, arguments.json, [&] { print_chain_ringdown(report); });
    arguments.plot.draw("ChainRingdown", report);
    return exit_status::passed;
  }
  std::vector<double> fitted;
  const Json report = signal ? with_progress([&](const Progress& progress) {
    return ringdown_report(*signal, arguments.options, progress, &fitted);
  })
                             : ringdown_report(make_plant(plant), arguments.options);
  present(report, arguments.json, [&] { signal ? print_signal_ringdown(report, *signal) : print_ringdown(report); });
  if (signal) {
    arguments.plot.draw("SignalRingdown", report, [&] { return samples_to_json(*signal, fitted); });
  } else {
    arguments.plot.draw("Ringdown", report);
  }
  return report["status"] == "unstable" ? exit_status::check_failed : exit_status::passed;
}

}  // namespace

Command ringdown_command() {
  const auto arguments = std::make_shared<RingdownArguments>();
  RingdownOptions& options = arguments->options;
  return {
      {"ringdown"},
      "Frequency and damping of a spring or a recorded signal, with error bars",
      "Exits 1 if the motion is unstable.\n\nExamples:\n"
      "  softsim ringdown --preset hair --amplitudes\n"
      "  softsim ringdown --frequency 4 --zeta 0.48 --clamp 2\n"
      "  softsim ringdown --frequency 4 --zeta 0.48 --solver matched --rate 90\n"
      "  softsim ringdown scene.json --part ponytail --kick 100\n"
      "  softsim ringdown avatar.vrm --rate 144\n"
      "  softsim ringdown tissue\n"
      "  softsim ringdown --signal decay.csv --column angle",
      joined(
          {arguments->plant.options(),
           {{"--axis", "x|y|z", "The axis to set in motion (default: y)", &options.axis},
            {"--protocol", "NAME", "release (default) or kick", &options.protocol},
            {"--side", "NAME", "positive, negative or both (default: positive; both if the sides differ)",
             &options.side},
            {"--amplitude,--amplitude-q8", "Q8",
             "The size of the first swing (default: 90% of the clamp, or 50 mm if matched)", &options.amplitude_q8},
            {"--kick,--kick-q8", "Q8", "Kick with this speed, in Q8 a tick", &options.kick_q8},
            {"--amplitudes", "[Q8,...]", "Also give frequency and damping against amplitude", &options.amplitudes_q8}},
           arguments->signal.options(),
           {{"--modes", "1..4", "How many modes the signal has (default: as many as stand out)", &options.modes},
            arguments->plot.option(),
            json_option(arguments->json)}}),
      [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
