#include "softsim/scene/limits.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "softsim/core/choice.hpp"
#include "softsim/core/json_node.hpp"

namespace softsim {
namespace {

using Kind = Metric::Kind;

constexpr std::string_view of_chains = "chain";
constexpr std::string_view of_chasers = "chaser";
constexpr std::string_view of_bodies = "body";
constexpr std::string_view of_vr_body = "vr_body";
constexpr std::string_view of_ledgers = "ledger";
constexpr std::string_view of_tissues = "tissue";
constexpr std::string_view of_particles = "particles";
constexpr std::string_view of_detail = "detail";

constexpr std::array metrics{Metric{"stable", Kind::truth, "", "spring"},
                             Metric{"uncapped", Kind::truth, "", "spring"},
                             Metric{"stiffness_ratio", Kind::number, "", "spring"},
                             Metric{"rests", Kind::truth, "", "deadzone"},
                             Metric{"worst_time_to_rest_s", Kind::number, "", "deadzone"},
                             Metric{"ledgers_close", Kind::truth, "", "run"},
                             Metric{"invariant", Kind::truth, "", "run"},
                             Metric{"passive", Kind::truth, "", "laws"},
                             Metric{"keeps_going_undamped", Kind::truth, "", "laws"},
                             Metric{"lag_m", Kind::number, "xyz", "lag"},
                             Metric{"natural_hz", Kind::number, "xyz", "ringdown"},
                             Metric{"damped_hz", Kind::number, "xyz", "ringdown"},
                             Metric{"zeta", Kind::number, "xyz", "ringdown"},
                             Metric{"quality_factor", Kind::number, "xyz", "ringdown"},
                             Metric{"half_life_s", Kind::number, "xyz", "ringdown"},
                             Metric{"overshoot", Kind::number, "xyz", "ringdown"},
                             Metric{"settling_time_s", Kind::number, "xyz", "ringdown"},
                             Metric{"observed_settling_s", Kind::number, "xyz", "settling"},
                             Metric{"excursion_ratio", Kind::number, "xz", "excursion"},
                             Metric{"no_resonance_hz", Kind::band, "xyz", "band"},
                             Metric{"no_resonance", Kind::truth, "", "spectrum"},
                             Metric{"peak_to_peak_m", Kind::number, "xyz", "run"},
                             Metric{"rms_offset_m", Kind::number, "", "run"},
                             Metric{"peak_offset_m", Kind::number, "", "run"},
                             Metric{"clamp_share", Kind::number, "", "run"},
                             Metric{"tail_penetration_m", Kind::number, "", of_chains},
                             Metric{"shaft_penetration_m", Kind::number, "", of_chains},
                             Metric{"link_penetration_m", Kind::number, "", of_chains},
                             Metric{"clip_share", Kind::number, "", of_chains},
                             Metric{"tunnel_ticks", Kind::number, "", of_chains},
                             Metric{"jitter_m", Kind::number, "", of_chains},
                             Metric{"rest_motion_m", Kind::number, "", of_chains},
                             Metric{"rate_spread", Kind::number, "", of_chains},
                             Metric{"length_error_m", Kind::number, "", of_chains},
                             Metric{"peak_swing_rad", Kind::number, "", of_chains},
                             Metric{"rms_swing_rad", Kind::number, "", of_chains},
                             Metric{"ring_hz", Kind::number, "", of_chains},
                             Metric{"ring_zeta", Kind::number, "", of_chains},
                             Metric{"lag_p50_m", Kind::number, "", of_chasers},
                             Metric{"lag_p90_m", Kind::number, "", of_chasers},
                             Metric{"lag_p95_m", Kind::number, "", of_chasers},
                             Metric{"lag_p99_m", Kind::number, "", of_chasers},
                             Metric{"peak_lag_m", Kind::number, "", of_chasers},
                             Metric{"rms_lag_m", Kind::number, "", of_chasers},
                             Metric{"delay_p50_s", Kind::number, "", of_chasers},
                             Metric{"delay_p90_s", Kind::number, "", of_chasers},
                             Metric{"delay_p95_s", Kind::number, "", of_chasers},
                             Metric{"delay_p99_s", Kind::number, "", of_chasers},
                             Metric{"peak_delay_s", Kind::number, "", of_chasers},
                             Metric{"peak_twist_rad", Kind::number, "", of_chasers},
                             Metric{"force_budget_share", Kind::number, "", of_chasers},
                             Metric{"torque_budget_share", Kind::number, "", of_chasers},
                             Metric{"ghost_s", Kind::number, "", of_chasers},
                             Metric{"ghost_share", Kind::number, "", of_chasers},
                             Metric{"snaps", Kind::number, "", of_chasers},
                             Metric{"grip_breaks", Kind::number, "", of_chasers},
                             Metric{"recovery_s", Kind::number, "", of_chasers},
                             Metric{"release_speed_m_s", Kind::number, "", of_chasers},
                             Metric{"shown_in_world_m", Kind::number, "", of_chasers},
                             Metric{"shown_in_play_space_m", Kind::number, "", of_chasers},
                             Metric{"step_overshoot", Kind::number, "", of_chasers},
                             Metric{"step_rise_s", Kind::number, "", of_chasers},
                             Metric{"step_settling_s", Kind::number, "", of_chasers},
                             Metric{"penetration_m", Kind::number, "", of_bodies},
                             Metric{"peak_contact_force_n", Kind::number, "", of_bodies},
                             Metric{"passing_s", Kind::number, "", of_bodies},
                             Metric{"balanced", Kind::truth, "", of_ledgers},
                             Metric{"unswept_ticks", Kind::number, "", of_vr_body},
                             Metric{"volume_error", Kind::number, "", of_tissues},
                             Metric{"inverted_ticks", Kind::number, "", of_tissues},
                             Metric{"energy_error", Kind::number, "", of_particles},
                             Metric{"overlap_m", Kind::number, "", of_particles},
                             Metric{"pop_m", Kind::number, "", of_detail},
                             Metric{"unclosed_expansions", Kind::number, "", of_detail}};

/// docs/check.md says where the figures come from.
constexpr std::string_view band_sets = R"({
  "any": {"stable": true, "uncapped": true, "rests": true, "ledgers_close": true, "invariant": true, "passive": true,
          "keeps_going_undamped": true},
  "chain": {"tail_penetration_m": [null, 0.005], "shaft_penetration_m": [null, 0.005], "link_penetration_m": [null, 0.005],
            "tunnel_ticks": [null, 0], "jitter_m": [null, 0.0001], "rate_spread": [null, 0.05], "length_error_m": [null, 0.001]},
  "vr": {"ghost_share": [null, 0.01], "snaps": [null, 0], "grip_breaks": [null, 0], "step_overshoot": [null, 0.02],
         "penetration_m": [null, 0.005], "balanced": true, "unswept_ticks": [null, 0]},
  "bulk": {"balanced": true, "volume_error": [null, 0.05], "inverted_ticks": [null, 0], "energy_error": [null, 0.01],
           "overlap_m": [null, 0.001], "unclosed_expansions": [null, 0]},
  "soft_tissue": {"natural_hz": [4.0, 5.2], "zeta": [0.35, 0.6], "no_resonance_hz": [2.0, 3.1], "no_resonance": true,
                  "peak_to_peak_m": [null, 0.062]},
  "chest": {"stiffness_ratio": [7.95, 10], "excursion_ratio/x": [0.54, 0.66], "excursion_ratio/z": [0.55, 0.67]}
})";

