#include "softsim/probe/conservation.hpp"

#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "findings.hpp"
#include "phrases.hpp"
#include "plot_flag.hpp"
#include "progress_bar.hpp"
#include "shared_options.hpp"
#include "softsim/core/text.hpp"
#include "softsim/store/stored_run.hpp"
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

constexpr std::size_t most_points = 12;

std::string holds_phrase(const Json& law) {
  return law["holds"].get<bool>() ? paint(Tone::good, "holds") : paint(Tone::bad, "fails");
}

void print_laws(const Json& plants) {
  std::vector<Row> laws{
      {"spring of", "passive", "worst gain", "bound", "on the clamp", "changing sides", "undamped twin", "drift"}};
  std::vector<Row> lags{{"spring of", "m/s", "x", "y", "z"}};
  for (std::size_t index = 0; index < std::min(plants.size(), most_points); ++index) {
    const Json& plant = plants[index];
    const Json& passivity = plant["passivity"];
    const bool is_tried = passivity["ticks"] != 0;
    std::string passive = is_tried ? holds_phrase(passivity) : "no free damped tick";
    if (!passivity["stable"].get<bool>()) passive = paint(Tone::bad, "unstable");
    laws.push_back({points_phrase(plant["points"]), passive, is_tried ? figure(passivity["gain_q8"], 3) : "-",
                    is_tried ? figure(passivity["bound_q8"], 3) : "-", figure(passivity["clamp_gain_q8"], 3),
                    figure(passivity["branch_gain_q8"], 3), holds_phrase(plant["undamped"]),
                    fmt::format("{:.3f}%", 100 * plant["undamped"]["drift"].get<double>())});
    for (const Json& lag : plant["lag"]) {
      if (lag["axis"] == "x") lags.push_back({points_phrase(plant["points"]), figure(lag["speed_m_s"])});
      const auto shown = [](const Json& metres) { return metres.is_null() ? "-" : millimetres(metres); };
      lags.back().push_back(fmt::format("{} ({}){}", shown(lag["measured_m"]), shown(lag["predicted_m"]),
                                        lag["clamp_share"] == 0 ? "  " : " *"));
    }
  }
  print_line(
      "\nThe most energy that a tick gains with a still anchor, (Q8/tick)². Only a tick off the clamp has a bound");
  print_table("llrrrrlr", laws);
  print_line(
      "\nLag behind a steadily moving anchor, mm: measured (predicted). Negative is ahead, and * is on the clamp");
  print_table("lrrrr", lags);
}

void print_law_verdict(const Json& report) {
  if (report["holds"].get<bool>()) {
    print_line(fmt::format("The laws {}, and every tick is the same when moved 100 km or mirrored.",
                           paint(Tone::good, "hold")));
    return;
  }
  const auto complain = [](const Json& name, std::string_view what) {
    print_line(fmt::format("{} {} {}.", paint(Tone::bad, "A law fails."), text_of(name), what));
  };
  for (const Json& plant : report["plants"]) {
    if (plant["holds"].get<bool>()) continue;
    const Json& passivity = plant["passivity"];
    const std::string_view damped = passivity["stable"].get<bool>()
                                        ? "gains more than rounding can give"
                                        : "is unstable, so nothing but the clamp bounds its motion";
    complain(plant["plant"]["name"],
             passivity["holds"].get<bool>() ? "does not keep going without its damper" : damped);
    return;
  }
  const auto point =
      std::ranges::find_if(report["points"], [](const Json& each) { return each["invariance"]["holds"] == false; });
  complain((*point)["name"], "moves differently when it is moved or mirrored");
}

void print_conservation(const Json& report, const std::string& target) {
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
  print_laws(report["plants"]);
  print_line();
  print_ledger_verdict(report);
  print_law_verdict(report);
}

int run(const ConservationArguments& arguments) {
  arguments.plot.require_possible({arguments.target, arguments.input.trace, arguments.input.reading.map});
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
                  arguments->settings.options(),
                  arguments->engine.options(),
                  {{"--speed,--speed-m-s", "M/S", "Measure the lag at this speed (default: 1.4 and 3)",
                    &arguments->speed_m_s},
                   arguments->plot.option(),
                   json_option(arguments->json)}}),
          [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
