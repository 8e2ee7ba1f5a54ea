#include "softsim/probe/check.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "softsim/core/memory.hpp"
#include "softsim/core/output_file.hpp"
#include "softsim/core/text.hpp"
#include "softsim/probe/bulk_checks.hpp"
#include "softsim/probe/chain_findings.hpp"
#include "softsim/probe/junit.hpp"
#include "softsim/probe/rig_lint.hpp"
#include "softsim/probe/vr_findings.hpp"
#include "softsim/sim/job_size.hpp"

namespace softsim {
namespace {

/// Each point, then each chain, the VR body's parts and itself, each tissue, the particles, and the changes of level.
struct Checked {
  std::vector<std::string> names;
  std::vector<Subject> subjects;
  std::vector<std::vector<Limit>> limits;

  void add(std::string name, Subject subject, std::vector<Limit> own) {
    names.push_back(std::move(name));
    subjects.push_back(subject);
    limits.push_back(std::move(own));
  }
};

void require_matches(const PartLimits& part, const Checked& checked) {
  std::set<Subject> matched;
  for (std::size_t index = 0; index < checked.names.size(); ++index) {
    if (matches(part.pattern, checked.names[index])) matched.insert(checked.subjects[index]);
  }
  if (matched.empty()) {
    const Subject last = checked.subjects.back();
    const std::string whose = last == Subject::chain ? "no point's or chain's" : "no part's";
    throw Error(part.place,
                (last == Subject::point ? "no point's" : whose) + " name matches " + in_quotes(part.pattern),
                "A * stands for any text. " + suggest(part.pattern, checked.names));
  }
  for (const Limit& limit : part.limits) {
    if (std::ranges::any_of(matched, [&](Subject subject) { return limit.suits(subject); })) continue;
    throw Error(part.place,
                std::string(limit.metric->name) + " is of " + std::string(limit.subjects()) + ", and " +
                    in_quotes(part.pattern) + " matches none",
                "Leave it out");
  }
}

void add_vr_limits(const Job& job, Checked& checked) {
  const vr::Model& model = job.model.vr;
  const auto add = [&](const std::string& name, Subject subject, bool may_grip, bool may_meet) {
    checked.add(name, subject, limits_for_vr(job.scene.limits, name, subject, may_grip, may_meet));
  };
  for (std::size_t body = 0; body < model.bodies.size(); ++body) {
    add(model.parts[body].name, std::ranges::count(model.steered, body) > 0 ? Subject::chaser : Subject::body,
        body < model.hands() && !model.props.empty(),
        std::ranges::any_of(
            model.pairs, [&](const vr::Pair& pair) { return !pair.senses && (pair.a == body || pair.b == body); }));
  }
  add("vr_body", Subject::vr_body, false, !std::ranges::all_of(model.pairs, &vr::Pair::senses));
}

void add_bulk_limits(const Job& job, Checked& checked) {
  const bulk::Model& model = job.model.bulk;
  const auto add = [&](const std::string& name, Subject subject) {
    checked.add(name, subject, limits_for_bulk(job.scene.limits, name, subject, !model.particles.empty()));
  };
  for (const bulk::tissue::Model& tissue : model.tissues) add(tissue.params.name, Subject::tissue);
  if (!model.particles.empty()) add("particles", Subject::particles);
  if (model.may_change()) add("detail", Subject::detail);
}

/// A VR body that was only added to pose a model is not checked.
Checked limits_by_part(const Job& job, bool has_own_vr_body) {
  Checked checked;
  for (const Point& point : job.model.points) {
    const std::string region = point.offset_m ? "" : point.name.substr(point.name.rfind('.') + 1);
    checked.add(point.name, Subject::point, limits_for(job.scene.limits, point.name, region));
  }
  const rig::Rig& rig = job.scene.rig;
  for (std::size_t chain = 0; chain < rig.chains.size(); ++chain) {
    const bool has_links =
        std::ranges::any_of(rig.links, [&](const rig::Link& link) { return link.chains[0] == chain; });
    checked.add(rig.chains[chain].name, Subject::chain,
                limits_for_chain(job.scene.limits, rig.chains[chain], has_links));
  }
  if (has_own_vr_body) add_vr_limits(job, checked);
  add_bulk_limits(job, checked);
  for (const PartLimits& part : job.scene.limits) require_matches(part, checked);
  if (std::ranges::all_of(checked.limits, &std::vector<Limit>::empty)) {
    throw Error(job.scene.place, "every limit is lifted, so there is nothing to check", "Keep at least one");
  }
  return checked;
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

/// Likewise, for the parts from `first` on.
Json check_vr_body(const Job& job, const Checked& checked, std::size_t first, const q8::Engine& engine, Json& checks,
                   Json& warnings, const Progress& progress) {
  Json report = vr_report(job, engine, progress);
  warnings.insert(warnings.end(), report["warnings"].begin() + std::ssize(job.warnings), report["warnings"].end());
  for (std::size_t part = first; part < checked.names.size() && checked.subjects[part] <= Subject::vr_body; ++part) {
    const std::string& name = checked.names[part];
    for (const Limit& limit : checked.limits[part]) {
      checks.push_back(check_one(name, limit, vr_finding(report["vr"], name, limit.metric->name)));
    }
  }
  return std::move(report["vr"]);
}

/// Likewise.
Json check_bulk(const Job& job, const Checked& checked, const q8::Engine& engine, Json& checks, Json& warnings,
                const Progress& progress) {
  BulkEvidence evidence(job, engine, progress);
  for (std::size_t part = 0; part < checked.names.size(); ++part) {
    if (checked.subjects[part] <= Subject::vr_body) continue;
    for (const Limit& limit : checked.limits[part]) {
      checks.push_back(
          check_one(checked.names[part], limit, evidence.find(checked.subjects[part], checked.names[part], limit)));
    }
  }
  Json report = evidence.report();
  for (const Json& warning : report["warnings"]) warnings.push_back(warning);
  report.erase("warnings");
  return report;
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
  const Checked checked = limits_by_part(job, !scene.vr.empty());
  const std::span<const std::vector<Limit>> limits = checked.limits;
  const std::size_t chains = scene.rig.chains.size();
  const std::size_t points = job.model.points.size();
  Json checks = check_points(job, limits.first(points), options, warnings, progress);
  Json of_rig;
  if (job.model.has_rig()) {
    of_rig = check_chains(scene, drive, job, limits.subspan(points, chains), options.engine, checks, progress);
    for (const std::string& warning : rig_warnings(job.model.chains.layout)) warnings.push_back(warning);
  }
  Json of_vr;
  if (!scene.vr.empty())
    of_vr = check_vr_body(job, checked, points + chains, options.engine, checks, warnings, progress);
  const Json of_bulk =
      job.model.has_bulk() ? check_bulk(job, checked, options.engine, checks, warnings, progress) : Json::object();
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
              {"scene", job.scene.name()},
              {"source", Json::parse(job.source)},
              {"counts", counts},
              {"checks", std::move(checks)},
              {"stale_waivers", std::move(stale)},
              {"warnings", std::move(warnings)}};
  if (job.model.has_rig()) report["rig"] = std::move(of_rig);
  if (!scene.vr.empty()) report["vr"] = std::move(of_vr);
  report.update(of_bulk);
  if (junit) {
    junit->append(to_junit(report));
    junit->publish();
  }
  return report;
}

}  // namespace softsim
