#include "softsim/probe/ringdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>

#include "phrases.hpp"
#include "shared_options.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

struct Arguments {
  PlantFlags plant;
  RingdownOptions options;
  bool json = false;
};

void add_modes(const Json& result, const std::string& prefix, std::vector<Row>& rows) {
  for (const char* source : {"requested", "predicted", "measured"}) {
    if (!result.contains(source) || result[source].is_null()) continue;
    const Json& mode = result[source];
    // Adding 0 keeps an undamped spring from showing a negative zero.
    rows.push_back({prefix + source, fmt::format("{:.3f}", mode["natural_hz"].get<double>()),
                    fmt::format("{:.3f}", mode["damped_hz"].get<double>()),
                    fmt::format("{:.4f}", std::round(mode["zeta"].get<double>() * 1e4) / 1e4 + 0.0)});
  }
}

std::string_view advice_for(const Json& status) {
  if (status == "no spring") return "Raise K above 0.";
  if (status == "unstable") return "Lower K or C until K + 2C is below 4096.";
  if (status == "overdamped") return "It creeps back without swinging. Lower C to make it ring.";
  if (status == "alternates every tick") return "It is too stiff for the tick rate. Lower K.";
  if (status == "hit the clamp") return "Lower --amplitude, or widen --clamp.";
  if (status == "poor fit")
    return "Rounding shapes this motion more than the spring does. Raise --amplitude and --clamp.";
  return "Raise --amplitude and --clamp.";
}

void print_motion(const Json& branch, const Plant& plant) {
  std::vector<double> offset_mm;
  for (const Json& offset : branch["offset_q8"]) offset_mm.push_back(1000 * to_m(offset.get<double>(), plant.unit_m));
  const double ticks_in_ten_periods = 10 * plant.rate_hz / branch["measured"]["damped_hz"].get<double>();
  offset_mm.resize(static_cast<std::size_t>(std::min(static_cast<double>(offset_mm.size()), ticks_in_ten_periods + 1)));

  print_line();
  print_curve(offset_mm, "mm", fmt::format("{:.2f} s", static_cast<double>(offset_mm.size() - 1) / plant.rate_hz));
}

void print_report(const Json& report, const Plant& plant) {
  const Json& branches = report["branches"];
  const bool has_two = branches.size() > 1;
  print_line(plant_phrase(report["plant"]));
  std::vector<Row> rows{{"axis " + text_of(report["axis"]), "natural Hz", "damped Hz", "ζ"}};
  add_modes(report, "", rows);
  for (const Json& branch : branches) {
    if (has_two) add_modes(branch, text_of(branch["side"]) + " alone, ", rows);
  }
  print_line();
  if (rows.size() > 1) print_table("lrrr", rows);
  if (!has_two && report["status"] == "ok") print_motion(branches[0], plant);
  if (rows.size() > 1) print_line();

  if (has_two) {
    print_line(
        "The two sides differ. Each is measured as if it held on both, and the first rows join their half periods.");
    print_line("The real spring switches only on a tick, so the decay of any one swing can be far from that ζ.");
  }
  for (const Json& branch : branches) {
    const std::string side = has_two ? " (" + text_of(branch["side"]) + ")" : "";
    const auto amplitude = branch["amplitude_q8"].get<q8::Q8>();
    if (branch["status"] == "ok") {
      print_line(fmt::format("{}{} after a release from {} Q8 ({} mm). The fit leaves {:.1f}% of the motion.",
                             paint(Tone::good, "Measured"), side, amplitude, millimetres(to_m(amplitude, plant.unit_m)),
                             100 * branch["residual"].get<double>()));
    } else {
      print_line(fmt::format("{}{}: {}. {}", paint(Tone::bad, "Not measured"), side, text_of(branch["status"]),
                             advice_for(branch["status"])));
    }
  }
  if (report["status"] == "ok") print_line("Rounding takes more from a smaller swing. Try one with --amplitude.");
}

int run(const Arguments& arguments) {
  const Plant plant = arguments.plant.resolved();
  const Json report = ringdown_report(plant, arguments.options);
  present(report, arguments.json, [&] { print_report(report, plant); });
  return report["status"] == "unstable" ? exit_status::check_failed : exit_status::passed;
}

}  // namespace

Command ringdown_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {{"ringdown"},
          "Frequency and damping of one spring: requested, predicted and measured",
          "Exits 1 if the spring is unstable.\n\nExamples:\n"
          "  softsim ringdown --preset hair\n"
          "  softsim ringdown --frequency 4 --zeta 0.48 --clamp 2\n"
          "  softsim ringdown scene.json --part ponytail --amplitude 100",
          joined({arguments->plant.options(),
                  {{"--axis", "x|y|z", "The axis to release (default: y)", &arguments->options.axis},
                   {"--amplitude,--amplitude-q8", "Q8", "Release from this offset (default: 90% of the clamp)",
                    &arguments->options.amplitude_q8},
                   json_option(arguments->json)}}),
          [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
