#include "softsim/probe/bulk_findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "softsim/core/text.hpp"

namespace softsim {
namespace {

constexpr std::size_t most_listed_changes = 1000;
constexpr double closure_tolerance = 1e-12;

double share_or_zero(double part, double whole) { return whole > 0 ? part / whole : 0; }

double greatest_refit_pop_m(const BulkTally& tally) {
  return tally.parts.empty() ? 0 : std::ranges::max(tally.parts, {}, &PartTally::refit_pop_m).refit_pop_m;
}

/// A bounce is along the normal where it is taken, which is not that of the touch if it comes a good part of a radius
/// early.
bool bounces_early(const Json& particles) {
  double most_m = 0.01;
  for (const Json& group : particles["groups"]) {
    if (group["radius_m"] > 0) most_m = std::min(most_m, group["radius_m"].get<double>() / 2);
  }
  return particles["early_m"] > most_m;
}

Json history_of(const Job& job, const BulkTally& tally, std::size_t account) {
  const std::size_t accounts = tally.tissues.size() + (job.model.bulk.particles.empty() ? 0 : 1);
  Json history;
  for (std::size_t index = account; index < tally.samples.size(); index += accounts) {
    const AccountSample& sample = tally.samples[index];
    for (const auto& [key, value] : {std::pair("time_s", job.time_s(sample.tick)),
                                     {"energy_j", sample.energy_j},
                                     {"kinetic_j", sample.kinetic_j},
                                     {"energy_error_j", sample.energy_error_j},
                                     {"momentum_error_n_s", sample.momentum_error_n_s},
                                     {"owed_n_s", sample.owed_n_s}}) {
      history[key].push_back(value);
    }
  }
  return history;
}

Json ledger_of(const Account& account, std::span<const std::string_view> names, bool has_angular) {
  const auto quantity = [&](const auto& pick) {
    Json terms = Json::object();
    for (std::size_t term = 0; term < names.size(); ++term) {
      if (!names[term].empty()) terms[std::string(names[term])] = pick(account.terms[term]);
    }
    return Json{{"start", pick(account.start)}, {"end", pick(account.now)}, {"terms", std::move(terms)}};
  };
  Json ledger{{"closes", account.closes()},
              {"worst_share", account.worst_share},
              {"first_imbalance_tick", account.closes() ? Json() : Json(account.first_open_tick)},
              {"mass_kg", {{"start", account.start.mass_kg}, {"end", account.now.mass_kg}}},
              {"momentum_n_s", quantity([](const bulk::Totals& each) { return to_json(each.momentum_n_s); })},
              {"momentum_error", share_or_zero(account.momentum_error_n_s, account.momentum_scale_n_s)},
              {"energy_j", quantity([](const bulk::Totals& each) { return Json(each.energy_j); })},
              {"energy_error_j", account.energy_error_j},
              {"peak_kinetic_j", account.kinetic_j}};
  if (has_angular) {
    ledger["angular_momentum_n_m_s"] = quantity([](const bulk::Totals& each) { return to_json(each.angular_n_m_s); });
    ledger["angular_momentum_error"] = share_or_zero(account.angular_error_n_m_s, account.angular_scale_n_m_s);
  }
  return ledger;
}

Json particle_findings(const Job& job, const BulkTally& tally) {
  const bulk::particles::Model& model = job.model.bulk.particles;
  const ParticleTally& own = tally.particles;
  Json groups = Json::array();
  for (std::size_t index = 0; index < model.spans.size(); ++index) {
    groups.push_back({{"name", model.params.groups[index].name},
                      {"count", model.spans[index].count()},
                      {"mass_kg", model.spans[index].mass_kg},
                      {"radius_m", model.params.groups[index].radius_m},
                      {"frozen", model.params.groups[index].is_frozen}});
  }
  // Where nothing moves, the only kinetic energy is rounding's.
  const double scale_j = std::max(own.account.kinetic_j, 1e-9 * std::abs(own.account.start.energy_j));
  return {{"count", model.masses_kg.size()},
          {"groups", std::move(groups)},
          {"substeps", model.params.substeps},
          {"impacts", tally.impacts.size()},
          {"overlap_m", own.overlap_m},
          {"early_m", own.early_m},
          {"balanced", own.account.closes()},
          {"energy_error", share_or_zero(own.account.energy_error_j, scale_j)},
          {"peak_owed_n_s", own.most_owed_n_s},
          {"refit_pop_m", greatest_refit_pop_m(tally)},
          {"ledger", ledger_of(own.account, Account::of_particles, true)},
          {"history", history_of(job, tally, 0)}};
}

Json tissue_findings(const Job& job, const BulkTally& tally, std::size_t index) {
  const bulk::tissue::Model& model = job.model.bulk.tissues[index];
  const TissueTally& own = tally.tissues[index];
  return {{"name", model.params.name},
          {"follow", model.params.follow},
          {"vertices", model.homes_m.size()},
          {"tetrahedra", model.cells.size() * bulk::tissue::cell_tetrahedra},
          {"mass_kg", model.mass_kg},
          {"substeps", substeps_for(model, bulk::Level::fine, job.model.step_s())},
          {"rms_offset_m", std::sqrt(own.offset_squares / static_cast<double>(job.ticks))},
          {"peak_offset_m", own.peak_offset_m},
          {"peak_to_peak_m", to_json(own.most_m - own.least_m)},
          {"volume_error", own.volume_error},
          {"inverted_ticks", own.inverted_ticks},
          {"balanced", own.account.closes()},
          {"ledger", ledger_of(own.account, Account::of_tissue, false)},
          {"history", history_of(job, tally, index + (job.model.bulk.particles.empty() ? 0 : 1))}};
}

/// The targets of a rebuilt group that it misses.
Json unmet_targets(const bulk::Closure& closure, bulk::particles::CloseOn close_on) {
  constexpr std::array<std::string_view, 3> chosen{"moments", "binding", "shells"};
  Json unmet = Json::array();
  for (std::size_t index = 0; index < closure.errors.size(); ++index) {
    const std::string_view name = bulk::Closure::names.at(index);
    const bool is_target =
        std::ranges::count(chosen, name) == 0 || name == chosen.at(static_cast<std::size_t>(close_on));
    if (is_target && !(closure.errors.at(index) <= closure_tolerance)) unmet.push_back(name);
  }
  return unmet;
}

Json change_findings(const Job& job, const bulk::Change& change) {
  const bulk::Part& part = job.model.bulk.parts[change.part];
  Json json{{"tick", change.tick},
            {"time_s", job.time_s(change.tick)},
            {"part", part.name},
            {"from_level", part.name_of(change.from)},
            {"to_level", part.name_of(change.to)},
            {"cause", bulk::cause_names.at(static_cast<std::size_t>(change.cause))},
            {"pop_m", change.pop_m},
            {"energy_removed_j", change.before.energy_j - change.after.energy_j},
            {"handed_n_s", to_json(change.handed_n_s)},
            {"momentum_error", imbalance_of(change, job.step_s(std::max<std::int64_t>(change.tick, 1)))}};
  if (part.kind != bulk::Part::Kind::group) return json;
  json["angular_momentum_change_n_m_s"] = to_json(change.after.angular_n_m_s - change.before.angular_n_m_s);
  if (change.from != bulk::Level::collapsed) return json;
  for (std::size_t index = 0; index < change.closure.errors.size(); ++index) {
    json["errors"][std::string(bulk::Closure::names.at(index))] = change.closure.errors.at(index);
  }
  json["out_of_reach"] = unmet_targets(change.closure, job.model.bulk.particles.coarsening.close_on);
  return json;
}

Json detail_findings(const Job& job, const BulkTally& tally) {
  const bulk::Model& model = job.model.bulk;
  Json parts = Json::array();
  for (const bulk::Part& part : model.parts) {
    Json ticks;
    for (std::size_t rank = 0; rank <= bulk::rank_of(part.deepest); ++rank) {
      ticks[std::string(part.level_names()[rank])] = tally.parts[parts.size()].ticks.at(rank);
    }
    parts.push_back({{"name", part.name},
                     {"ticks", std::move(ticks)},
                     {"changes", 0},
                     {"pop_m", tally.parts[parts.size()].refit_pop_m},
                     {"energy_removed_j", 0.0}});
  }
  Json changes = Json::array();
  double worst = 0;
  double pop_m = 0;
  std::size_t unclosed = 0;
  for (const bulk::Change& change : tally.changes) {
    Json own = change_findings(job, change);
    Json& part = parts[change.part];
    const double seen_m = change.tick > 0 ? change.pop_m : 0;  // Nothing was shown before row 0.
    part.update({{"changes", part["changes"].get<int>() + 1},
                 {"pop_m", std::max(part["pop_m"].get<double>(), seen_m)},
                 {"energy_removed_j", part["energy_removed_j"].get<double>() + own["energy_removed_j"].get<double>()}});
    pop_m = std::max(pop_m, seen_m);
    if (const auto error = own["momentum_error"].get<double>(); !(error <= worst)) worst = error;
    if (!own.value("out_of_reach", Json()).empty()) ++unclosed;
    if (changes.size() < most_listed_changes) changes.push_back(std::move(own));
  }
  return {
      {"parts", std::move(parts)},
      {"change_count", tally.changes.size()},
      {"pop_m", std::max(pop_m, greatest_refit_pop_m(tally))},
      {"balanced", worst <= bulk_tolerance},
      {"momentum_error", worst},
      {"close_on", bulk::particles::close_on_names.at(static_cast<std::size_t>(model.particles.coarsening.close_on))},
      {"unclosed_expansions", unclosed},
      {"changes", std::move(changes)}};
}

}  // namespace

bool add_bulk_findings(const Job& job, const BulkTally& tally, Json& report) {
  const bulk::Model& model = job.model.bulk;
  if (!model.particles.empty()) report["particles"] = particle_findings(job, tally);
  for (std::size_t index = 0; index < model.tissues.size(); ++index) {
    report["tissues"].push_back(tissue_findings(job, tally, index));
  }
  if (model.has_levels()) report["detail"] = detail_findings(job, tally);
  return tally.particles.account.closes() && (!model.has_levels() || report["detail"]["balanced"] == true) &&
         std::ranges::all_of(tally.tissues, [](const TissueTally& each) { return each.account.closes(); });
}

std::vector<std::string> bulk_findings_warnings(const Json& report) {
  std::vector<std::string> warnings;
  if (const auto particles = report.find("particles"); particles != report.end()) {
    if (const auto error = particles->at("energy_error").get<double>(); error > 0.01) {
      warnings.push_back(fmt::format(
          "the particles' energy is out by up to {:.3g}% of their peak kinetic energy. Take more --substeps{}",
          100 * error,
          particles->at("ledger")["energy_j"]["terms"]["coarse"] == 0 ? ""
                                                                      : " and coarse_steps, and a smaller drift_m"));
    }
    if (bounces_early(*particles)) {
      warnings.push_back(fmt::format("a particle bounces up to {:.3g} mm before it touches. Take more --substeps",
                                     1000 * particles->at("early_m").get<double>()));
    }
    if (const auto overlap_m = particles->at("overlap_m").get<double>(); overlap_m > 0.001) {
      warnings.push_back(
          fmt::format("a particle is up to {:.3g} mm inside a wall or another. Start it clear, or take more --substeps",
                      1000 * overlap_m));
    }
  }
  for (const Json& tissue : report.value("tissues", Json::array())) {
    if (tissue["inverted_ticks"] == 0) continue;
    warnings.push_back(fmt::format("{} has a tetrahedron inside out in {}: it is shaken past what its material models",
                                   tissue["name"].get<std::string>(),
                                   counted(tissue["inverted_ticks"].get<std::size_t>(), "tick")));
  }
  if (const auto detail = report.find("detail"); detail != report.end() && detail->at("unclosed_expansions") > 0) {
    warnings.push_back(fmt::format("a target was out of reach in {}. Each change's out_of_reach says which",
                                   counted(detail->at("unclosed_expansions").get<std::size_t>(), "expansion")));
  }
  return warnings;
}

Json bulk_report(const Job& job, const q8::Engine& engine, const Progress& progress) {
  BulkTally tally(job.model);
  BulkWatcher watcher(job, tally);
  simulate(job, engine, [&](const Block& block) { watcher.add(block); }, progress);
  Json report = Json::object();
  add_bulk_findings(job, tally, report);
  report["warnings"] = bulk_findings_warnings(report);
  return report;
}

}  // namespace softsim