Limit parse_value(const Metric& metric, const JsonNode& node) {
  if (node.is_null()) return {.metric = &metric, .is_lifted = true};
  if (metric.kind == Kind::truth) {
    if (!node.is_true()) node.reject("true, or null to lift the limit");
    return {&metric};
  }
  constexpr std::string_view wanted = "[least, most], with null for an open end; or null to lift the limit";
  const std::vector<JsonNode> ends = node.list(2, wanted);
  const auto end = [&](std::size_t index) {
    return ends[index].is_null() ? std::nullopt : std::optional(ends[index].number());
  };
  const Limit limit{.metric = &metric, .least = end(0), .most = end(1)};
  if (metric.kind == Kind::band && !(limit.least > 0 && limit.most)) node.reject("two frequencies above 0");
  if ((!limit.least && !limit.most) || (limit.most && limit.least > limit.most)) node.reject(wanted);
  return limit;
}

void add_limits(const std::string& key, const JsonNode& node, std::vector<Limit>& limits) {
  const std::size_t slash = key.find('/');
  const Metric& metric = choose(metrics, key.substr(0, slash), "metric", node.place());
  const std::string axes = slash == std::string::npos ? std::string(metric.axes) : key.substr(slash + 1);
  if (slash != std::string::npos && (axes.size() != 1 || metric.axes.find(axes) == std::string_view::npos)) {
    throw Error(node.place(), std::string(metric.name) + " has no axis " + in_quotes(axes),
                metric.axes.empty() ? "It is of the whole point" : "Give one letter of " + std::string(metric.axes));
  }
  Limit limit = parse_value(metric, node);
  if (axes.empty()) limits.push_back(limit);
  for (const char axis : axes) {
    limit.axis = axis;
    limits.push_back(limit);
  }
}

