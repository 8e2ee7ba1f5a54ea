#include "softsim/probe/diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include "phrases.hpp"
#include "plot_flag.hpp"
#include "progress_bar.hpp"
#include "shared_options.hpp"
#include "softsim/core/text.hpp"
#include "softsim/store/run_trajectory.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

struct DiffArguments {
  std::string a;
  std::string b;
  DiffOptions options;
  std::optional<std::int64_t> tick_offset;
  PlotFlag plot;
  bool json = false;
};

constexpr std::size_t most_listed = 8;

std::string shown(const Json& value) { return value.is_null() ? "no number" : value.dump(); }

std::string count_of(const Json& count, std::string_view noun) { return counted(count.get<std::size_t>(), noun); }

/// "position_q8 (xyz), velocity_q8 (y)".
std::string fields_phrase(const Json& fields) {
  std::vector<std::string> groups;
  for (const Json& field : fields) {
    const auto name = field.get<std::string>();
    const std::string start = name.substr(0, name.size() - 2) + " (";
    if (groups.empty() || !groups.back().starts_with(start)) groups.push_back(start + ")");
    groups.back().insert(groups.back().size() - 1, 1, name.back());
  }
  return fmt::format("{}", fmt::join(groups, ", "));
}

void print_side(std::string_view letter, const Json& side) {
  print_line(
      fmt::format("{}: {}{}", letter, text_of(side["file"]), side["trajectory"] == "replayed" ? " (replayed)" : ""));
}

void print_gaps(std::string_view letter, const Json& side) {
  if (const Json& parts = side["unmatched_parts"]; !parts.empty()) {
    print_line(fmt::format("Only {} has {}.", letter, points_phrase(parts)));
  }
  if (side["unmatched_rows"] != 0) {
    print_line(fmt::format("Only {} has {}, from tick {}.", letter, count_of(side["unmatched_rows"], "row"),
                           side["first_unmatched_tick"].dump()));
  }
}

void print_differences(const Json& report) {
  std::vector<Row> rows{{"", "tick", "part", "field", "A", "B", "error, Q8"}};
  const auto add = [&](const char* label, const Json& each) {
    rows.push_back({label, each["tick"].dump(), text_of(each["part"]), text_of(each["field"]), shown(each["a"]),
                    shown(each["b"]), figure(each["error_q8"], 6)});
  };
  const Json& firsts = report["first_by_part"];
  for (std::size_t index = 0; index < std::min(firsts.size(), most_listed); ++index)
    add(index == 0 ? "first" : "then", firsts[index]);
  add("worst", report["worst_difference"]);
  print_line();
  print_table("lrllrrr", rows);
}

/// Metres are left out if there are integers.
void print_first_row(const Json& words) {
  std::vector<Row> rows{{"at tick " + words[0]["tick"].dump(), "A", "B"}};
  for (const Json& word : words) {
    const std::string field = text_of(word["field"]);
    const std::string quantity = field.substr(0, field.size() - 2);
    if (quantity.ends_with("_m") && rows.size() > 1 && rows.back()[0].ends_with("_q8")) break;
    if (rows.back()[0] != quantity) rows.push_back({quantity, "", ""});
    for (const std::size_t side : {1U, 2U}) {
      rows.back()[side] += (rows.back()[side].empty() ? "" : ", ") + shown(word[side == 1 ? "a" : "b"]);
    }
  }
  print_line();
  print_table("lll", rows);
}

void print_growth(const Json& growth, double unit_m) {
  std::vector<Row> rows{{"from tick", "to tick", "greatest error, Q8", "mm"}};
  for (const Json& window : growth["windows"]) {
    rows.push_back({window["first_tick"].dump(), window["last_tick"].dump(), figure(window["max_error_q8"], 6),
                    figure(1000 * to_m(window["max_error_q8"].get<double>(), unit_m), 3)});
  }
  print_line("\nHow the error develops: " + text_of(growth["trend"]));
  print_table("rrrr", rows);
  print_curve(growth["curve_q8"].get<std::vector<double>>(), "Q8",
              "tick " + growth["windows"].front()["first_tick"].dump(), growth["windows"].back()["last_tick"].dump());
}

