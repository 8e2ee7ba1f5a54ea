#include "bulk_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "phrases.hpp"
#include "softsim/core/text.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

constexpr std::size_t most_change_rows = 12;

std::string tiny(const Json& share) { return share == 0 ? "0" : fmt::format("{:.1e}", share.get<double>()); }

void print_particles(const Json& particles) {
  const Json& ledger = particles["ledger"];
  print_line(fmt::format("\nParticles: {} in {}, with {} a tick and {}", particles["count"].dump(),
                         counted(particles["groups"].size(), "group"),
                         counted(particles["substeps"].get<std::size_t>(), "sub-step"),
                         counted(particles["impacts"].get<std::size_t>(), "impact")));
  print_table("lrl", std::vector<Row>{
                         {"", "greatest error", "of"},
                         {"momentum", tiny(ledger["momentum_error"]), "the sum of m |v|"},
                         {"angular momentum", tiny(ledger["angular_momentum_error"]), "that, times the furthest place"},
                         {"energy", tiny(particles["energy_error"]), "the peak kinetic energy"}});
  if (particles["peak_owed_n_s"] > 0) {
    print_line(fmt::format("  Coarse groups were owed up to {} N s, and jumped by up to {} mm when they were paid.",
                           figure(particles["peak_owed_n_s"], 3), millimetres(particles["refit_pop_m"])));
  }
}

void print_tissues(const Json& tissues) {
  std::vector<Row> rows{{"tissue", "follows", "RMS mm", "peak mm", "peak to peak mm (x, y, z)", "volume error"}};
  for (const Json& tissue : tissues) {
    const Json& span = tissue["peak_to_peak_m"];
    rows.push_back({text_of(tissue["name"]), text_of(tissue["follow"]), millimetres(tissue["rms_offset_m"]),
                    millimetres(tissue["peak_offset_m"]),
                    fmt::format("{:>6} {:>6} {:>6}", millimetres(span[0]), millimetres(span[1]), millimetres(span[2])),
                    percent_figure(tissue["volume_error"])});
  }
  print_line("\nOffset of each tissue's centre of mass");
  print_table("llrrrr", rows);
}

Row heading_of(std::span<const std::pair<std::string, Json>> columns) {
  Row heading{""};
  for (const auto& [name, sums] : columns) {
    if (sums["start"].is_number()) {
      heading.push_back(name);
      continue;
    }
    for (const char axis : {'x', 'y', 'z'}) heading.push_back(fmt::format("{} {}", axis, name));
  }
  return heading;
}

/// A column for each axis of each quantity, and a row for each term that is not all zeros.
void print_account(const std::string& title, const Json& ledger) {
  std::vector<std::pair<std::string, Json>> columns;
  for (const auto& [key, name] :
       {std::pair("momentum_n_s", "N s"), {"angular_momentum_n_m_s", "N m s"}, {"energy_j", "energy J"}}) {
    if (ledger.contains(key)) columns.emplace_back(name, ledger[key]);
  }
  std::vector<Row> rows{heading_of(columns)};
  const auto add_row = [&](const std::string& name, bool is_term) {
    Row row{name};
    for (const auto& [unused, sums] : columns) {
      const Json& sum = is_term ? sums["terms"][name] : sums[name];
      for (const Json& value : sum) row.push_back(std::abs(value.get<double>()) < 1e-12 ? "0" : figure(value));
    }
    if (!is_term || std::ranges::count(row, "0") + 1 < std::ssize(row)) rows.push_back(std::move(row));
  };
  add_row("start", false);
  for (const auto& term : ledger["energy_j"]["terms"].items()) add_row(term.key(), true);
  add_row("end", false);
  print_line(fmt::format("\n{}: momentum{} and energy. The mass is {} kg at the start and {} kg at the end", title,
                         columns.size() == 3 ? ", angular momentum" : "", figure(ledger["mass_kg"]["start"], 6),
                         figure(ledger["mass_kg"]["end"], 6)));
  print_table("l" + std::string(rows[0].size() - 1, 'r'), rows);
}