/// One for an axis outranks one for all three, wherever it stands.
void add_all_but_bands(const JsonNode& node, std::vector<Limit>& limits) {
  for (const bool for_one_axis : {false, true}) {
    for (const auto& [key, value] : node.members()) {
      if (key != "bands" && (key.find('/') != std::string::npos) == for_one_axis) add_limits(key, value, limits);
    }
  }
}

void apply(const std::vector<Limit>& changes, std::vector<Limit>& limits) {
  for (const Limit& change : changes) {
    std::erase_if(limits, [&](const Limit& each) { return each.metric == change.metric && each.axis == change.axis; });
    if (!change.is_lifted) limits.push_back(change);
  }
}

std::vector<Limit> changed_by(const std::vector<PartLimits>& parts, std::string_view name, Subject subject,
                              std::vector<Limit> limits) {
  for (const PartLimits& part : parts) {
    if (matches(part.pattern, name)) apply(part.limits, limits);
  }
  std::erase_if(limits, [&](const Limit& limit) { return !limit.suits(subject); });
  std::ranges::sort(limits, {}, [](const Limit& limit) { return std::pair(limit.metric, limit.axis); });
  return limits;
}

}  // namespace

const std::vector<Limit>& bands(const std::string& name) {
  static const std::map<std::string, std::vector<Limit>> sets = [] {
    std::map<std::string, std::vector<Limit>> parsed;
    const Json json = Json::parse(band_sets);
    for (const auto& [key, node] : JsonNode(json, "").members()) {
      if (key == "chest") parsed[key] = parsed["soft_tissue"];
      add_all_but_bands(node, parsed[key]);
    }
    return parsed;
  }();
  return sets.at(name);
}

std::string Limit::key() const { return std::string(metric->name) + (axis.empty() ? "" : "/" + axis); }

std::vector<PartLimits> parse_limits(const JsonNode& node) {
  std::vector<PartLimits> parts;
  for (const auto& [pattern, part] : node.members()) {
    if (part.is_list() || part.is_true()) {
      part.reject(R"(an object of limits for the points of that name, as in "limits": {"*": {"zeta": [0.3, 0.6]}})");
    }
    parts.push_back({pattern, part.place(), {}});
    if (const std::optional<JsonNode> set = part.find("bands")) {
      if (set->text() != "soft_tissue" && set->text() != "chest") set->reject(R"("soft_tissue" or "chest")");
      parts.back().limits = bands(set->text());
    }
    add_all_but_bands(part, parts.back().limits);
  }
  return parts;
}

Waiver parse_waiver(const JsonNode& node) {
  node.require_keys({"check", "reason"});
  const auto text_at = [&](const std::string& key, std::string_view remedy) {
    const JsonNode value = node.at(key, remedy);
    if (trim(value.text()).empty()) value.reject("text that is not blank");
    return printable(value.text());
  };
  return {text_at("check", R"(Name one, such as "skirt/rests")"), text_at("reason", "Say why this miss is accepted")};
}

