#include "softsim/probe/detail.hpp"

#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "bulk_text.hpp"
#include "phrases.hpp"
#include "plot_flag.hpp"
#include "progress_bar.hpp"
#include "shared_options.hpp"
#include "softsim/core/text.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

struct DetailArguments {
  std::string scene;
  InputFlags input;
  SceneFlags settings;
  std::string distances;
  std::string sizes;
  DetailOptions options;
  PlotFlag plot;
  bool json = false;
};

std::string thousandths(const Json& value) { return value.is_null() ? "-" : millimetres(value); }

void print_level_table(const Json& report) {
  std::vector<Row> rows{{"part", "level", "joints", "checks", "time", "error mm: RMS", "peak", "pop mm: RMS", "peak"}};
  for (const Json& part : report["parts"]) {
    if (std::ranges::none_of(report["levels"], [&](const Json& level) { return level["part"] == part["name"]; }))
      continue;
    rows.push_back({text_of(part["name"]), "fine", part["joints"].dump(), part["checks"].dump(), "100%"});
    for (const Json& level : report["levels"]) {
      if (level["part"] != part["name"]) continue;
      rows.push_back({"", text_of(level["level"]), level["joints"].dump(), level["checks"].dump(),
                      percent_figure(level["time_share"]), thousandths(level["error_rms_m"]),
                      thousandths(level["error_peak_m"]), thousandths(level["pop_rms_m"]),
                      thousandths(level["pop_peak_m"])});
    }
  }
  print_line(fmt::format("\nEach part at each level, with the others fine. All fine, a tick takes {:.3g} µs",
                         1e6 * report["fine_tick_s"].get<double>()));
  print_table("llrrrrrrr", rows);
  print_line(
      fmt::format("  The error is from the fine motion, after {} of that. A pop is the furthest jump that a change to "
                  "or\n  from fine would give.",
                  counted(report["lead_in_ticks"].get<std::size_t>(), "tick")));
}

void print_own_levels(const Json& run) {
  print_changes(run);
  std::vector<Row> rows{{"part", "ticks at each level", "error mm: RMS", "peak", "peak pop mm"}};
  for (const Json& part : run["parts"]) {
    if (rows.size() > 18) break;
    std::vector<std::string> spells;
    for (const auto& [level, ticks] : part["ticks"].items())
      spells.push_back(fmt::format("{} {}", ticks.dump(), level));
    rows.push_back({text_of(part["name"]), fmt::format("{}", fmt::join(spells, ", ")), thousandths(part["error_rms_m"]),
                    thousandths(part["error_peak_m"]), thousandths(part["pop_m"])});
  }
  print_line();
  print_table("llrrr", rows);
  const double saved = 1 - run["time_share"].get<double>();
  print_line(fmt::format("\nThese levels {} {:.0f}% of the time, and the greatest pop is {} mm.",
                         saved < 0 ? "add" : "save", 100 * std::abs(saved), millimetres(run["pop_m"])));
}

void print_crowd(const Json& crowd, const Json& budget) {
  print_line(fmt::format("\nA crowd of {}, {:g} m apart, for {}. The observer walks out from its middle",
                         crowd["count"].dump(), crowd["spacing_m"].get<double>(),
                         counted(crowd["ticks"].get<std::size_t>(), "tick")));
  std::vector<Row> rows{{"level", "parts", "error mm: RMS", "peak", "as seen, mrad: RMS", "peak"}};
  const auto add_row = [&](std::string label, std::string count, const Json& of, const std::string& name) {
    rows.push_back({std::move(label), std::move(count), thousandths(of[name + "_rms_m"]),
                    thousandths(of[name + "_peak_m"]), thousandths(of[name + "_rms_rad"]),
                    thousandths(of[name + "_peak_rad"])});
  };
  for (const Json& level : crowd["levels"]) {
    add_row(text_of(level["level"]), fmt::format("{:.1f}", level["mean_count"].get<double>()), level, "error");
  }
  add_row("all", "", crowd, "error");
  add_row("pops", crowd["changes"].dump(), crowd, "pop");
  print_table("lrrrrr", rows);
  const auto spent = [&](const std::string& key) {
    return fmt::format("{} {}{}", crowd["peak_" + key].dump(), key,
                       budget[key].is_null() ? "" : " of " + budget[key].dump());
  };
  print_line(fmt::format("\nIt uses at most {} and {}.", spent("joints"), spent("checks")));
  print_line(fmt::format("A tick takes {:.3g} ms, and {:.3g} ms with all fine: {:.1f} times as fast.",
                         1000 * crowd["tick_s"].get<double>(), 1000 * crowd["fine_tick_s"].get<double>(),
                         crowd["speedup"].get<double>()));
}

