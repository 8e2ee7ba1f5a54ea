#include "softsim/probe/check.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "softsim/core/memory.hpp"
#include "softsim/core/output_file.hpp"
#include "softsim/core/text.hpp"
#include "softsim/probe/chain_findings.hpp"
#include "softsim/probe/junit.hpp"
#include "softsim/probe/rig_lint.hpp"

namespace softsim {
namespace {

void require_matches(const PartLimits& part, std::span<const std::string> names, std::size_t points) {
  const auto any_among = [&](std::span<const std::string> some) {
    return std::ranges::any_of(some, [&](const std::string& name) { return matches(part.pattern, name); });
  };
  if (!any_among(names)) {
    throw Error(part.place,
                std::string(points == names.size() ? "no point's" : "no point's or chain's") + " name matches " +
                    in_quotes(part.pattern),
                "A * stands for any text. " + suggest(part.pattern, names));
  }
  for (const Limit& limit : part.limits) {
    if (any_among(limit.is_of_chains() ? names.subspan(points) : names.first(points))) continue;
    throw Error(part.place,
                std::string(limit.metric->name) + " is of " + (limit.is_of_chains() ? "chains" : "points") + ", and " +
                    in_quotes(part.pattern) + " matches none",
                "Leave it out");
  }
}

/// Those of each point, and then those of each chain.
std::vector<std::vector<Limit>> limits_by_part(const Job& job) {
  std::vector<std::string> names;
  std::vector<std::vector<Limit>> limits;
  for (const Point& point : job.model.points) {
    const std::string region = point.offset_m ? "" : point.name.substr(point.name.rfind('.') + 1);
    names.push_back(point.name);
    limits.push_back(limits_for(job.scene.limits, point.name, region));
  }
  const rig::Rig& rig = job.scene.rig;
  for (std::size_t chain = 0; chain < rig.chains.size(); ++chain) {
    names.push_back(rig.chains[chain].name);
    const bool has_links =
        std::ranges::any_of(rig.links, [&](const rig::Link& link) { return link.chains[0] == chain; });
    limits.push_back(limits_for_chain(job.scene.limits, rig.chains[chain], has_links));
  }
  for (const PartLimits& part : job.scene.limits) require_matches(part, names, job.model.points.size());
  if (std::ranges::all_of(limits, &std::vector<Limit>::empty)) {
    throw Error(job.scene.place, "every limit is lifted, so there is nothing to check", "Keep at least one");
  }
  return limits;
}

std::string_view judge(const Json& value, const Limit& limit) {
  if (value.is_boolean()) return value.get<bool>() ? "passed" : "failed";
  if (!value.is_number() || !std::isfinite(value.get<double>())) return "error";
  const auto number = value.get<double>();
  return number >= limit.least.value_or(number) && number <= limit.most.value_or(number) ? "passed" : "failed";
}

Json check_one(const std::string& name, const Limit& limit, const Finding& finding) {
  const std::string_view status = judge(finding.value, limit);
  return {{"name", name + "/" + limit.key()},
          {"point", name},
          {"metric", limit.metric->name},
          {"axis", limit.axis.empty() ? Json() : Json(limit.axis)},
          {"status", status},
          {"value", status == "error" ? Json() : finding.value},
          {"limit", to_json(limit)},
          {"detail", status == "passed" ? "" : finding.detail},
          {"reason", nullptr}};
}

/// Marks the misses that `waiver` names, with or without their axis. Returns why it is stale, or nothing.
std::string_view waive(const Waiver& waiver, Json& checks) {
  bool names_any = false;
  bool is_needed = false;
  bool names_an_error = false;
  for (Json& check : checks) {
    const std::string without_axis = check["point"].get<std::string>() + "/" + check["metric"].get<std::string>();
    if (!matches(waiver.check, check["name"].get<std::string>()) && !matches(waiver.check, without_axis)) continue;
    names_any = true;
    names_an_error = names_an_error || check["status"] == "error";
    is_needed = is_needed || check["status"] == "failed" || check["status"] == "waived";
    if (check["status"] == "failed") check.update({{"status", "waived"}, {"reason", waiver.reason}});
  }
  if (is_needed) return "";
  if (names_an_error) return "what it names was not measured, and that cannot be waived";
  return names_any ? "what it names now passes" : "it names no check";
}

void require_memory_for_checks(const Job& job, std::span<const std::vector<Limit>> limits) {
  double bytes = memory_for_points(job.scene);
  std::size_t checks = 0;
  for (std::size_t point = 0; point < limits.size(); ++point) {
    checks += limits[point].size();
    bytes += static_cast<double>(limits[point].size() * (5000 + 16 * job.model.points[point].name.size()));
  }
  require_memory(bytes, job.scene.place, counted(checks, "check"), "Use fewer points, or fewer limits");
}

Json check_points(const Job& job, std::span<const std::vector<Limit>> limits, const CheckOptions& options,
                  Json& warnings, const Progress& progress) {
  require_memory_for_checks(job, limits);
  DeadzoneOptions deadzone =
      DeadzoneChoices{.max_states = options.max_states, .kicks = 0, .search = options.search}.resolved(
          options.engine.threads);
  deadzone.most_listed = 0;
  deadzone.times_rest = std::ranges::any_of(limits, [](const std::vector<Limit>& each) {
    return std::ranges::any_of(each, [](const Limit& limit) { return limit.metric->name == "worst_time_to_rest_s"; });
  });
  std::size_t point = 0;
  const Progress by_point = [&](std::string_view /*stage*/, double /*share*/) {
    progress("checking", static_cast<double>(point) / static_cast<double>(limits.size()));
  };
  Evidence evidence(job, options.engine, deadzone, by_point);
  Json checks = Json::array();
  for (; point < limits.size(); ++point) {
    by_point("", 0);
    for (const Limit& limit : limits[point]) {
      checks.push_back(check_one(job.model.points[point].name, limit, evidence.find(point, limit)));
    }
  }
  for (const std::string& warning : evidence.warnings()) warnings.push_back(warning);
  return checks;
}

/// Adds to `checks`, and returns what they were judged by.
Json check_chains(const Scene& scene, const InputOptions& input, const Job& job,
                  std::span<const std::vector<Limit>> limits, const q8::Engine& engine, Json& checks,
                  const Progress& progress) {
  const bool has_rates = std::ranges::any_of(limits, [](const std::vector<Limit>& each) {
    return std::ranges::any_of(each, [](const Limit& limit) { return limit.metric->name == "rate_spread"; });
  });
  Json found = rig_evidence(scene, input, job, has_rates, engine, progress);
  for (std::size_t chain = 0; chain < limits.size(); ++chain) {
    for (const Limit& limit : limits[chain]) {
      checks.push_back(
          check_one(scene.rig.chains[chain].name, limit, chain_finding(found["chains"][chain], limit.metric->name)));
    }
  }
  return found;
}

}  // namespace

Json check_report(const Scene& scene, const InputOptions& input, const CheckOptions& options,
                  const Progress& progress) {
  const InputOptions drive = scene.rig.empty() ? input : with_trace_loaded(input);  // Chains are run at several rates.
  const Job job = prepare_or_make_up(scene, drive);
  std::optional<AtomicFile> junit;
  if (!options.junit.empty()) {
    require_distinct(options.junit, job.files);
    junit.emplace(options.junit);
  }
  Json warnings = job.warnings;
  const std::vector<std::vector<Limit>> limits = limits_by_part(job);
  const std::size_t points = job.model.points.size();
  Json checks = check_points(job, std::span(limits).first(points), options, warnings, progress);
  Json of_rig;
  if (job.model.has_rig()) {
    of_rig = check_chains(scene, drive, job, std::span(limits).subspan(points), options.engine, checks, progress);
    for (const std::string& warning : rig_warnings(job.model.chains.layout)) warnings.push_back(warning);
  }
  Json stale = Json::array();
  for (const Waiver& waiver : job.scene.waivers) {
    const std::string_view cause = waive(waiver, checks);
    if (cause.empty()) continue;
    stale.push_back({{"check", waiver.check}, {"reason", waiver.reason}, {"cause", cause}});
    warnings.push_back("the waiver of " + in_quotes(waiver.check) + " no longer applies: " + std::string(cause));
  }
  Json counts;
  for (const char* status : {"passed", "failed", "error", "waived"}) {
    counts[status] = std::ranges::count_if(checks, [&](const Json& check) { return check["status"] == status; });
  }
  Json report{{"passed", counts["failed"] == 0 && counts["error"] == 0},
              {"scene", printable(std::filesystem::path(job.scene.place).filename().string())},
              {"source", Json::parse(job.source)},
              {"counts", counts},
              {"checks", std::move(checks)},
              {"stale_waivers", std::move(stale)},
              {"warnings", std::move(warnings)}};
  if (job.model.has_rig()) report["rig"] = std::move(of_rig);
  if (junit) {
    junit->append(to_junit(report));
    junit->publish();
  }
  return report;
}

}  // namespace softsim
