#include "tissue_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "bulk_text.hpp"
#include "phrases.hpp"
#include "softsim/core/text.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

void print_material(const Json& report) {
  const Json& tissue = report["tissue"];
  const Json& size = tissue["size_m"];
  print_line(fmt::format("{}: a {} of {:g} x {:g} x {:g} mm in {} cells. E {:g} Pa, ν {:g}, {:g} Pa s, {:g} kg/m³",
                         text_of(tissue["name"]), text_of(tissue["shape"]), 1000 * size[0].get<double>(),
                         1000 * size[1].get<double>(), 1000 * size[2].get<double>(),
                         fmt::join(tissue["cells"].get<std::vector<int>>(), " x "),
                         tissue["youngs_modulus_pa"].get<double>(), tissue["poisson_ratio"].get<double>(),
                         tissue["viscosity_pa_s"].get<double>(), tissue["density_kg_m3"].get<double>()));
}

Row pole_cells(std::string label, const Json& mode) {
  if (mode.is_null()) return {std::move(label), "-"};
  return {std::move(label), figure(mode["natural_hz"]), figure(mode["damped_hz"]), figure(mode["zeta"], 3)};
}

template <typename Label>
void print_trials(std::string_view title, const std::string& heading, const Json& trials, const Label& label) {
  std::vector<Row> rows{{heading, "natural Hz", "damped Hz", "ζ", "off the mode"}};
  for (const Json& trial : trials) {
    const Json& error = trial["frequency_error"];
    rows.push_back(trial["status"] == "ok" ? pole_cells(label(trial), trial)
                                           : Row{label(trial), text_of(trial["status"])});
    if (!error.is_null()) rows.back().push_back(fmt::format("{:+.2f}%", 100 * error.get<double>()));
  }
  print_line(title);
  print_table("rrrrr", rows);
}

void print_mesh_modes(const Json& modes) {
  std::vector<Row> rows{{"mode", "natural Hz", "damped Hz", "ζ", "mass on x", "y", "z"}};
  for (std::size_t index = 0; index < std::min<std::size_t>(modes.size(), 6); ++index) {
    Row& row = rows.emplace_back(pole_cells(std::to_string(index + 1), modes[index]));
    for (const Json& share : modes[index]["mass_share"])
      row.push_back(fmt::format("{:.0f}%", 100 * share.get<double>()));
  }
  print_line("\nThe mesh's lowest modes, computed");
  print_table("rrrrrrr", rows);
}

Row misfit_row(const std::string& label, const Json& judged) {
  return {label,
          millimetres(judged["rms_offset_m"]),
          millimetres(judged["rms_error_m"]),
          percent_figure(judged["error_share"]),
          millimetres(judged["peak_error_m"]),
          millimetres(judged["tip_rms_error_m"]),
          millimetres(judged["tip_peak_error_m"])};
}

}  // namespace

void print_tissue_ringdown(const Json& report) {
  print_material(report);
  print_line(fmt::format("Its centre of mass on {}, after a kick, with gravity off\n", text_of(report["axis"])));
  if (const Json& curve = report["curve"]; !curve["time_s"].empty()) {
    std::vector<double> values = curve["offset_m"].get<std::vector<double>>();
    for (double& value : values) value *= 1e6;
    print_curve(values, "µm", "0 s", figure(curve["time_s"].back(), 3) + " s");
    print_line();
  }
  const Json& measured = report["measured"];
  print_table("lrrr", std::vector<Row>{{"", "natural Hz", "damped Hz", "ζ"},
                                       pole_cells("computed mode", report["predicted"]),
                                       measured.is_null() ? Row{"measured", text_of(report["status"])}
                                                          : pole_cells("measured", measured)});
  print_trials("\nDown to the linear limit", "swing mm", report["amplitudes"],
               [](const Json& trial) { return figure(1000 * trial["amplitude_m"].get<double>(), 3); });
  print_trials("\nAt that limit, with more sub-steps", "a tick", report["refinements"],
               [](const Json& trial) { return trial["substeps"].dump(); });
  print_mesh_modes(report["modes"]);
  if (measured.is_null()) return;
  const Json& bands = report["bands"];
  const bool is_inside = std::ranges::all_of(bands, [](const Json& band) { return band["within"] == true; });
  const auto range = [&](const char* key) {
    return fmt::format("{:g} to {:g}", bands[key]["least"].get<double>(), bands[key]["most"].get<double>());
  };
  print_line(fmt::format("\nOn {} it is {} the soft-tissue bands: {} Hz, and ζ {}.", text_of(report["axis"]),
                         is_inside ? paint(Tone::good, "inside") : paint(Tone::caution, "outside"), range("natural_hz"),
                         range("zeta")));
  if (!is_inside)
    print_line("The frequency goes as the root of youngs_modulus_pa, and ζ as viscosity_pa_s over that root.");
}

void print_tissue_tune(const Json& report, const std::string& output) {
  print_material(report);
  for (const auto& [key, lead] : {std::pair("fit", "Fitted to"), {"test", "Tested on"}}) {
    const Json& judged = report[key];
    print_line(fmt::format("{} {}, from {:.1f} to {:.1f} s", lead, source_phrase(judged["source"]),
                           judged["from_s"].get<double>(), judged["to_s"].get<double>()));
    if (judged["from_s"] == 0) print_assumptions(judged["source"]);
  }
  std::vector<Row> rows{{"axis", "Hz", "ζ", "estimated Hz", "ζ", "tip's gain"}};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    rows.push_back({std::string(1, "xyz"[axis]), figure(report["spring"]["frequency_hz"][axis]),
                    figure(report["spring"]["zeta"][axis], 3), figure(report["estimate"]["frequency_hz"][axis]),
                    figure(report["estimate"]["zeta"][axis], 3), figure(report["tip_gain"][axis], 3)});
  }
  print_line("\nThe spring that best stands in for it, and the one that its mesh alone suggests");
  print_table("lrrrrr", rows);
  print_line("\nIn mm");
  print_table("lrrrrrr", std::vector<Row>{{"", "RMS offset", "RMS error", "", "peak error", "at the tip: RMS", "peak"},
                                          misfit_row("where it was fitted", report["fit"]),
                                          misfit_row("where it was not", report["test"]),
                                          misfit_row("the estimate, there", report["estimate_test"])});
  print_line(
      fmt::format("\nAmong the \"points\" of a scene:\n\n{}\n\nOr among the \"springs\" of its \"detail\":\n\n{}",
                  report["point"].dump(), report["spring"].dump()));
  if (!output.empty()) print_line(report["passed"] == true ? "\nWrote " + printable(output) : "\nNothing was written.");
}

}  // namespace softsim::cli