void print_detail(const Json& report) {
  print_line(subject_phrase(report));
  print_line(
      fmt::format("{} at {} Hz", counted(report["ticks"].get<std::size_t>(), "tick"), report["rate_hz"].get<double>()));
  print_assumptions(report["source"]);
  if (!report["crowd"].is_null()) {
    print_crowd(report["crowd"], report["settings"]["budget"]);
    return;
  }
  print_level_table(report);
  if (report["run"].is_null()) {
    print_line("\nTo try a policy, give --distances or a budget. For many of them at once, give --crowd 1000.");
  } else {
    print_own_levels(report["run"]);
  }
}

int run(DetailArguments arguments) {
  arguments.plot.require_possible({arguments.scene, arguments.input.trace, arguments.input.reading.map});
  arguments.options.distances_m = to_reals(arguments.distances, ',', "--distances");
  arguments.options.sizes_rad = to_reals(arguments.sizes, ',', "--sizes");
  arguments.options.engine = EngineFlags{}.resolved();
  const Json report = with_progress([&](const Progress& progress) {
    return detail_report(arguments.settings.load(arguments.scene), arguments.input.resolved(), arguments.options,
                         progress);
  });
  present(report, arguments.json, [&] { print_detail(report); });
  arguments.plot.draw("Detail", report);
  return exit_status::passed;
}

}  // namespace

Command detail_command() {
  const auto arguments = std::make_shared<DetailArguments>();
  DetailOptions& options = arguments->options;
  return {
      {"detail"},
      "What cheaper detail levels save in time, and cost in error and visible pops",
      "With neither --trace nor --ticks, a synthetic walk, run, jump and stop drives the scene.\n\nExamples:\n"
      "  softsim detail avatar.vrm --trace dance.bvh\n"
      "  softsim detail avatar.vrm --trace dance.bvh --crowd 1000 --budget-joints 8000\n"
      "  softsim detail tissue --distances 2,4,8\n"
      "  softsim detail cluster --ticks 600",
      joined(
          {{{"SCENE", "", "A JSON scene, a model, or a preset such as tissue or cluster", &arguments->scene, true},
            {"--distances,--distances-m", "M,...", "Up to three, past each of which a part drops a level",
             &arguments->distances},
            {"--sizes,--sizes-rad", "RAD,...", "The same as apparent sizes, from the largest", &arguments->sizes},
            {"--hysteresis", "SHARE", "How far past one a part must be to change (default: 0.1)", &options.hysteresis},
            {"--budget-joints", "N", "The most joints that all parts may step in a tick", &options.budget_joints},
            {"--budget-checks", "N", "The same for checks against colliders", &options.budget_checks},
            {"--crowd", "N", "Step this many copies under one policy (default distances: 5,10,20)", &options.crowd},
            {"--spacing,--spacing-m", "M", "Between a crowd's members (default: 1.5)", &options.spacing_m},
            {"--duration,--duration-s", "S", "Of the recording that each member plays (default: 5)",
             &options.duration_s}},
           arguments->input.options(),
           arguments->settings.options(),
           {arguments->plot.option(), json_option(arguments->json)}}),
      [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
