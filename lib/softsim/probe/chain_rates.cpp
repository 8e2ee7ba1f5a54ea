#include "softsim/probe/chain_rates.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "softsim/core/error.hpp"
#include "softsim/core/parallel.hpp"
#include "softsim/core/text.hpp"
#include "softsim/probe/chain_ringdown.hpp"
#include "softsim/probe/chain_tally.hpp"
#include "softsim/probe/chain_track.hpp"
#include "softsim/probe/rig_lint.hpp"

namespace softsim {
namespace {

/// A swing under this share of a chain's length is too small to see, so a change in it is taken against this.
constexpr double least_swing_share = 0.002;

/// Of one chain's tip at one rate.
struct TipSums {
  double rows = 0;
  Scatter offset;  ///< In its parent's axes.
  double angle_squares = 0;
  double peak_rad = 0;
  double difference_squares = 0;
  double peak_difference_m = 0;

  void add(const TipSwing& swing, const Quat& parent, const Vec3& reference_m) {
    rows += 1;
    offset.add(rotate(inverse(parent), swing.offset_m));
    angle_squares += swing.angle_rad * swing.angle_rad;
    peak_rad = std::max(peak_rad, swing.angle_rad);
    const double difference_m = length(swing.offset_m - reference_m);
    difference_squares += difference_m * difference_m;
    peak_difference_m = std::max(peak_difference_m, difference_m);
  }
};

Json at_one_rate(const Job& job, const Track& reference, double settle_s, std::span<const std::size_t> chosen,
                 q8::Kernel kernel) {
  const rig::Layout& layout = job.model.chains.layout;
  std::vector<TipSums> sums(chosen.size());
  play_chains(job, kernel, [&](double time_s, const rig::Posture& posture) {
    if (time_s < settle_s + 1e-9) return;
    for (std::size_t index = 0; index < chosen.size(); ++index) {
      const std::size_t chain = chosen[index];
      sums[index].add(tip_swing(layout, posture, chain), posture.rotations[layout.strands[chain].parent],
                      reference.at(time_s, chain));
    }
  });
  Json results = Json::array();
  for (const TipSums& each : sums) {
    results.push_back({{"rate_hz", job.model.rate_hz},
                       {"swing_m", std::sqrt(each.offset.variance())},
                       {"rms_swing_rad", std::sqrt(each.angle_squares / each.rows)},
                       {"peak_swing_rad", each.peak_rad},
                       {"rms_difference_m", std::sqrt(each.difference_squares / each.rows)},
                       {"peak_difference_m", each.peak_difference_m},
                       {"ring", ring_chain(layout.rig, chosen[results.size()], job.model.rate_hz)["measured"]}});
  }
  return results;
}

Json judge_chain(const rig::Layout& layout, std::size_t chain, Json rates, double tolerance, bool is_in_metres) {
  const auto [least, most] =
      std::ranges::minmax_element(rates, {}, [](const Json& each) { return each["swing_m"].get<double>(); });
  const double spread_m = (*most)["swing_m"].get<double>() - (*least)["swing_m"].get<double>();
  const double floor_m = std::max(rig::least_bone_m, least_swing_share * layout.strands[chain].length_m);
  const double spread = spread_m / std::max(floor_m, (*most)["swing_m"].get<double>());
  return {{"name", layout.rig.chains[chain].name},
          {"changes", (is_in_metres ? spread_m : spread) > tolerance},
          {"moves", is_moving((*most)["swing_m"].get<double>(), layout.strands[chain])},
          {"spread", spread},
          {"spread_m", spread_m},
          {"most_at_hz", (*most)["rate_hz"]},
          {"least_at_hz", (*least)["rate_hz"]},
          {"rates", rates}};
}

}  // namespace

Json chain_rates_report(const Scene& scene, const InputOptions& input, const RatesOptions& options,
                        const Progress& progress) {
  if (!options.substeps.empty()) throw Error("--substeps", "chains are compared by tick rate alone", "Leave it out");
  const double tolerance = tolerance_of(options, input);
  const std::set<double> asked = rates_of(options);
  const std::vector<double> rates_hz(asked.begin(), asked.end());
  if (rates_hz.size() < 2) throw Error("--rates", "there is nothing to compare one rate with", "Give two or more");
  const std::vector<std::size_t> chosen = chains_named(scene, options.part);
  const InputOptions loaded = with_trace_loaded(input);
  const Job own = chain_job_at(scene, loaded, scene.rate_hz);
  const Track reference(own, options.engine.kernel, false);
  const double settle_s = settle_s_of(own);
  std::vector<Json> results(rates_hz.size());
  const auto run = [&](std::size_t index) {
    results[index] =
        at_one_rate(chain_job_at(scene, loaded, rates_hz[index]), reference, settle_s, chosen, options.engine.kernel);
  };
  parallel_for(results.size(), options.engine.threads, run, [&](double share) { progress("trying rates", share); });
  Json chains = Json::array();
  for (const std::size_t chain : chosen) {
    Json rates = Json::array();
    for (const Json& result : results) rates.push_back(result[chains.size()]);
    chains.push_back(
        judge_chain(own.model.chains.layout, chain, std::move(rates), tolerance, options.tolerance_m.has_value()));
  }
  std::vector<std::string> warnings = own.warnings;
  std::ranges::move(rig_warnings(own.model.chains.layout), std::back_inserter(warnings));
  const auto count = [&](const char* key) {
    return std::ranges::count_if(chains, [&](const Json& chain) { return chain[key] == true; });
  };
  if (const auto still = chains.size() - static_cast<std::size_t>(count("moves")); still > 0) {
    warnings.push_back("nothing swings " + counted(still, "chain") + ", so no rate could show a change there");
  }
  Json report{{"passed", count("changes") == 0 && count("moves") > 0}};
  report.update(chain_report_head(scene));
  report.update({{"source", Json::parse(own.source)},
                 {"duration_s", reference.duration_s()},
                 {"settle_s", settle_s},
                 {"rate_hz", scene.rate_hz},
                 {"tolerance", options.tolerance_m ? Json() : Json(tolerance)},
                 {"tolerance_m", or_null(options.tolerance_m)},
                 {"chains", std::move(chains)},
                 {"warnings", warnings}});
  return report;
}

}  // namespace softsim