void print_expansions(const Json& detail) {
  std::vector<Row> rows{{"tick", "group"}};
  for (const Json& change : detail["changes"]) {
    if (!change.contains("errors") || rows.size() > most_change_rows) continue;
    Row& row = rows.emplace_back(Row{change["tick"].dump(), text_of(change["part"])});
    for (const auto& [name, error] : change["errors"].items()) {
      if (rows.size() == 2) rows[0].push_back(name);
      const bool is_missed = std::ranges::count(change["out_of_reach"], Json(name)) > 0;
      row.push_back(is_missed ? tiny(error) + " out of reach" : tiny(error));
    }
  }
  if (rows.size() == 1) return;
  print_line(fmt::format("\nThe error of each rebuilt group, as a share of its scale. They close on {}",
                         text_of(detail["close_on"])));
  print_table("rl" + std::string(rows[0].size() - 2, 'r'), rows);
}

}  // namespace

std::string percent_figure(const Json& share) {
  return share.is_null() ? "-" : figure(100 * share.get<double>(), 3) + "%";
}

void print_changes(const Json& detail) {
  const Json& changes = detail["changes"];
  if (changes.empty()) {
    print_line("\nNo part changed its level.");
    return;
  }
  std::vector<Row> rows{{"tick", "part", "from", "to", "cause", "pop mm", "energy removed J"}};
  for (const Json& change : changes) {
    if (rows.size() > most_change_rows) break;
    const Json& removed = change["energy_removed_j"];
    rows.push_back({change["tick"].dump(), text_of(change["part"]), text_of(change["from_level"]),
                    text_of(change["to_level"]), text_of(change["cause"]), millimetres(change["pop_m"]),
                    std::abs(removed.get<double>()) < 1e-12 ? "0" : figure(removed, 3)});
  }
  print_line("\nChanges of level");
  print_table("rllllrr", rows);
  if (const std::size_t more = detail["change_count"].get<std::size_t>() + 1 - rows.size(); more > 0) {
    print_line(fmt::format("  and {} more. The greatest pop of all is {} mm", more, millimetres(detail["pop_m"])));
  }
  if (std::ranges::any_of(detail["parts"],
                          [](const Json& part) { return part["name"] == "chains" && part["changes"] > 0; })) {
    print_line("  The energy of chains is for 1 kg at each tail.");
  }
  print_expansions(detail);
}

void print_bulk(const Json& report) {
  if (report.contains("particles")) print_particles(report["particles"]);
  if (report.contains("tissues")) print_tissues(report["tissues"]);
  if (report.contains("detail")) print_changes(report["detail"]);
}

void print_bulk_ledgers(const Json& report) {
  if (report.contains("particles")) {
    print_account("The particles", report["particles"]["ledger"]);
    print_particles(report["particles"]);
  }
  for (const Json& tissue : report.value("tissues", Json::array()))
    print_account(text_of(tissue["name"]), tissue["ledger"]);
  if (report.contains("detail")) print_changes(report["detail"]);
}

void print_bulk_verdict(const Json& report) {
  const auto judge = [](const std::string& name, const Json& ledger) {
    print_line(ledger["closes"] == true
                   ? fmt::format("The momentum ledger of {} {} on every tick.", name, paint(Tone::good, "closes"))
                   : fmt::format("{} The ledger of {} first fails at tick {}.", paint(Tone::bad, "Does not close."),
                                 name, ledger["first_imbalance_tick"].dump()));
  };
  if (report.contains("particles")) judge("the particles", report["particles"]["ledger"]);
  for (const Json& tissue : report.value("tissues", Json::array())) judge(text_of(tissue["name"]), tissue["ledger"]);
  if (!report.contains("detail") || report["detail"]["change_count"] == 0) return;
  const Json& detail = report["detail"];
  print_line(detail["balanced"] == true
                 ? fmt::format("Each change of level {} over, or hands it to the tracker.",
                               paint(Tone::good, "carries its momentum"))
                 : fmt::format("{} A change of level loses {} of its momentum.", paint(Tone::bad, "Does not close."),
                               tiny(detail["momentum_error"])));
}

}  // namespace softsim::cli
