#include "softsim/probe/chain_findings.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "softsim/core/parallel.hpp"
#include "softsim/probe/chain_rates.hpp"
#include "softsim/probe/chain_rest.hpp"
#include "softsim/probe/chain_ringdown.hpp"
#include "softsim/probe/rig_lint.hpp"

namespace softsim {
namespace {

std::string clip_place(const Json& worst) {
  if (worst.is_null()) return "";
  return fmt::format("{} in {}, at {:.2f} s", worst["joint"].get<std::string>(), worst["collider"].get<std::string>(),
                     worst["time_s"].get<double>());
}

}  // namespace

Json rig_findings(const Job& job, std::span<const ChainTally> tallies, double teleports, const q8::Engine& engine,
                  const Progress& progress) {
  const rig::Layout& layout = job.model.chains.layout;
  const std::vector<Residual> residuals = residual_motion(job, engine, progress);
  std::vector<Json> chains(tallies.size());
  const auto describe_chain = [&](std::size_t chain) {
    chains[chain] = to_json(tallies[chain], job, chain);
    Json ringdown = ring_chain(layout.rig, chain, job.model.rate_hz);
    ringdown.erase("name");
    chains[chain].update({{"rest_motion_m", residuals[chain].motion_m},
                          {"jitter_m", residuals[chain].jitter_m},
                          {"jitter_pose_s", residuals[chain].time_s},
                          {"ringdown", std::move(ringdown)}});
  };
  parallel_for(chains.size(), engine.threads, describe_chain, [&](double share) { progress("ringing down", share); });
  Json lint = Json::array();
  for (const auto& [kind, part, message] : lint_rig(layout))
    lint.push_back({{"kind", kind}, {"part", part}, {"message", message}});
  Json found = chain_report_head(job.scene);
  found.erase("scene");
  found.update({{"colliders", layout.rig.colliders.size()},
                {"teleports", static_cast<std::int64_t>(teleports)},
                {"lint", std::move(lint)},
                {"chains", chains}});
  return found;
}

Json rig_evidence(const Scene& scene, const InputOptions& input, const Job& job, bool has_rates,
                  const q8::Engine& engine, const Progress& progress) {
  std::vector<ChainTally> tallies(job.scene.rig.chains.size());
  ChainWatcher watcher(job, tallies, engine.threads);
  double teleports = 0;
  const auto watch = [&](const Block& block) {
    watcher.add(block);
    teleports = block.last->chains.strands.teleports;
  };
  simulate(job, engine, watch, progress);
  Json found = rig_findings(job, tallies, teleports, engine, progress);
  if (!has_rates) return found;
  Json rates = chain_rates_report(scene, input, {.engine = engine}, progress)["chains"];
  for (std::size_t chain = 0; chain < tallies.size(); ++chain) {
    for (const char* key : {"name", "changes"}) rates[chain].erase(key);
    found["chains"][chain]["rates"] = std::move(rates[chain]);
  }
  return found;
}

Finding chain_finding(const Json& chain, std::string_view metric) {
  if (metric.ends_with("_penetration_m")) {
    const Json& worst = chain[std::string(metric.substr(0, metric.find('_')))];
    return {worst.is_null() ? Json(0.0) : worst["depth_m"], clip_place(worst)};
  }
  if (metric == "tunnel_ticks") return {chain["tunnel_ticks"], clip_place(chain["tunnel"])};
  if (metric == "jitter_m")
    return {chain["jitter_m"], fmt::format("held as it is at {:.2f} s", chain["jitter_pose_s"].get<double>())};
  if (metric == "rate_spread") {
    const Json& rates = chain["rates"];
    if (rates["moves"] == false) return {nullptr, "nothing swings it. Give a recording that does"};
    return {rates["spread"], fmt::format("it swings most at {:g} Hz and least at {:g}",
                                         rates["most_at_hz"].get<double>(), rates["least_at_hz"].get<double>())};
  }
  if (!metric.starts_with("ring_")) return {chain[std::string(metric)], ""};
  const Json& ring = chain["ringdown"];
  if (ring["measured"].is_null()) return {nullptr, ring["status"].get<std::string>()};
  return {ring["measured"][metric == "ring_hz" ? "natural_hz" : "zeta"], ""};
}

}  // namespace softsim
