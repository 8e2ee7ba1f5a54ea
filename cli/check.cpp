#include "softsim/probe/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include "chain_text.hpp"
#include "phrases.hpp"
#include "plot_flag.hpp"
#include "progress_bar.hpp"
#include "shared_options.hpp"
#include "softsim/core/text.hpp"
#include "softsim/probe/junit.hpp"
#include "terminal.hpp"
#include "vr_text.hpp"

namespace softsim::cli {
namespace {

struct CheckArguments {
  std::string scene;
  std::string junit;
  std::optional<std::int64_t> max_states;
  std::optional<std::int64_t> search;
  InputFlags input;
  SceneFlags settings;
  EngineFlags engine;
  bool all = false;
  PlotFlag plot;
  bool json = false;
};

std::string range_phrase(const Json& limit) {
  if (limit[0].is_null()) return "at most " + figure(limit[1]);
  return limit[1].is_null() ? "at least " + figure(limit[0]) : "within " + figure(limit[0]) + " to " + figure(limit[1]);
}

Row row_for(const Json& check) {
  const std::string name = text_of(check["name"]);
  if (check["status"] == "passed") {
    return {paint(Tone::good, "pass"), name,
            check["value"].is_boolean() ? "" : figure(check["value"]) + " is " + range_phrase(check["limit"])};
  }
  const std::string miss = printable(describe_miss(check));
  if (check["status"] == "waived")
    return {paint(Tone::caution, "waived"), name, miss + ". " + text_of(check["reason"])};
  return {paint(Tone::bad, check["status"] == "failed" ? "FAIL" : "ERROR"), name, miss};
}

void print_check(const Json& report, bool all) {
  constexpr std::size_t most_rows = 60;
  print_line(subject_phrase(report));
  print_assumptions(report["source"]);
  if (report.contains("vr")) print_vr_body(report["vr"]);
  if (report.contains("rig")) print_rig(report["rig"], report["source"]);
  std::vector<const Json*> shown;
  for (const Json& check : report["checks"]) {
    if (all || check["status"] != "passed") shown.push_back(&check);
  }
  if (!all) std::ranges::stable_partition(shown, [](const Json* check) { return (*check)["status"] != "waived"; });
  std::vector<Row> rows{{"", "check", "found"}};
  for (const Json* check : shown) {
    if (all || rows.size() <= most_rows) rows.push_back(row_for(*check));
  }
  if (!shown.empty()) {
    print_line();
    print_table("lll", rows);
  }
  if (shown.size() >= rows.size())
    print_line(fmt::format("  and {} more, which --all lists", shown.size() + 1 - rows.size()));

  const Json& counts = report["counts"];
  const bool passed = report["passed"].get<bool>();
  const std::size_t stale = report["stale_waivers"].size();
  print_line(fmt::format("\n{} Of {}: {} passed, {} missed a limit, {} could not be measured, {} waived.{}",
                         passed ? paint(Tone::good, "Passed.") : paint(Tone::bad, "Failed."),
                         counted(report["checks"].size(), "check"), counts["passed"].dump(), counts["failed"].dump(),
                         counts["error"].dump(), counts["waived"].dump(),
                         stale == 0 ? "" : " Remove or mend " + counted(stale, "stale waiver") + "."));
  const auto miss = std::ranges::find_if(shown, [](const Json* check) { return (*check)["status"] == "failed"; });
  if (miss != shown.end() && report.contains("rig")) print_chain_advice(report);
  if (miss != shown.end()) {
    print_line(fmt::format(R"(To accept a miss, add to {}: "waivers": [{{"check": {}, "reason": "..."}}])",
                           report.contains("rig") ? R"(a scene that has the "model" or the chains)" : "the scene",
                           (**miss)["name"].dump()));
  }
}

int run(const CheckArguments& arguments) {
  withdraw_junit(arguments.junit);
  arguments.plot.require_possible(
      {arguments.scene, arguments.input.trace, arguments.input.reading.map, arguments.junit});
  const CheckOptions options{arguments.engine.resolved(), arguments.max_states, arguments.search, arguments.junit};
  const Json report = with_progress([&](const Progress& progress) {
    return check_report(arguments.settings.load(arguments.scene), arguments.input.resolved(), options, progress);
  });
  present(report, arguments.json, [&] { print_check(report, arguments.all); });
  arguments.plot.draw("Check", report);
  return report["passed"].get<bool>() ? exit_status::passed : exit_status::check_failed;
}

}  // namespace

Command check_command() {
  const auto arguments = std::make_shared<CheckArguments>();
  return {{"check"},
          "Run every probe that applies against a scene's limits: a gate for CI",
          "With neither --trace nor --ticks, a synthetic walk, run, jump and stop drives the scene.\n"
          "Exits 1 if a limit is missed and not waived, or a metric cannot be measured.\n"
          "A point of your own has no limit on how it rings until its scene gives one, as in\n"
          "  \"limits\": {\"tail\": {\"natural_hz\": [5.2, 5.5], \"zeta\": [0.05, 0.1]}}\n\nExamples:\n"
          "  softsim check avatar.vrm --trace dance.bvh\n"
          "  softsim check body --all\n"
          "  softsim check scene.json --trace take.bsor --junit report.xml",
          joined({{{"SCENE", "", "A JSON scene; a .vrm, .glb or .gltf model; or a preset such as body or vr-body",
                    &arguments->scene, true},
                   {"--junit", "FILE", "Write the report as JUnit XML too", &arguments->junit},
                   {"--all", "", "List the checks that pass too", &arguments->all},
                   {"--max-states", "N", "As for deadzone", &arguments->max_states},
                   {"--search", "N", "As for deadzone: rest is proved for one axis, and only searched on several",
                    &arguments->search}},
                  arguments->input.options(),
                  arguments->settings.options(),
                  arguments->engine.options(),
                  {arguments->plot.option(), json_option(arguments->json)}}),
          [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
