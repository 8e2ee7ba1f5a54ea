#include "phrases.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "softsim/core/text.hpp"
#include "terminal.hpp"

namespace softsim::cli {

std::string branches_phrase(const Json& branches) {
  const auto values = branches.get<std::vector<std::int64_t>>();
  return std::ranges::count(values, values.at(0)) == 4 ? fmt::format("{}", values[0])
                                                       : fmt::format("{}", fmt::join(values, ","));
}

std::string text_of(const Json& value) { return printable(value.get<std::string>()); }

std::string millimetres(const Json& metres) { return fmt::format("{:.1f}", 1000 * metres.get<double>()); }

std::string points_phrase(const Json& names) {
  if (names.size() > 2) return fmt::format("{} and {} more", text_of(names.at(0)), names.size() - 1);
  return text_of(names.at(0)) + (names.size() == 2 ? ", " + text_of(names.at(1)) : "");
}

std::string plant_phrase(const Json& plant) {
  const auto clamp_units = plant.at("clamp_units").get<std::size_t>();
  return fmt::format("{}: {}, K {}, C {}, clamp {} ({} mm), snap {}, {} Hz", text_of(plant.at("name")),
                     text_of(plant.at("solver")), branches_phrase(plant.at("k")), branches_phrase(plant.at("c")),
                     counted(clamp_units, "unit"),
                     millimetres(static_cast<double>(clamp_units) * plant.at("unit_m").get<double>()),
                     plant.at("snap").get<bool>() ? "on" : "off", plant.at("rate_hz").get<double>());
}

std::string source_phrase(const Json& source) {
  if (source.is_null()) return "still anchors";
  return fmt::format("{} ({}, {})", text_of(source.at("name")),
                     source.at("synthetic").get<bool>() ? "synthetic, not a recording" : text_of(source.at("format")),
                     counted(source.at("frames").get<std::size_t>(), "frame"));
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
