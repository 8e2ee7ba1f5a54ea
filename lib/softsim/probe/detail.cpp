#include "softsim/probe/detail.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "softsim/core/error.hpp"
#include "softsim/core/memory.hpp"
#include "softsim/core/text.hpp"
#include "softsim/probe/bulk_findings.hpp"
#include "softsim/probe/troupe.hpp"
#include "softsim/scene/bulk_scene.hpp"

namespace softsim {
namespace {

void set_policy(const DetailOptions& options, bulk::Policy& policy) {
  if (!options.distances_m.empty() && !options.sizes_rad.empty()) {
    throw Error("", "--distances and --sizes both say when a part is far", "Give one");
  }
  if (!options.distances_m.empty()) set_thresholds(options.distances_m, false, "--distances", policy);
  if (!options.sizes_rad.empty()) set_thresholds(options.sizes_rad, true, "--sizes", policy);
  if (options.hysteresis) policy.hysteresis = require_in({0, 0.9}, *options.hysteresis, "--hysteresis");
  for (const auto& [given, most, flag] : {std::tuple(options.budget_joints, &policy.budget.joints, "--budget-joints"),
                                          {options.budget_checks, &policy.budget.checks, "--budget-checks"}}) {
    if (given) *most = static_cast<std::int64_t>(require_in({0, 1e15}, static_cast<double>(*given), flag));
  }
  if (!options.crowd && (options.spacing_m || options.duration_s)) {
    throw Error("", "--spacing and --duration describe a crowd", "Give --crowd N");
  }
  if (options.crowd && policy.thresholds.empty()) set_thresholds({5, 10, 20}, false, "", policy);
}

/// One part held at one level, with the others fine.
struct LevelTrial {
  std::size_t part = 0;
  bulk::Level level = bulk::Level::fine;
  Troupe held;
  Spread error;
  Spread pop;
};

/// `tick` counts from the end of the lead-in, to `ticks`.
void step_trial(LevelTrial& trial, Troupe& fine, std::int64_t tick, std::int64_t ticks) {
  trial.held.step([] {});
  for (const double distance_m : trial.held.distances_m(fine, 0, trial.part)) trial.error.add(distance_m);
  const double refit_m = refit_pop_of(fine.model().bulk.parts[trial.part], trial.held.state(0).bulk);
  if (refit_m > 0) trial.pop.add(refit_m);
  // To rebuild a group costs many ticks.
  const std::int64_t most_pops = fine.model().bulk.parts[trial.part].kind == bulk::Part::Kind::group ? 20 : 2000;
  if (tick % (1 + (ticks - 1) / most_pops) != 0) return;
  trial.pop.add(fine.pop_of(0, trial.part, trial.level));
  trial.pop.add(trial.held.pop_of(0, trial.part, bulk::Level::fine));
}

std::vector<LevelTrial> trials_from(const Troupe& fine, Json& warnings) {
  constexpr std::size_t most_tried = 8;
  const std::vector<bulk::Part>& parts = fine.model().bulk.parts;
  std::vector<LevelTrial> trials;
  for (std::size_t part = 0; part < std::min(parts.size(), most_tried); ++part) {
    for (std::size_t rank = 1; rank <= bulk::rank_of(parts[part].deepest); ++rank) {
      trials.push_back({part, static_cast<bulk::Level>(rank), fine});
      trials.back().held.change(0, part, trials.back().level);
    }
  }
  if (parts.size() > most_tried) warnings.push_back("only the first 8 parts were tried at each level");
  return trials;
}

Json trial_report(const LevelTrial& trial, const Troupe& fine) {
  const bulk::Part& part = fine.model().bulk.parts[trial.part];
  const bulk::Cost& cost = part.costs.at(bulk::rank_of(trial.level));
  Json row{{"part", part.name},
           {"level", part.name_of(trial.level)},
           {"joints", cost.joints},
           {"checks", cost.checks},
           {"time_share", trial.held.seconds() / fine.seconds()}};
  row.update(trial.error.to_json("error", "m"));
  row.update(trial.pop.to_json("pop", "m"));
  return row;
}

/// Each part's levels, and the scene's own choice of them. They go tick by tick together, so that a machine whose
/// speed wanders slows all alike.
void compare_levels(const Job& job, std::span<const Pose> input, q8::Kernel kernel, Json& report,
                    const Progress& progress) {
  const std::vector<bulk::Part>& parts = job.model.bulk.parts;
  const std::array<std::int64_t, 1> start{};
  Troupe fine(job, input, start, false, kernel);
  std::optional<Troupe> own;
  if (job.model.bulk.may_change()) own.emplace(job, input, start, true, kernel);
  std::vector<Spread> errors(parts.size());
  std::vector<LevelTrial> trials;
  const std::int64_t lead_in = lead_in_ticks(job);
  double lead_in_s = 0;
  for (std::int64_t tick = 1; tick <= job.ticks; ++tick) {
    progress("comparing levels", static_cast<double>(tick) / static_cast<double>(job.ticks));
    if (tick == lead_in + 1) {
      lead_in_s = fine.restart_clock();
      trials = trials_from(fine, report["warnings"]);
    }
    fine.step([] {});
    fine.note_inversions();
    for (LevelTrial& trial : trials) step_trial(trial, fine, tick - lead_in, job.ticks - lead_in);
    if (!own) continue;
    own->step([] {});
    for (std::size_t part = 0; part < parts.size(); ++part) {
      for (const double distance_m : own->distances_m(fine, 0, part)) errors[part].add(distance_m);
    }
  }
  fine.warn_of_inversions(report["warnings"]);
  report["fine_tick_s"] = fine.seconds() / static_cast<double>(job.ticks - lead_in);
  for (const LevelTrial& trial : trials) report["levels"].push_back(trial_report(trial, fine));
  if (!own) return;
  Json found = bulk_report(job, {kernel}, progress);
  for (const Json& warning : found["warnings"]) report["warnings"].push_back(warning);
  Json& run = report["run"] = std::move(found["detail"]);
  run["time_share"] = own->seconds() / (lead_in_s + fine.seconds());
  for (std::size_t part = 0; part < parts.size(); ++part) run["parts"][part].update(errors[part].to_json("error", "m"));
}

}  // namespace

Json detail_report(Scene scene, const InputOptions& input, const DetailOptions& options, const Progress& progress) {
  set_policy(options, (scene.detail ? *scene.detail : scene.detail.emplace()).policy);
  if (options.crowd && !scene.detail->events.empty()) {
    scene.detail->events.clear();
    scene.warnings.emplace_back("a crowd's levels are all left to the policy, so the scene's events are ignored");
  }
  const Job job = prepare_or_make_up(std::move(scene), input);
  const std::size_t poses = static_cast<std::size_t>(job.ticks + 1) * job.model.trackers.size();
  require_memory(static_cast<double>(poses * sizeof(Pose)), job.scene.place, "its input", "Give --ticks");
  std::vector<Pose> rows(poses);
  job.read_input(0, rows);
  Json parts = Json::array();
  for (const bulk::Part& part : job.model.bulk.parts) {
    parts.push_back({{"name", part.name}, {"joints", part.costs[0].joints}, {"checks", part.costs[0].checks}});
  }
  Json report{{"scene", job.scene.name()},
              {"source", Json::parse(job.source)},
              {"ticks", job.ticks},
              {"lead_in_ticks", lead_in_ticks(job)},
              {"rate_hz", job.model.rate_hz},
              {"settings", to_json(job.scene)["detail"]},
              {"parts", std::move(parts)},
              {"fine_tick_s", nullptr},
              {"levels", Json::array()},
              {"run", nullptr},
              {"crowd", nullptr},
              {"warnings", job.warnings}};
  if (options.crowd) {
    report["crowd"] = crowd_report(job, rows, options, report["warnings"], progress);
  } else {
    compare_levels(job, rows, options.engine.kernel, report, progress);
  }
  return report;
}

}  // namespace softsim