void print_diff(const Json& report) {
  print_side("A", report["a"]);
  print_side("B", report["b"]);
  print_line(fmt::format("Compared {} at {}: {}", count_of(report["parts"], "part"), count_of(report["ticks"], "tick"),
                         fields_phrase(report["fields"])));
  if (!report["worst_difference"].is_null()) print_differences(report);
  if (!report["first_row"].empty()) print_first_row(report["first_row"]);
  if (!report["growth"].is_null()) print_growth(report["growth"], report["unit_m"].get<double>());
  print_line();
  print_gaps("A", report["a"]);
  print_gaps("B", report["b"]);
  const std::string measure =
      report["tolerance_q8"] == 0 ? "exactly" : "within " + figure(report["tolerance_q8"]) + " Q8";
  if (const Json& first = report["first_difference"]; !first.is_null()) {
    print_line(fmt::format("{} first at tick {}, in {}{}. {} of {} do not agree {}.", paint(Tone::bad, "They differ,"),
                           first["tick"].dump(), text_of(first["field"]),
                           text_of(first["part"]).empty() ? "" : " of " + text_of(first["part"]),
                           report["ticks_differing"].dump(), count_of(report["ticks"], "tick"), measure));
    if (text_of(first["field"]).starts_with("anchor"))
      print_line("That is an anchor, so the input differs before the solver does.");
    if (first["tick"] == 0 && report["ticks_differing"] > 1)
      print_line("Tick 0 is the seated state. If B counts its first step as 0, give --tick-offset 1.");
    if (const Json& worst = report["worst_difference"]["error_q8"]; worst.is_number() && worst < 0.5) {
      print_line("Every error is under half a Q8, as from printing few digits. If so, give --tolerance 0.5.");
    }
  } else if (report["passed"].get<bool>()) {
    print_line(fmt::format("{} {} on all {}.", paint(Tone::good, "They agree"), measure,
                           count_of(report["values_compared"], "value")));
  } else {
    print_line(fmt::format("{} What both have agrees {}. If that is enough, give --common or --part.",
                           paint(Tone::bad, "Incomplete."), measure));
  }
}

int run(DiffArguments arguments) {
  arguments.plot.require_possible({arguments.a, arguments.b});
  arguments.options.tick_offset = arguments.tick_offset.value_or(0);
  const Json report = with_progress([&](const Progress& progress) {
    Trajectory a = open_trajectory(arguments.a, progress);
    return diff_report(std::move(a), open_trajectory(arguments.b, progress), arguments.options, progress);
  });
  present(report, arguments.json, [&] { print_diff(report); });
  arguments.plot.draw("Diff", report);
  return report["passed"].get<bool>() ? exit_status::passed : exit_status::check_failed;
}

}  // namespace

Command diff_command() {
  const auto arguments = std::make_shared<DiffArguments>();
  DiffOptions& options = arguments->options;
  return {{"diff"},
          "Where two trajectories first differ, and how the error grows",
          "A dump is a table with columns such as tick, part, px, py, pz, vx, vy, vz, in Q8.\n"
          "docs/spec/q8.md gives a tick, step by step. A run tests a port's clamp only if it has ticks \"on clamp\".\n"
          "Exits 1 if a value differs, or if one side has ticks or parts that the other lacks.\n\nExamples:\n"
          "  softsim diff run.h5 port.csv\n"
          "  softsim diff run.h5 float_port.csv --part hair --tolerance 0.5mm",
          {{"A", "", "A run file, or a dump", &arguments->a, true},
           {"B", "", "Another", &arguments->b, true},
           {"--tolerance", "SIZE", "Allow this error: a number of Q8, or one such as 0.5mm", &options.tolerance},
           {"--part", "NAME", "Compare only this part", &options.part},
           {"--common", "", "Pass if the ticks and parts that both have agree", &options.common},
           {"--tick-offset", "N", "Add N to the ticks of B", &arguments->tick_offset},
           arguments->plot.option(),
           json_option(arguments->json)},
          [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