bool matches(std::string_view pattern, std::string_view name) {
  const std::size_t first_star = pattern.find('*');
  if (first_star == std::string_view::npos) return pattern == name;
  if (!name.starts_with(pattern.substr(0, first_star))) return false;
  name.remove_prefix(first_star);
  pattern.remove_prefix(first_star + 1);
  for (std::size_t star = pattern.find('*'); star != std::string_view::npos; star = pattern.find('*')) {
    const std::size_t found = name.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    name.remove_prefix(found + star);
    pattern.remove_prefix(star + 1);
  }
  return name.ends_with(pattern);
}

std::vector<Limit> limits_for(const std::vector<PartLimits>& parts, std::string_view name, std::string_view region) {
  std::vector<Limit> limits = bands("any");
  if (!region.empty() && region != "hair" && region != "skirt") {
    apply(bands(region == "chest" ? "chest" : "soft_tissue"), limits);
  }
  return changed_by(parts, name, Subject::point, std::move(limits));
}

std::vector<Limit> limits_for_chain(const std::vector<PartLimits>& parts, const rig::Chain& chain, bool has_links) {
  std::vector<Limit> limits = bands("chain");
  const bool stretches = std::ranges::any_of(chain.bones, [](const rig::BoneParams& bone) { return bone.stretch > 0; });
  // A check that could not fail is left out, and not passed.
  std::erase_if(limits, [&](const Limit& limit) {
    const std::string_view name = limit.metric->name;
    return (chain.colliders.empty() && (name.ends_with("penetration_m") || name == "tunnel_ticks")) ||
           (!has_links && name == "link_penetration_m") || (stretches && name == "length_error_m");
  });
  return changed_by(parts, chain.name, Subject::chain, std::move(limits));
}

std::vector<Limit> limits_for_vr(const std::vector<PartLimits>& parts, std::string_view name, Subject subject,
                                 bool may_grip, bool may_meet) {
  std::vector<Limit> limits = bands("vr");
  std::erase_if(limits, [&](const Limit& limit) {
    return (!may_grip && limit.metric->name == "grip_breaks") ||
           (!may_meet && (limit.metric->name == "penetration_m" || limit.metric->name == "unswept_ticks"));
  });
  return changed_by(parts, name, subject, std::move(limits));
}

std::vector<Limit> limits_for_bulk(const std::vector<PartLimits>& parts, std::string_view name, Subject subject,
                                   bool has_groups) {
  std::vector<Limit> limits = bands("bulk");
  std::erase_if(limits, [&](const Limit& limit) { return !has_groups && limit.metric->name == "unclosed_expansions"; });
  return changed_by(parts, name, subject, std::move(limits));
}

bool Limit::suits(Subject subject) const {
  if (metric->probe == of_ledgers) return subject >= Subject::vr_body;
  if (metric->probe == of_tissues) return subject == Subject::tissue;
  if (metric->probe == of_particles) return subject == Subject::particles;
  if (metric->probe == of_detail) return subject == Subject::detail;
  if (subject == Subject::tissue) {
    return metric->probe == "ringdown" || metric->name == "peak_to_peak_m" || metric->name.ends_with("_offset_m");
  }
  if (metric->probe == of_chains) return subject == Subject::chain;
  if (metric->probe == of_chasers) return subject == Subject::chaser;
  if (metric->probe == of_bodies) return subject == Subject::chaser || subject == Subject::body;
  return subject == (metric->probe == of_vr_body ? Subject::vr_body : Subject::point);
}

std::string_view Limit::subjects() const {
  if (suits(Subject::point)) return "points";
  if (metric->probe == of_ledgers) return "the whole vr_body, tissues, particles and detail";
  if (suits(Subject::tissue)) return "tissues";
  if (suits(Subject::particles) || suits(Subject::detail)) return metric->probe;
  if (suits(Subject::chain)) return "chains";
  if (suits(Subject::vr_body)) return "the whole vr_body";
  return suits(Subject::body) ? "a VR body's bodies" : "hands and the torso";
}

Json to_json(const Limit& limit) {
  return limit.metric->kind == Kind::truth ? Json(true) : Json::array({or_null(limit.least), or_null(limit.most)});
}

}  // namespace softsim
