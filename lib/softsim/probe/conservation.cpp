#include "softsim/probe/conservation.hpp"

#include <nlohmann/json.hpp>
#include <vector>

#include "softsim/probe/books.hpp"
#include "softsim/probe/bulk_findings.hpp"
#include "softsim/probe/matched_laws.hpp"
#include "softsim/probe/vr_findings.hpp"

namespace softsim {

Json conservation_report(const Job& job, std::string_view trajectory, const ConservationOptions& options,
                         const std::function<void(const Sink&)>& feed, const Progress& progress) {
  if ((!job.model.has_vr_body() && !job.model.has_bulk()) || options.speed_m_s)
    require_points(job.scene, options.speed_m_s ? "--speed" : "conservation");
  const Model& model = job.model;
  std::vector<double> speeds_m_s(usual_speeds_m_s.begin(), usual_speeds_m_s.end());
  if (options.speed_m_s) speeds_m_s = {require_in({0, 1000}, *options.speed_m_s, "--speed")};

  Books books(model, {.excursions = false, .invariances = true});
  Bookkeeper keeper(model, books, options.engine.threads);
  VrTally tally(model);
  VrWatcher watcher(job, tally);
  BulkTally of_bulk(model);
  BulkWatcher bulk_watcher(job, of_bulk);
  feed([&](const Block& block) {
    bulk_watcher.add(block);
    watcher.add(block);
    keeper.add(block);
  });
  Json ledgers = ledgers_to_json(model, books);

  const DistinctPlants distinct = distinct_plants(model);
  std::vector<Json> plants(distinct.plants.size());
  const auto try_laws = [&](std::size_t plant) {
    plants[plant] = {{"plant", to_json(distinct.plants[plant])}, {"points", Json::array()}};
    plants[plant].update(
        (distinct.plants[plant].matched ? matched_laws_report : laws_report)(distinct.plants[plant], speeds_m_s));
  };
  parallel_for(plants.size(), options.engine.threads, try_laws, [&](double share) { progress("trying laws", share); });
  for (std::size_t index = 0; index < model.points.size(); ++index) {
    const Point& point = model.points[index];
    if (!point.is_matched()) ledgers["points"][point.slot]["invariance"] = to_json(books.invariances[point.slot]);
    plants[distinct.plant_of_point[index]]["points"].push_back(point.name);
  }

  Json masses = Json::object();
  const bool closes = add_bulk_findings(job, of_bulk, masses) && ledgers["closes"].get<bool>() && tally.ledger.closes();
  const bool holds = std::ranges::all_of(books.invariances, &Invariance::holds) &&
                     std::ranges::all_of(plants, [](const Json& plant) { return plant["holds"].get<bool>(); });
  std::vector<std::string> warnings = job.warnings;
  std::ranges::move(books.warnings(model), std::back_inserter(warnings));
  std::ranges::move(vr_warnings(job, tally), std::back_inserter(warnings));
  std::ranges::move(bulk_findings_warnings(masses), std::back_inserter(warnings));
  if (const std::size_t chains = job.scene.rig.chains.size(); chains > 0) {
    warnings.push_back("a chain has no ledger, so this says nothing of the scene's " + counted(chains, "chain"));
  }
  Json report{{"passed", closes && holds},
              {"closes", closes},
              {"holds", holds},
              {"ticks", job.ticks},
              {"rate_hz", model.rate_hz},
              {"trajectory", trajectory},
              {"source", Json::parse(job.source)},
              {"points", std::move(ledgers["points"])},
              {"matched_points", std::move(ledgers["matched_points"])},
              {"plants", std::move(plants)},
              {"warnings", warnings}};
  if (model.has_vr_body()) report["vr"] = tally.ledger.to_json();
  report.update(masses);
  return report;
}

Json conservation_report(Scene scene, const InputOptions& input, const ConservationOptions& options,
                         const Progress& progress) {
  const Job job = prepare_or_make_up(std::move(scene), input);
  return conservation_report(
      job, "simulated", options, [&](const Sink& sink) { simulate(job, options.engine, sink, progress); }, progress);
}

}  // namespace softsim
