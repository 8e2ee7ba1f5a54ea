#include "softsim/probe/rates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>

#include "chain_text.hpp"
#include "phrases.hpp"
#include "plot_flag.hpp"
#include "progress_bar.hpp"
#include "shared_options.hpp"
#include "softsim/core/text.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

struct RatesArguments {
  std::string scene;
  std::string rates;
  RatesOptions options;
  InputFlags input;
  SceneFlags settings;
  EngineFlags engine;
  PlotFlag plot;
  bool json = false;
};

/// The one that has the greatest error in most settings.
std::size_t hardest_point(const Json& settings) {
  std::map<std::size_t, int> worst_in;
  for (const Json& setting : settings) {
    const Json& points = setting["points"];
    const auto worst = std::ranges::max_element(points, {}, [](const Json& point) {
      return point["error_share"].is_null() ? 0 : point["error_share"].get<double>();
    });
    ++worst_in[static_cast<std::size_t>(worst - points.begin())];
  }
  return std::ranges::max_element(worst_in, {}, [](const auto& each) { return each.second; })->first;
}

std::string percent(const Json& share) {
  const double value = 100 * share.get<double>();
  return fmt::format("{:.{}f}%", value, value < 1 ? 2 : 1);
}

std::string setting_phrase(const Json& setting) {
  return fmt::format("{} Hz with {}", figure(setting["rate_hz"], 6),
                     counted(setting["substeps"].get<std::size_t>(), "sub-step"));
}

Row setting_row(const Json& setting, std::size_t point, bool is_cheapest) {
  const Json& delivered = setting["points"][point]["delivered"];
  const bool is_measured = !delivered["measured"].is_null();
  Row row{figure(setting["rate_hz"], 6), setting["substeps"].dump(),
          is_measured ? fmt::format("{:.3f}", delivered["measured"]["natural_hz"].get<double>())
                      : text_of(delivered["status"]),
          is_measured ? fmt::format("{:.4f}", delivered["measured"]["zeta"].get<double>()) : ""};
  if (setting["status"] == "refused") {
    row.resize(9, "-");
  } else {
    const auto in_mm = [&](const char* key) { return fmt::format("{:.2f}", 1000 * setting[key].get<double>()); };
    row.insert(row.end(), {percent(setting["error_share"]), in_mm("rms_error_m"), in_mm("peak_error_m"),
                           fmt::format("{:.0f}", setting["peak_acceleration_m_s2"].get<double>()),
                           fmt::format("{:.0f}", setting["cost_ns"].get<double>())});
  }
  if (setting["status"] != "ok") row.push_back(paint(Tone::bad, text_of(setting["status"])));
  if (setting["within"] == true) row.push_back(paint(Tone::good, is_cheapest ? "cheapest" : "within"));
  return row;
}

void print_orders(const Json& orders, const char* held, std::string_view lead) {
  std::vector<std::string> parts;
  for (const Json& each : orders) {
    if (each["order"].is_null()) continue;
    parts.push_back(
        fmt::format("{:.1f} at {}", std::round(10 * each["order"].get<double>()) / 10 + 0.0, figure(each[held], 6)));
  }
  if (!parts.empty()) print_line(fmt::format("{}: {}", lead, fmt::join(parts, ", ")));
}

void print_choice(const Json& report) {
  const Json& settings = report["settings"];
  const bool is_share = report["tolerance_m"].is_null();
  const char* const key = is_share ? "error_share" : "rms_error_m";
  const auto shown = [&](const Json& error) {
    return is_share ? percent(error) : figure(1000 * error.get<double>(), 3) + " mm";
  };
  const std::string tolerance = shown(report[is_share ? "tolerance" : "tolerance_m"]);
  if (!report["cheapest"].is_null()) {
    const Json& best = settings[report["cheapest"].get<std::size_t>()];
    print_line(fmt::format("{} {}: {}. Its error is {}, for {} sub-steps a second for each point.",
                           paint(Tone::good, "Cheapest within"), tolerance, setting_phrase(best), shown(best[key]),
                           figure(best["substeps_per_s"], 6)));
    return;
  }
  const Json& nearest = *std::ranges::min_element(
      settings, {}, [&](const Json& each) { return each["status"] == "ok" ? each[key].get<double>() : HUGE_VAL; });
  print_line(fmt::format("{} {}. {}", paint(Tone::bad, "No setting is within"), tolerance,
                         nearest["status"] == "ok"
                             ? fmt::format("The nearest is {}, at {}.", setting_phrase(nearest), shown(nearest[key]))
                             : "Each is unstable or refused."));
}

