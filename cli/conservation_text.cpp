#include "conservation_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>

#include "bulk_text.hpp"
#include "findings.hpp"
#include "phrases.hpp"
#include "softsim/core/text.hpp"
#include "softsim/math/vec.hpp"
#include "terminal.hpp"
#include "vr_text.hpp"

namespace softsim::cli {
namespace {

constexpr std::size_t most_points = 12;
constexpr double least_term = 1e-12;  ///< One under this is rounding, and is shown as 0.

std::string holds_phrase(const Json& law) {
  return law["holds"].get<bool>() ? paint(Tone::good, "holds") : paint(Tone::bad, "fails");
}

Row q8_laws_row(const Json& plant) {
  const Json& passivity = plant["passivity"];
  const bool is_tried = passivity["ticks"] != 0;
  std::string passive = is_tried ? holds_phrase(passivity) : "no free damped tick";
  if (!passivity["stable"].get<bool>()) passive = paint(Tone::bad, "unstable");
  return {points_phrase(plant["points"]),
          passive,
          is_tried ? figure(passivity["gain_q8"], 3) : "-",
          is_tried ? figure(passivity["bound_q8"], 3) : "-",
          figure(passivity["clamp_gain_q8"], 3),
          figure(passivity["branch_gain_q8"], 3),
          holds_phrase(plant["undamped"]),
          fmt::format("{:.3f}%", 100 * plant["undamped"]["drift"].get<double>())};
}

Row matched_laws_row(const Json& plant) {
  const Json& passivity = plant["passivity"];
  return {points_phrase(plant["points"]),        holds_phrase(passivity),
          figure(passivity["gain_share"], 2),    figure(passivity["clamp_gain_share"], 2),
          figure(passivity["bound_share"], 2),   holds_phrase(plant["undamped"]),
          figure(plant["undamped"]["drift"], 2), holds_phrase(plant["invariance"])};
}

void print_laws(const Json& plants) {
  std::vector<Row> of_q8{
      {"spring of", "passive", "worst gain", "bound", "on the clamp", "changing sides", "undamped twin", "drift"}};
  std::vector<Row> of_matched{
      {"spring of", "passive", "worst gain", "on the clamp", "bound", "undamped twin", "drift", "moved or mirrored"}};
  std::vector<Row> lags{{"spring of", "m/s", "x", "y", "z"}};
  for (std::size_t index = 0; index < std::min(plants.size(), most_points); ++index) {
    const Json& plant = plants[index];
    if (is_matched(plant["plant"])) {
      of_matched.push_back(matched_laws_row(plant));
    } else {
      of_q8.push_back(q8_laws_row(plant));
    }
    for (const Json& lag : plant["lag"]) {
      if (lag["axis"] == "x") lags.push_back({points_phrase(plant["points"]), figure(lag["speed_m_s"])});
      const auto shown = [](const Json& metres) { return metres.is_null() ? "-" : millimetres(metres); };
      lags.back().push_back(fmt::format("{} ({}){}", shown(lag["measured_m"]), shown(lag["predicted_m"]),
                                        lag["clamp_share"] == 0 ? "  " : " *"));
    }
  }
  if (of_q8.size() > 1) {
    print_line(
        "\nThe most energy that a tick gains with a still anchor, (Q8/tick)². Only a tick off the clamp has a bound");
    print_table("llrrrrlr", of_q8);
  }
  if (of_matched.size() > 1) {
    print_line(
        "\nThe most energy that a matched tick gains with a still anchor and no gravity, as a share of what it had");
    print_table("llrrrlrl", of_matched);
  }
  print_line(
      "\nLag behind a steadily moving anchor, mm: measured (predicted). Negative is ahead, and * is on the clamp");
  print_table("lrrrr", lags);
}

void print_law_verdict(const Json& report) {
  if (report["holds"].get<bool>()) {
    print_line(fmt::format("The laws {}, and {} the same when moved 100 km or mirrored.", paint(Tone::good, "hold"),
                           report["matched_points"].empty() ? "every tick is" : "the motion is"));
    return;
  }
  const auto complain = [](const Json& name, std::string_view what) {
    print_line(fmt::format("{} {} {}.", paint(Tone::bad, "A law fails."), text_of(name), what));
  };
  for (const Json& plant : report["plants"]) {
    if (plant["holds"].get<bool>()) continue;
    const Json& passivity = plant["passivity"];
    if (plant.contains("invariance") && plant["invariance"]["holds"] == false) {
      complain(plant["plant"]["name"], "moves differently when it is moved or mirrored");
      return;
    }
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

/// The keys and the titles of one solver's ledgers.
struct LedgerForm {
  std::string_view points;
  std::string momentum_unit;
  std::string energy_unit;
  std::string_view momentum_title;
  std::string_view energy_title;
};

/// With no axis, each sum is one number.
void add_ledger_cells(const Json& point, const std::string& quantity, const std::string& unit,
                      std::optional<std::size_t> axis, Row& row) {
  const auto add = [&](const Json& sum, double least) {
    const Json& value = axis ? sum[*axis] : sum;
    const bool is_slight = value.is_number() && std::abs(value.get<double>()) < least;
    row.push_back(value.is_number_float() ? figure(is_slight ? Json(0.0) : value) : value.dump());
  };
  for (const Json& term : point[quantity + unit]) add(term, least_term);
  add(point[fmt::format("{}_change{}", quantity, unit)], least_term);
  add(point[fmt::format("{}_residual{}", quantity, unit)], 0);
}

void print_ledger(const Json& points, Row heading, const std::string& quantity, const std::string& unit) {
  const bool has_axes = heading.size() == 2;
  const Json& terms = points[0][quantity + unit];
  const std::string alignment = std::string(heading.size(), 'l') + std::string(terms.size() + 2, 'r');
  for (const auto& term : terms.items()) heading.push_back(term.key());
  heading.insert(heading.end(), {"= change", "residual"});
  std::vector<Row> rows{std::move(heading)};
  for (std::size_t index = 0; index < std::min(points.size(), most_points); ++index) {
    for (std::size_t axis = 0; axis < (has_axes ? axis_names.size() : 1U); ++axis) {
      Row& row = rows.emplace_back(Row{axis == 0 ? text_of(points[index]["name"]) : ""});
      if (has_axes) row.emplace_back(axis_names[axis]);
      add_ledger_cells(points[index], quantity, unit, has_axes ? std::optional(axis) : std::nullopt, row);
    }
  }
  print_table(alignment, rows);
}

void print_ledgers(const Json& report, const LedgerForm& form) {
  const Json& points = report[form.points];
  if (points.empty()) return;
  print_line(form.momentum_title);
  print_ledger(points, {"point", "axis"}, "momentum", form.momentum_unit);
  print_line(form.energy_title);
  print_ledger(points, {"point"}, "energy", form.energy_unit);
  if (points.size() > most_points)
    print_line(fmt::format("  and {} more, which --json lists", points.size() - most_points));
}

}  // namespace

void print_conservation(const Json& report, const std::string& target) {
  print_line(fmt::format("{} on {}", printable(target), source_phrase(report["source"])));
  print_line(fmt::format("{} at {} Hz, from the {} trajectory", counted(report["ticks"].get<std::size_t>(), "tick"),
                         report["rate_hz"].get<double>(), text_of(report["trajectory"])));
  print_assumptions(report["source"]);

  print_ledgers(
      report, {"points", "_q8", "_q8", "\nMomentum of a unit mass, Q8/tick", "\nThe integrator's energy, (Q8/tick)²"});
  print_ledgers(report, {"matched_points", "_m_s", "_j_kg", "\nMomentum of a unit mass as its anchor sees it, m/s",
                         "\nIts energy, J/kg"});
  const bool has_points = !report["plants"].empty();
  if (report.contains("vr")) print_vr_ledger(report["vr"]);
  print_bulk_ledgers(report);
  if (has_points) print_laws(report["plants"]);
  print_line();
  print_bulk_verdict(report);
  if (report.contains("vr")) print_vr_ledger_verdict(report["vr"]);
  if (!has_points) return;
  print_ledger_verdict(report);
  print_law_verdict(report);
}

}  // namespace softsim::cli
