#include "softsim/probe/tune.hpp"

#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "chain_text.hpp"
#include "phrases.hpp"
#include "progress_bar.hpp"
#include "shared_options.hpp"
#include "terminal.hpp"
#include "tissue_text.hpp"
#include "vr_text.hpp"

namespace softsim::cli {
namespace {

struct TuneArguments {
  PlantFlags plant;
  std::string frequency;
  std::string zeta;
  SignalFlags signal;
  InputFlags input;
  TuneOptions options;
  std::string output;
  std::string test;
  bool json = false;
};

std::string rest_phrase(const Json& verdict) {
  if (verdict == "rests") return "comes to rest";
  if (verdict == "unstable") return "is unstable";
  if (verdict == "unproved") return "is not proved to rest";
  return "does not always come to rest: it " + text_of(verdict);
}

void print_origin(const Json& report) {
  const Json& origin = report["origin"];
  if (origin["kind"] == "plant") {
    print_line("From " + plant_phrase(report["before"]["plant"]));
    print_line(fmt::format("  It {}.", rest_phrase(report["before"]["verdict"])));
  } else if (origin["kind"] == "signal") {
    print_line("From the decay in " + signal_phrase(origin["signal"]));
    print_assumptions(origin["signal"]);
  } else if (origin["kind"] == "marker") {
    const auto share = [&](const char* key) { return 100 * origin["fit"][key].get<double>(); };
    print_line(fmt::format("From {} against {} in {}", text_of(origin["marker"]), text_of(origin["follow"]),
                           source_phrase(origin["source"])));
    print_assumptions(origin["source"]);
    print_line(fmt::format(
        "  One spring explains {:.1f}% of its motion. The two halves differ by {:.1f}% in frequency and {:.0f}% in ζ.",
        share("explained_share"), share("frequency_spread"), share("zeta_spread")));
  }
}

Row delivered_row(const char* source, const Json& branch) {
  const Json& mode = branch[source];
  if (mode.is_null()) return {"", source, text_of(branch["status"])};
  const auto error = [&](const char* key) {
    return mode[key].is_null() ? "" : fmt::format("{:+.2f}%", std::round(1e4 * mode[key].get<double>()) / 100 + 0.0);
  };
  return {"",
          source,
          fmt::format("{:.3f}", mode["natural_hz"].get<double>()),
          error("frequency_error"),
          fmt::format("{:.4f}", mode["zeta"].get<double>()),
          error("zeta_error"),
          mode["within"] == true ? "" : paint(Tone::caution, "outside")};
}

void print_branches(const Json& branches) {
  std::vector<std::pair<std::string, Json>> distinct;
  for (Json branch : branches) {
    const std::string name = text_of(branch["branch"]);
    branch.erase("branch");
    const auto same = std::ranges::find_if(distinct, [&](const auto& each) { return each.second == branch; });
    if (same == distinct.end()) {
      distinct.emplace_back(name, branch);
    } else {
      same->first += ", " + name;
    }
  }
  std::vector<Row> rows{{"branch", "", "natural Hz", "", "ζ", "", ""}};
  for (const auto& [names, branch] : distinct) {
    const auto range = [](const Json& goal) { return figure(goal["least"], 3) + " to " + figure(goal["most"], 3); };
    rows.push_back({distinct.size() == 1 ? "all" : names, "target",
                    fmt::format("{:.3f}", branch["frequency_hz"]["value"].get<double>()), range(branch["frequency_hz"]),
                    fmt::format("{:.4f}", branch["zeta"]["value"].get<double>()), range(branch["zeta"])});
    if (!branch["status"].is_null())
      rows.insert(rows.end(), {delivered_row("predicted", branch), delivered_row("measured", branch)});
  }
  print_line();
  print_table("llrrrrl", rows);
  print_line();
}

void print_tune(const Json& report, const std::string& output) {
  print_origin(report);
  const Json& after = report["after"];
  if (!after.is_null()) print_line("To " + plant_phrase(after["plant"]));
  print_branches(report["branches"]);
  const std::string_view advice =
      "Try a wider --tolerance, --rounding away, another --clamp or --to-rate, or --solver matched.";
  if (after.is_null()) {
    print_line(fmt::format("{} near that target is proved to rest. {}", paint(Tone::bad, "No spring"), advice));
    return;
  }
  if (report["passed"] == false && is_matched(after["plant"])) {
    print_line(paint(Tone::bad, "Outside the target.") + " Air drag alone damps it more than that: lower --air-drag.");
  } else if (report["passed"] == false) {
    print_line(fmt::format("{} This is the nearest that is proved to rest. {}", paint(Tone::bad, "Outside the target."),
                           advice));
  } else if (is_matched(after["plant"])) {
    print_line(paint(Tone::good, "Within the target,") + " at this tick rate and at any other.");
  } else {
    const bool keeps_damping =
        std::ranges::all_of(report["branches"], [](const Json& each) { return each["predicted"]["within"] == true; });
    const bool is_measured_outside = std::ranges::any_of(report["branches"], [](const Json& each) {
      return !each["measured"].is_null() && each["measured"]["within"] == false;
    });
    const std::string nearness = is_measured_outside
                                     ? paint(Tone::caution, "Predicted within the target, but measured outside it;")
                                     : paint(Tone::good, "Within the target,");
    print_line((keeps_damping ? nearness : paint(Tone::good, "At the target's frequency,")) +
               " stable, and proved to rest on each axis with this clamp. A search on all three found no cycle.");
    if (!keeps_damping) {
      print_line(fmt::format("A wider --tolerance{} may keep the damping too.",
                             rounds_away(after["plant"]) ? "" : ", or --rounding away if the solver can change,"));
    }
  }
  Json settings = report["scene"];
  settings.erase("points");
  const std::string keys = settings.dump();
  print_line(fmt::format("\nAmong the \"points\" of a scene that has {}:\n\n{}", keys.substr(1, keys.size() - 2),
                         report["point"].dump()));
  if (!output.empty()) print_line(report["passed"] == true ? "\nWrote " + printable(output) : "\nNothing was written.");
}

int run(TuneArguments arguments) {
  TuneOptions& options = arguments.options;
  options.plant = arguments.plant.gathered();
  options.frequency_hz = to_reals(arguments.frequency, ':', "--frequency");
  options.zeta = to_reals(arguments.zeta, ':', "--zeta");
  options.output = arguments.output;
  options.test = arguments.test;
  options.input = arguments.input.resolved();
  options.files = {arguments.plant.scene, arguments.signal.file, arguments.input.trace, arguments.input.reading.map};
  if (arguments.signal.file.empty()) {
    require_no_signal_options(arguments.signal.reading);
  } else {
    options.signal = read_signal(arguments.signal.file, take_signal_options(arguments.signal.reading, options));
  }
  const Json report = with_progress([&](const Progress& progress) { return tune_report(options, progress); });
  if (report.contains("chains")) {
    present(report, arguments.json, [&] { print_model_tune(report); });
    return exit_status::passed;
  }
  const auto print = report.contains("max_lag_m") ? print_vr_tune : print_tune;
  present(report, arguments.json,
          [&] { (report.contains("tissue") ? print_tissue_tune : print)(report, arguments.output); });
  return report["passed"].get<bool>() ? exit_status::passed : exit_status::check_failed;
}

}  // namespace

Command tune_command() {
  const auto arguments = std::make_shared<TuneArguments>();
  TuneOptions& options = arguments->options;
  return {
      {"tune"},
      "From a target to a spring that delivers it and comes to rest, as a scene fragment",
      "The target is --frequency and --zeta, --band, --signal, a --marker, or what a plant delivers now.\n"
      "--solver, --substeps, --rounding, --clamp and --to-rate describe the result. Exits 1 if it misses the "
      "target.\nFor a model, it finds the VRM values that best keep its look at --to-rate or --to-scale.\n"
      "For a VR body, it finds the least force budget that keeps a recording's lag under --max-lag.\n"
      "For a tissue, it finds the one-point spring that best stands in for it.\n\nExamples:\n"
      "  softsim tune tissue --trace dance.bvh --test take.bsor\n"
      "  softsim tune vr-body --trace take.bsor --max-lag 0.02\n"
      "  softsim tune avatar.vrm --to-rate 144 --trace dance.bvh -o avatar-144.vrm\n"
      "  softsim tune --frequency 4.5 --zeta 0.3:0.5 --rate 90\n"
      "  softsim tune --preset skirt\n"
      "  softsim tune --preset chest --to-rate 90 -o chest.json\n"
      "  softsim tune --signal decay.csv --solver matched\n"
      "  softsim tune --trace take.csv --follow head --marker ponytail",
      joined(
          {{{"--frequency,--frequency-hz", "HZ", "The natural frequency to deliver, or a range LOW:HIGH",
             &arguments->frequency},
            {"--zeta", "Z", "The damping ratio, or a range", &arguments->zeta},
            {"--band", "NAME", "Both from a band: soft_tissue", &options.band},
            {"--tolerance", "SHARE", "How far the frequency may be from one value (default: 0.03)", &options.tolerance},
            {"--zeta-tolerance", "SHARE", "The same for the damping ratio (default: 0.1)", &options.zeta_tolerance},
            {"--to-rate,--to-rate-hz", "HZ", "The result's ticks a second (default: as --rate, or the plant's)",
             &options.to_rate_hz},
            {"--to-scale", "S", "The scale at which a model is to keep its look", &options.to_scale},
            {"--max-lag,--max-lag-m", "M", "The most that a VR body's hands, or its --part, may lag",
             &options.max_lag_m},
            {"--percentile", "P", "The share of ticks that must keep to that, in percent (default: 100)",
             &options.percentile},
            {"-o,--output", "FILE", "Write the result as a scene too, or as a copy of the model", &arguments->output}},
           without(arguments->plant.options(), {"--frequency", "--zeta"}),
           without(arguments->signal.options(), {"--time-unit", "--from", "--to"}),
           {{"--trace", "FILE", "A recording of a marker and its anchor, or one to drive a scene",
             &arguments->input.trace},
            {"--test", "FILE", "Another, to test a tissue's spring on (default: the second half of --trace)",
             &arguments->test},
            {"--marker", "TRACKER", "The one that swings", &options.marker},
            {"--follow", "TRACKER", "The one that it hangs from", &arguments->plant.settings.settings.follow}},
           arguments->plant.settings.hand_options(),
           reading_options(arguments->input.reading),
           {{"--max-states", "N", "Pass over a spring with more states than this on an axis, as deadzone does",
             &options.max_states},
            json_option(arguments->json)}}),
      [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
