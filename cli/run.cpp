#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "findings.hpp"
#include "plot_flag.hpp"
#include "progress_bar.hpp"
#include "shared_options.hpp"
#include "softsim/core/output_file.hpp"
#include "softsim/core/text.hpp"
#include "softsim/store/checkpoint_folder.hpp"
#include "softsim/store/write_run.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

struct RunArguments {
  std::string scene;
  std::string output;
  std::optional<std::int64_t> every;
  std::optional<double> checkpoint_every_s;
  bool no_checkpoint = false;
  bool resume = false;
  bool no_model = false;
  InputFlags input;
  SceneFlags settings;
  EngineFlags engine;
  PlotFlag plot;
  bool json = false;
};

void require_sound_checkpoint_flags(const RunArguments& arguments) {
  if (arguments.output.empty() && (arguments.resume || arguments.checkpoint_every_s)) {
    throw Error(arguments.resume ? "--resume" : "--checkpoint-every", "a checkpoint is kept beside the run file",
                "Name one with -o");
  }
  if (arguments.no_checkpoint && arguments.checkpoint_every_s) {
    throw Error("--no-checkpoint", "it contradicts --checkpoint-every", "Give one");
  }
}

Json store_run(const Job& job, const RunOptions& options, const RunArguments& arguments) {
  ProgressBar bar;
  CheckpointOptions checkpoints{.resume = arguments.resume};
  if (!arguments.no_checkpoint) checkpoints.every_s = arguments.checkpoint_every_s.value_or(5);
  checkpoints.warn = [&](const std::string& text) {
    bar.clear();
    print_warning(text);
  };
  checkpoints.resumed = [&](std::int64_t tick) {
    bar.clear();
    print_note(fmt::format("resuming after tick {} of {}", tick, job.ticks));
  };
  try {
    return write_run(job, options, arguments.output, checkpoints, bar.listener());
  } catch (const Interrupted&) {
    bar.clear();
    if (CheckpointFolder(arguments.output).has_commit()) print_note("to go on, repeat the command with --resume");
    throw;
  }
}

int run(const RunArguments& arguments) {
  require_sound_checkpoint_flags(arguments);
  arguments.plot.require_possible({arguments.scene, arguments.input.trace, arguments.input.reading.map,
                                   arguments.input.frames.source, arguments.output});
  const RunOptions options{arguments.every.value_or(1), arguments.engine.resolved(), !arguments.no_model};
  const Job job = prepare(arguments.settings.load(arguments.scene), arguments.input.resolved());
  std::optional<AtomicFile> scratch;  // A plot is drawn from a file, whether or not one is to be kept.
  if (arguments.output.empty() && !arguments.plot.file.empty()) scratch.emplace(arguments.plot.file);
  const auto unstored = [&](const Progress& progress) {
    return scratch ? draft_run(job, options, *scratch, progress) : probe_run(job, options, progress);
  };
  const Json findings = arguments.output.empty() ? with_progress(unstored) : store_run(job, options, arguments);
  present(findings, arguments.json, [&] {
    print_findings(findings);
    print_line(arguments.output.empty() ? "Nothing was stored. Add -o RUN.h5 to keep the trajectory."
                                        : fmt::format("Wrote {0}. To check it independently: softsim-oracle verify {0}",
                                                      printable(arguments.output)));
  });
  arguments.plot.draw_run(scratch ? scratch->draft().string() : arguments.output);
  return exit_status::passed;
}

}  // namespace

Command run_command() {
  const auto arguments = std::make_shared<RunArguments>();
  return {
      {"run"},
      "Simulate a scene on a recording, probe it, and store the run",
      "Examples:\n"
      "  softsim run body --trace take.bsor -o run.h5\n"
      "  softsim run avatar.vrm --trace dance.bvh -o run.h5\n"
      "  softsim run vr-body --trace take.bsor --force 60\n"
      "  softsim run body --solver matched --trace take.bsor --frames hitching\n"
      "  softsim run scene.json --trace dance.bvh --from 10 --to 40 --breaks reseat --every 4 -o run.h5",
      joined(
          {{{"SCENE", "",
             "A JSON scene; a .vrm, .glb or .gltf model; or a preset: body, cluster, recoil, suspension, tissue or "
             "vr-body",
             &arguments->scene, true},
            {"-o,--output", "FILE", "The HDF5 run file to write", &arguments->output},
            {"--every", "N", "Store every Nth tick of the trajectory. The probes still see them all",
             &arguments->every},
            {"--resume", "", "Go on from the output's checkpoint, if it has one. The file is the same",
             &arguments->resume},
            {"--checkpoint-every,--checkpoint-every-s", "SECONDS",
             "How often to save the run in FILE.checkpoint, by the clock. Default: 5", &arguments->checkpoint_every_s},
            {"--no-checkpoint", "", "Save none, and need half the disk", &arguments->no_checkpoint},
            {"--no-model", "", "Keep a model's meshes and images out of the run file. export then bakes only its nodes",
             &arguments->no_model}},
           arguments->input.options(),
           arguments->settings.options(),
           arguments->input.frame_options(),
           arguments->engine.options(),
           {arguments->plot.option(), json_option(arguments->json)}}),
      [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
