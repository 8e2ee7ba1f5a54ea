#include "softsim/probe/conservation.hpp"

#include <nlohmann/json.hpp>
#include <vector>

#include "softsim/probe/laws.hpp"

namespace softsim {

Json conservation_report(const Job& job, std::string_view trajectory, const ConservationOptions& options,
                         const std::function<void(const Sink&)>& feed, const Progress& progress) {
  const Model& model = job.model;
  std::vector<double> speeds_m_s(usual_speeds_m_s.begin(), usual_speeds_m_s.end());
  if (options.speed_m_s) speeds_m_s = {require_in({0, 1000}, *options.speed_m_s, "--speed")};

  std::vector<Ledger> ledgers(model.points.size());
  std::vector<Invariance> invariances(model.points.size());
  TickWalker walker(model, options.engine.threads);
  feed([&](const Block& block) {
    walker.walk(block, [&](std::size_t point, const TickView& view) {
      ledgers[point].add(model.springs[point], view);
      invariances[point].add(model.springs[point], view);
    });
  });
  std::vector<Balance> balances(ledgers.size());
  std::ranges::transform(ledgers, balances.begin(), &Ledger::balance);
  Json books = to_json(model, balances);

  const DistinctPlants distinct = distinct_plants(model);
  std::vector<Json> plants(distinct.plants.size());
  const auto try_laws = [&](std::size_t plant) {
    plants[plant] = {{"plant", to_json(distinct.plants[plant])}, {"points", Json::array()}};
    plants[plant].update(laws_report(distinct.plants[plant], speeds_m_s));
  };
  parallel_for(plants.size(), options.engine.threads, try_laws, [&](double share) { progress("trying laws", share); });
  for (std::size_t point = 0; point < model.points.size(); ++point) {
    books["points"][point]["invariance"] = to_json(invariances[point]);
    plants[distinct.plant_of_point[point]]["points"].push_back(model.points[point].name);
  }

  const bool closes = books["closes"].get<bool>();
  const bool holds = std::ranges::all_of(invariances, &Invariance::holds) &&
                     std::ranges::all_of(plants, [](const Json& plant) { return plant["holds"].get<bool>(); });
  return {{"passed", closes && holds},
          {"closes", closes},
          {"holds", holds},
          {"ticks", job.ticks},
          {"rate_hz", model.rate_hz},
          {"trajectory", trajectory},
          {"source", Json::parse(job.source)},
          {"points", std::move(books["points"])},
          {"plants", std::move(plants)},
          {"warnings", job.warnings}};
}

Json conservation_report(Scene scene, const InputOptions& input, const ConservationOptions& options,
                         const Progress& progress) {
  const Job job = prepare_or_make_up(std::move(scene), input);
  return conservation_report(
      job, "simulated", options, [&](const Sink& sink) { simulate(job, options.engine, sink, progress); }, progress);
}

}  // namespace softsim
