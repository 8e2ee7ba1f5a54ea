#include "phrases.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "softsim/core/text.hpp"
#include "terminal.hpp"

namespace softsim::cli {

std::string branches_phrase(const Json& branches) {
  std::vector<std::string> values;
  for (const Json& each : branches) values.push_back(each.is_number_float() ? figure(each) : each.dump());
  return std::ranges::count(values, values.at(0)) == 4 ? values[0] : fmt::format("{}", fmt::join(values, ","));
}

std::string text_of(const Json& value) { return printable(value.get<std::string>()); }

std::string millimetres(const Json& metres) {
  const std::string text = fmt::format("{:.1f}", 1000 * metres.get<double>());
  return text == "-0.0" ? "0.0" : text;
}

std::string points_phrase(const Json& names) {
  if (names.size() > 2) return fmt::format("{} and {} more", text_of(names.at(0)), names.size() - 1);
  return text_of(names.at(0)) + (names.size() == 2 ? ", " + text_of(names.at(1)) : "");
}

std::string parts_phrase(std::size_t points, std::size_t chains, std::size_t bodies, std::size_t particles,
                         std::size_t tissues) {
  std::vector<std::string> kinds;
  if (points > 0) kinds.push_back(counted(points, "point"));
  if (chains > 0) kinds.push_back(counted(chains, "chain"));
  if (bodies > 0) kinds.push_back(fmt::format("{} rigid {}", bodies, bodies == 1 ? "body" : "bodies"));
  if (particles > 0) kinds.push_back(counted(particles, "particle"));
  if (tissues > 0) kinds.push_back(counted(tissues, "tissue"));
  if (kinds.size() < 3) return fmt::format("{}", fmt::join(kinds, " and "));
  return fmt::format("{} and {}", fmt::join(kinds.begin(), kinds.end() - 1, ", "), kinds.back());
}

std::string plant_phrase(const Json& plant) {
  const auto substeps = plant.value("substeps", std::size_t{1});
  const auto rate_hz = plant.at("rate_hz").get<double>();
  const bool snaps = plant.at("snap").get<bool>();
  if (is_matched(plant)) {
    const std::string drag = branches_phrase(plant.at("air_drag_per_s"));
    return fmt::format("{}: matched, {} Hz, ζ {}{}, {}, sleep {}, ticks at {} Hz{}", text_of(plant.at("name")),
                       branches_phrase(plant.at("frequency_hz")), branches_phrase(plant.at("zeta")),
                       drag == "0" ? "" : ", air drag " + drag + "/s",
                       plant.at("clamp_m").is_null() ? "no clamp" : "clamp " + millimetres(plant.at("clamp_m")) + " mm",
                       snaps ? "on" : "off", rate_hz, substeps == 1 ? "" : " in " + counted(substeps, "sub-step"));
  }
  const auto clamp_units = plant.at("clamp_units").get<std::size_t>();
  return fmt::format("{}: q8, K {}, C {}, clamp {} ({} mm), snap {}{}, {} Hz{}", text_of(plant.at("name")),
                     branches_phrase(plant.at("k")), branches_phrase(plant.at("c")), counted(clamp_units, "unit"),
                     millimetres(static_cast<double>(clamp_units) * plant.at("unit_m").get<double>()),
                     snaps ? "on" : "off", rounds_away(plant) ? ", rounding away" : "", rate_hz,
                     substeps == 1 ? "" : fmt::format(" (one of {} sub-steps)", substeps));
}

bool is_matched(const Json& plant) { return plant.at("solver") == "matched"; }

bool rounds_away(const Json& plant) { return plant.value("rounding", "") == "away"; }

std::string source_phrase(const Json& source) {
  if (source.is_null()) return "still anchors";
  return fmt::format("{} ({}, {})", text_of(source.at("name")),
                     source.at("synthetic").get<bool>() ? "synthetic, not a recording" : text_of(source.at("format")),
                     counted(source.at("frames").get<std::size_t>(), "frame"));
}

std::string subject_phrase(const Json& report) {
  return fmt::format("{} on {}", text_of(report.at("scene")), source_phrase(report.at("source")));
}

std::string signal_phrase(const Json& signal) {
  return fmt::format("{}, column {}: {} from {:g} to {:g} s", text_of(signal.at("name")), text_of(signal.at("column")),
                     counted(signal.at("samples").get<std::size_t>(), "sample"), signal.at("first_s").get<double>(),
                     signal.at("last_s").get<double>());
}

std::string figure(const Json& number, int digits) {
  return number.is_null() ? "-" : fmt::format("{:.{}g}", number.get<double>(), digits);
}

std::string ending_phrase(const Json& axis) {
  std::vector<std::string> parts;
  if (!axis.at("cycles").empty()) {
    parts.push_back(fmt::format("{} up to ±{:.2f} mm", counted(axis.at("cycle_count").get<std::size_t>(), "cycle"),
                                1000 * axis.at("cycles").at(0).at("amplitude_m").get<double>()));
  }
  if (const auto stuck = axis.at("stuck_count").get<std::size_t>(); stuck > 0)
    parts.push_back(counted(stuck, "stuck offset"));
  const bool complete = axis.at("complete").get<bool>();
  if (parts.empty()) return complete ? paint(Tone::good, "rests") : paint(Tone::caution, "unproved");
  return paint(Tone::bad, fmt::format("{}{}", complete ? "" : "at least ", fmt::join(parts, ", ")));
}

void print_assumptions(const Json& source) {
  if (source.is_null()) return;
  for (const Json& assumption : source.at("assumptions")) print_line("Assumed: " + text_of(assumption));
}

}  // namespace softsim::cli
