#include "softsim/probe/findings.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "softsim/core/hash.hpp"
#include "softsim/core/memory.hpp"
#include "softsim/core/text.hpp"
#include "softsim/probe/bulk_findings.hpp"
#include "softsim/probe/chain_findings.hpp"
#include "softsim/probe/rig_lint.hpp"
#include "softsim/probe/vr_findings.hpp"
#include "softsim/sim/job_size.hpp"

namespace softsim {

Measurements simulate_and_measure(const Job& job, const q8::Engine& engine, const Sink& sink, const Progress& progress,
                                  const Relay& relay) {
  Midpoint at = relay.start ? relay.start() : Midpoint(job);
  const std::int64_t first_new_tick = at.state.tick == 0 ? 0 : at.state.tick + 1;
  Bookkeeper keeper(job.model, at.books, engine.threads);
  ChainWatcher watcher(job, at.chains, engine.threads);
  VrWatcher vr_watcher(job, at.vr);
  BulkWatcher bulk_watcher(job, at.bulk);
  const auto measure = [&](const Block& block) {
    vr_watcher.add(block);
    bulk_watcher.add(block);
    keeper.add(block);
    watcher.add(block);
    if (block.first_tick < first_new_tick) return;
    sink(block);
    at.state = *block.last;
    if (relay.reach) relay.reach(block, at);
  };
  simulate_from(at.state, job, engine, measure, progress);
  Measurements measurements{std::move(at.books),
                            {},
                            state_hash(job.model, at.state),
                            q8::checksum(at.state.points),
                            at.chains,
                            at.state.chains.strands.teleports,
                            std::move(at.vr),
                            std::move(at.bulk)};
  for (std::size_t point = 0; point < job.model.points.size(); ++point) {
    measurements.summaries.push_back(measurements.books.summary(job.model, point));
  }
  return measurements;
}

void require_memory_for_findings(const Job& job) {
  constexpr double bytes_a_plant = 40000;
  const std::size_t plants =
      std::set(job.model.springs.begin(), job.model.springs.end()).size() + job.model.matched_points.size();
  require_memory(memory_for_points(job.scene) + bytes_a_plant * static_cast<double>(plants), job.scene.place,
                 fmt::format("the findings for {} different springs", plants), "Use fewer, or a sweep");
}

Analysis analyse(const Model& model, std::size_t threads, const Progress& progress) {
  Analysis analysis{distinct_plants(model)};
  if (analysis.plants.empty()) return analysis;
  analysis.ringdowns.resize(analysis.plants.size());
  const auto ring = [&](std::size_t plant) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      Ringdown& result = analysis.ringdowns[plant][axis];
      result = ringdown(analysis.plants[plant], {.axis = std::string(axis_names[axis])});
      result.trials = std::vector<Trial>();
      result.matched_trials = std::vector<MatchedTrial>();
    }
  };
  parallel_for(analysis.plants.size(), threads, ring, [&](double share) { progress("ringing down", share); });

  const std::int64_t share = (std::int64_t{1} << 28U) / std::ssize(analysis.plants);
  const DeadzoneOptions options{.max_states = std::clamp<std::int64_t>(share, 1000, std::int64_t{1} << 25U),
                                .most_listed = 16,
                                .threads = threads,
                                .times_rest = false,
                                .kicks = 0,
                                .search = std::min(DeadzoneOptions{}.search, 16000 / std::ssize(analysis.plants))};
  analysis.deadzones = deadzone(analysis.plants, options, progress);
  return analysis;
}

Json findings(const Job& job, std::int64_t every, const Measurements& measurements, const Analysis& analysis,
              const q8::Engine& engine, const Progress& progress) {
  const Model& model = job.model;
  Json summary = Json::array();
  for (std::size_t point = 0; point < model.points.size(); ++point) {
    summary.push_back({{"name", model.points[point].name},
                       {"follow", model.trackers[model.points[point].tracker]},
                       {"solver", solver_name(model.points[point].method.solver)},
                       {"plant", analysis.plant_of_point[point]}});
    summary.back().update(to_json(measurements.summaries[point]));
  }
  Json plants = Json::array();
  for (std::size_t plant = 0; plant < analysis.plants.size(); ++plant) {
    Json ringdowns;
    for (const Ringdown& result : analysis.ringdowns[plant])
      ringdowns[std::string(axis_names[result.axis])] = to_json(result);
    plants.push_back({{"plant", to_json(analysis.plants[plant])},
                      {"points", Json::array()},
                      {"ringdown", std::move(ringdowns)},
                      {"deadzone", to_json(analysis.deadzones[plant], analysis.plants[plant])}});
  }
  for (std::size_t point = 0; point < model.points.size(); ++point) {
    plants[analysis.plant_of_point[point]]["points"].push_back(model.points[point].name);
  }
  Json events = Json::array();
  for (const Event& event : job.events) {
    events.push_back({{"start_tick", event.start_tick},
                      {"tick", event.tick},
                      {"tracker", model.trackers[event.tracker]},
                      {"kind", event.kind},
                      {"action", event.action},
                      {"distance_m", event.distance_m}});
  }
  std::vector<std::string> warnings = job.warnings;
  std::ranges::move(measurements.books.warnings(model), std::back_inserter(warnings));
  if (model.has_rig()) std::ranges::move(rig_warnings(model.chains.layout), std::back_inserter(warnings));
  std::ranges::move(vr_warnings(job, measurements.vr), std::back_inserter(warnings));
  Json found{{"scene", job.scene.name()},
             {"ticks", job.ticks},
             {"rate_hz", model.rate_hz},
             {"duration_s", job.time_s(job.ticks)},
             {"every", every},
             {"anchor", anchor_form_name(model.anchor)},
             {"source", Json::parse(job.source)},
             {"events", std::move(events)},
             {"frames", job.frames ? job.frames->account() : Json()},
             {"adaptive", adaptive_to_json(model, measurements.books)},
             {"final_hash", hash_text(measurements.final_hash)},
             {"final_checksum", measurements.final_checksum},
             {"summary", std::move(summary)},
             {"plants", std::move(plants)},
             {"conservation", ledgers_to_json(model, measurements.books)},
             {"warnings", warnings}};
  if (model.has_vr_body()) found["vr"] = vr_findings(job, measurements.vr);
  if (model.has_rig()) found["rig"] = rig_findings(job, measurements.chains, measurements.teleports, engine, progress);
  add_bulk_findings(job, measurements.bulk, found);
  for (const std::string& warning : bulk_findings_warnings(found)) found["warnings"].push_back(warning);
  return found;
}

}  // namespace softsim