void print_rates(const Json& report) {
  const Json& settings = report["settings"];
  const std::size_t point = hardest_point(settings);
  const Json& reference = report["reference"];
  print_line(subject_phrase(report));
  print_line(fmt::format("{} for {:.1f} s, against the matched solver at {} Hz",
                         counted(reference["points"].size(), "point"), report["duration_s"].get<double>(),
                         figure(reference["rate_hz"], 6)));
  print_assumptions(report["source"]);
  std::vector<Row> rows{
      {"ticks, Hz", "sub-steps", "rings at Hz", "ζ", "error", "RMS mm", "peak mm", "peak m/s²", "ns each", ""}};
  for (const Json& setting : settings)
    rows.push_back(setting_row(setting, point, report["cheapest"] == rows.size() - 1));
  print_line();
  print_table("rrrrrrrrrl", rows);
  const Json& focus = reference["points"][point];
  print_line(fmt::format(
      "\nThe ringdown is that of {} on y. The other figures are the worst of any point, and the error is its RMS as a\n"
      "share of that point's swing. Halving the reference's rate moves {} by {} mm, in a swing of {} mm.",
      text_of(focus["name"]), text_of(focus["name"]), figure(1000 * focus["own_error_m"].get<double>(), 2),
      millimetres(focus["swing_m"])));
  print_orders(report["order_by_substeps"], "substeps", "Order of convergence in the tick rate, by sub-steps");
  print_orders(report["order_by_rate"], "rate_hz", "Order of convergence in the sub-steps, by Hz");
  const auto refused = std::ranges::find_if(settings, [](const Json& each) { return each["status"] == "refused"; });
  if (refused != settings.end())
    print_line(fmt::format("{} is refused at {}", setting_phrase(*refused), text_of((*refused)["refusal"])));
  print_line();
  print_choice(report);
}

int run(RatesArguments arguments) {
  arguments.plot.require_possible({arguments.scene, arguments.input.trace, arguments.input.reading.map});
  arguments.options.rates_hz = to_reals(arguments.rates, ',', "--rates");
  arguments.options.engine = arguments.engine.resolved();
  const Scene scene = arguments.settings.load(arguments.scene);
  const Json report = with_progress([&](const Progress& progress) {
    return rates_report(scene, arguments.input.resolved(), arguments.options, progress);
  });
  present(report, arguments.json, [&] { report.contains("chains") ? print_chain_rates(report) : print_rates(report); });
  arguments.plot.draw(report.contains("chains") ? "ChainRates" : "Rates", report);
  return report["passed"].get<bool>() ? exit_status::passed : exit_status::check_failed;
}

}  // namespace

Command rates_command() {
  const auto arguments = std::make_shared<RatesArguments>();
  RatesOptions& options = arguments->options;
  return {{"rates"},
          "A scene at many tick rates and sub-steps against a reference, and the cheapest that is near enough",
          "With neither --trace nor --ticks, a synthetic walk, run, jump and stop drives the scene.\n"
          "Exits 1 if no setting is within the tolerance, or if a chain's swing changes by more than it.\n\nExamples:\n"
          "  softsim rates body --solver matched --trace take.bsor --to 30\n"
          "  softsim rates avatar.vrm --trace dance.bvh\n"
          "  softsim rates scene.json --rates 45,90 --substeps 1,2,4 --tolerance-m 0.002",
          joined({{{"SCENE", "", "A JSON scene, a model, or a preset", &arguments->scene, true},
                   {"--part", "NAME", "Try this point or chain alone", &options.part},
                   {"--rates,--rates-hz", "HZ,...", "The tick rates (default: 30,45,60,72,90,120,144,240)",
                    &arguments->rates},
                   {"--substeps", "N,...", "The fixed counts of sub-steps (default: 1,2,4,8,16)", &options.substeps},
                   {"--tolerance", "SHARE", "Of each point's RMS error, as a share of its swing (default: 0.05)",
                    &options.tolerance},
                   {"--tolerance-m", "M", "The same in metres, in its place", &options.tolerance_m}},
                  arguments->input.options(),
                  without(arguments->settings.options(), {"--rate", "--substeps"}),
                  arguments->engine.options(),
                  {arguments->plot.option(), json_option(arguments->json)}}),
          [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
