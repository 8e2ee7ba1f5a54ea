#include "softsim/probe/conservation.hpp"

#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "findings.hpp"
#include "phrases.hpp"
#include "progress_bar.hpp"
#include "shared_options.hpp"
#include "softsim/core/text.hpp"
#include "softsim/store/stored_run.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

struct Arguments {
  std::string target;
  InputFlags input;
  SceneFlags settings;
  EngineFlags engine;
  bool json = false;
};

void print_report(const Json& report, const std::string& target) {
  constexpr std::size_t most_points = 12;
  print_line(fmt::format("{} on {}", printable(target), source_phrase(report["source"])));
  print_line(fmt::format("{} at {} Hz, from the {} trajectory", counted(report["ticks"].get<std::size_t>(), "tick"),
                         report["rate_hz"].get<double>(), text_of(report["trajectory"])));
  print_assumptions(report["source"]);

  std::vector<Row> momentum{{"point", "axis"}};
  std::vector<Row> energy{{"point"}};
  momentum[0].insert(momentum[0].end(), momentum_terms.begin(), momentum_terms.end());
  energy[0].insert(energy[0].end(), energy_terms.begin(), energy_terms.end());
  for (Row* heading : {momentum.data(), energy.data()}) heading->insert(heading->end(), {"= change", "residual"});
  const Json& points = report["points"];
  for (std::size_t index = 0; index < std::min(points.size(), most_points); ++index) {
    const Json& point = points[index];
    for (std::size_t axis = 0; axis < 3; ++axis) {
      Row& row = momentum.emplace_back(Row{axis == 0 ? text_of(point["name"]) : "", std::string(axis_names[axis])});
      for (const Json& term : point["momentum_q8"]) row.push_back(term[axis].dump());
      row.insert(row.end(), {point["momentum_change_q8"][axis].dump(), point["momentum_residual_q8"][axis].dump()});
    }
    const auto rounded = [](const Json& value) { return fmt::format("{:.4g}", value.get<double>()); };
    Row& row = energy.emplace_back(Row{text_of(point["name"])});
    for (const Json& term : point["energy_q8"]) row.push_back(rounded(term));
    row.insert(row.end(), {rounded(point["energy_change_q8"]), rounded(point["energy_residual_q8"])});
  }
  print_line("\nMomentum of a unit mass, Q8/tick");
  print_table("llrrrrrrr", momentum);
  print_line("\nThe integrator's energy, (Q8/tick)²");
  print_table("lrrrrrrrrr", energy);
  if (points.size() > most_points)
    print_line(fmt::format("  and {} more, which --json lists", points.size() - most_points));
  print_line();
  print_ledger_verdict(report);
}

int run(const Arguments& arguments) {
  const q8::Engine engine = arguments.engine.resolved();
  const Json report = with_progress([&](const Progress& progress) {
    return conservation_of(arguments.target, arguments.settings.resolved(), arguments.input.resolved(), engine,
                           progress);
  });
  present(report, arguments.json, [&] { print_report(report, arguments.target); });
  return report["closes"].get<bool>() ? exit_status::passed : exit_status::check_failed;
}

}  // namespace

Command conservation_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {{"conservation"},
          "Momentum and energy ledgers of a scene or a stored run",
          "With neither --trace nor --ticks, a synthetic walk, run, jump and stop drives the scene.\n"
          "Exits 1 if a ledger does not close.\n\nExamples:\n"
          "  softsim conservation run.h5\n"
          "  softsim conservation body --trace take.bsor",
          joined({{{"SCENE_OR_RUN", "", "A JSON scene, a preset, or a run file", &arguments->target, true}},
                  arguments->input.options(),
                  arguments->settings.options(),
                  arguments->engine.options(),
                  {json_option(arguments->json)}}),
          [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
