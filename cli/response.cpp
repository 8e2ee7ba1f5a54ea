#include "softsim/probe/response.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>
#include <numbers>

#include "phrases.hpp"
#include "plot_flag.hpp"
#include "progress_bar.hpp"
#include "shared_options.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

struct ResponseArguments {
  PlantFlags plant;
  InputFlags input;
  ResponseOptions options;
  PlotFlag plot;
  bool json = false;
};

constexpr std::size_t most_frequencies = 21;

std::string bar_of(double share) {
  std::string text;
  for (long block = std::lround(16 * std::clamp(share, 0.0, 1.0)); block > 0; --block) text += "█";
  return text;
}

double gain_of(const Json& row) {
  const Json& response = row["measured"].is_null() ? row["predicted"] : row["measured"];
  return response.is_null() ? 0 : response["gain"].get<double>();
}

/// The recording's greatest amplitude in the band about each row, so that no line falls between two.
std::vector<double> drive_by_row(const Json& report, const std::vector<Json>& rows) {
  const Json& spectrum = report["recording"]["spectrum"];
  const auto amplitudes = spectrum["amplitude_m"][report["axis"].get<std::string>()].get<std::vector<double>>();
  const auto bin_between = [&](std::size_t low, std::size_t high) {
    const double hz = std::sqrt(rows[low]["frequency_hz"].get<double>() * rows[high]["frequency_hz"].get<double>());
    return amplitudes.begin() +
           std::min(std::lround(hz / spectrum["step_hz"].get<double>()), std::ssize(amplitudes) - 1);
  };
  std::vector<double> drive;
  drive.reserve(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    drive.push_back(*std::max_element(bin_between(row == 0 ? 0 : row - 1, row),
                                      bin_between(row, std::min(row + 1, rows.size() - 1)) + 1));
  }
  return drive;
}

void print_rows(const Json& report) {
  const Json& all = report["frequencies"];
  std::vector<Json> shown;
  for (std::size_t row = 0; row < all.size(); row += (all.size() + most_frequencies - 1) / most_frequencies)
    shown.push_back(all[row]);
  if (const Json& peak = report["peak"]; !peak.is_null()) {
    const auto after =
        std::ranges::find_if(shown, [&](const Json& row) { return row["frequency_hz"] > peak["frequency_hz"]; });
    if (after != shown.begin() && after != shown.end()) shown.insert(after, peak);
  }
  const std::vector<double> drive = report["recording"].is_null() ? std::vector<double>() : drive_by_row(report, shown);
  const double top_gain = std::max(1.0, gain_of(std::ranges::max(shown, {}, gain_of)));

  std::vector<Row> rows{{"Hz", "gain", "predicted", "phase °", "predicted", "gain on " + text_of(report["axis"])}};
  if (!drive.empty()) rows[0].insert(rows[0].end(), {"drive ± mm", "the recording"});
  for (std::size_t index = 0; index < shown.size(); ++index) {
    const Json& row = shown[index];
    const auto cell = [&](const char* source, const char* key, double scale, int decimals) {
      return row[source].is_null() ? "-" : fmt::format("{:.{}f}", scale * row[source][key].get<double>(), decimals);
    };
    constexpr double degrees = 180 / std::numbers::pi;
    rows.push_back({fmt::format("{:.3g}", row["frequency_hz"].get<double>()), cell("measured", "gain", 1, 3),
                    cell("predicted", "gain", 1, 3), cell("measured", "phase_rad", degrees, 1),
                    cell("predicted", "phase_rad", degrees, 1),
                    row["status"] == "ok" ? bar_of(gain_of(row) / top_gain) : text_of(row["status"])});
    if (drive.empty()) continue;
    rows.back().insert(rows.back().end(),
                       {millimetres(drive[index]), bar_of(drive[index] / std::max(std::ranges::max(drive), 1e-4))});
  }
  print_table("rrrrrlrl", rows);
}

std::string ratios_phrase(const Json& ratios) {
  return fmt::format("x {}, z {}", figure(ratios["x"], 3), figure(ratios["z"], 3));
}

void print_response(const Json& report) {
  const Json& recording = report["recording"];
  print_line(plant_phrase(report["plant"]));
  if (!recording.is_null()) {
    print_line(fmt::format("following {} in {}", text_of(recording["follow"]), source_phrase(recording["source"])));
    print_assumptions(recording["source"]);
  }
  print_line();
  print_rows(report);
  print_line("\nGain is the point's motion over its anchor's, and a negative phase is a lag.");
  if (const Json& peak = report["peak"]; !peak.is_null()) {
    print_line(fmt::format("The predicted peak is at {} Hz.", figure(peak["frequency_hz"], 3)));
  }
  print_line(fmt::format("Excursion as a share of that on y, under one drive at {} Hz: {}.", figure(report["drive_hz"]),
                         ratios_phrase(report["excursion_ratios"])));
  if (!recording.is_null()) {
    print_line(fmt::format("On the recording, with {:.1f}% of ticks on the clamp: {}.",
                           100 * recording["clamp_share"].get<double>(), ratios_phrase(recording["excursion_ratios"])));
  }
  if (!report["stable"].get<bool>()) {
    print_line(paint(Tone::bad, "Unstable.") + " Lower K or C until K + 2C is below 4096.");
  } else if (recording.is_null()) {
    print_line("Add --trace FILE to see whether a recording shakes it where it resonates.");
  } else if (report["resonates"].get<bool>()) {
    print_line(paint(Tone::caution, "Resonates") +
               " with this recording. Move its frequency away from the drive, or damp it more.");
  } else {
    print_line(paint(Tone::good, "Does not resonate") + " with this recording on any axis.");
  }
}

int run(const ResponseArguments& arguments) {
  arguments.plot.require_possible({arguments.plant.scene, arguments.input.trace, arguments.input.reading.map});
  const Json report = with_progress([&](const Progress& progress) {
    return response_report(arguments.plant.gathered(), arguments.input.resolved(), arguments.options, progress);
  });
  present(report, arguments.json, [&] { print_response(report); });
  arguments.plot.draw("Response", report);
  return report["stable"].get<bool>() ? exit_status::passed : exit_status::check_failed;
}

}  // namespace

Command response_command() {
  const auto arguments = std::make_shared<ResponseArguments>();
  ResponseOptions& options = arguments->options;
  return {{"response"},
          "Gain and phase of one spring against drive frequency, and whether a recording makes it resonate",
          "Exits 1 if the spring is unstable. Resonance is a warning.\n\nExamples:\n"
          "  softsim response --preset chest\n"
          "  softsim response --frequency 2.5 --zeta 0.2 --trace jog.bvh",
          joined({for_points(arguments->plant.options()),
                  {{"--axis", "x|y|z", "The axis to drive (default: y)", &options.axis},
                   {"--min-hz", "HZ", "The lowest frequency", &options.min_hz},
                   {"--max-hz", "HZ", "The highest frequency", &options.max_hz},
                   {"--steps", "N", "How many frequencies (default: 61)", &options.steps},
                   {"--amplitude,--amplitude-q8", "Q8",
                    "Of the anchor (default: what swings the point half way to the clamp)", &options.amplitude_q8},
                   {"--drive-hz", "HZ", "Compare the axes' excursions at this frequency (default: 2.5)",
                    &options.drive_hz}},
                  arguments->input.options(),
                  arguments->plant.settings.drive_options(),
                  {arguments->plot.option(), json_option(arguments->json)}}),
          [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
