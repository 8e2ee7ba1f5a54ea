// A scene's detail levels. The keys here are those of docs/scene.schema.json.
#include <algorithm>

#include "softsim/core/error.hpp"
#include "softsim/rig/values.hpp"
#include "softsim/scene/bulk_scene.hpp"
#include "softsim/scene/rig_parts.hpp"

namespace softsim {
namespace {

LevelEvent parse_level_event(const JsonNode& node) {
  node.require_keys({"tick", "time_s", "part", "level"});
  if (node.find("tick") && node.find("time_s")) throw Error(node.place(), "it has both tick and time_s", "Give one");
  LevelEvent event{.level = node.at("level", "Give a level, or auto").text(), .place = node.place()};
  if (const auto time = node.find("time_s")) {
    event.time_s = rig::number_within(*time, 0, 1e9);
  } else {
    event.tick = rig::whole_within(node.at("tick", "Give the first tick to be shown at the level, or time_s"), 0, 1e15);
  }
  if (const auto part = node.find("part")) event.part = checked_name(*part);
  return event;
}

Vec3 on_each_axis(const JsonNode& node, const Range& range) {
  const auto value = [&](const JsonNode& each) { return require_in(range, each.number(), each.place()); };
  if (!node.is_list()) return {value(node), value(node), value(node)};
  const std::vector<JsonNode> values = node.list(3, "one number, or three: x, y, z");
  return {value(values[0]), value(values[1]), value(values[2])};
}

StandIn parse_stand_in(const JsonNode& node) {
  node.require_keys({"name", "frequency_hz", "zeta", "trail_per_s", "gravity_m_s2", "rest_m", "inertia"});
  StandIn spring{.name = checked_name(node.at("name", "Give that of a tissue or a chain")), .place = node.place()};
  if (const auto frequency = node.find("frequency_hz")) spring.frequency_hz = on_each_axis(*frequency, frequency_range);
  if (const auto zeta = node.find("zeta")) spring.zeta = on_each_axis(*zeta, zeta_range);
  if (node.find("trail_per_s")) spring.trail_per_s = rig::amount_at(node, "trail_per_s", 0);
  if (node.find("gravity_m_s2")) spring.gravity_m_s2 = rig::vector_at(node, "gravity_m_s2");
  if (node.find("rest_m")) spring.rest_m = rig::vector_at(node, "rest_m");
  if (node.find("inertia")) spring.inertia = rig::amount_at(node, "inertia", 1, 1);
  return spring;
}

void parse_policy(const JsonNode& node, bulk::Policy& policy) {
  if (const auto observer = node.find("observer")) {
    observer->require_keys({"follow", "position_m"});
    if (const auto follow = observer->find("follow"); follow && !follow->is_null())
      policy.follow = checked_name(*follow);
    policy.position_m = rig::vector_at(*observer, "position_m");
  }
  const std::optional<JsonNode> sizes = node.find("sizes_rad");
  if (sizes && node.find("distances_m")) throw Error(node.place(), "it has both distances_m and sizes_rad", "Give one");
  if (const std::optional<JsonNode> given = sizes ? sizes : node.find("distances_m")) {
    std::vector<double> values;
    for (const JsonNode& each : given->list()) values.push_back(each.number());
    set_thresholds(std::move(values), sizes.has_value(), given->place(), policy);
  }
  policy.hysteresis = rig::amount_at(node, "hysteresis", policy.hysteresis, 0.9);
  const std::optional<JsonNode> budget = node.find("budget");
  if (!budget) return;
  budget->require_keys({"joints", "checks"});
  for (const auto& [key, most] : {std::pair("joints", &policy.budget.joints), {"checks", &policy.budget.checks}}) {
    if (const auto given = budget->find(key); given && !given->is_null()) *most = rig::whole_within(*given, 0, 1e15);
  }
}

}  // namespace

void set_thresholds(std::vector<double> values, bool is_by_size, const std::string& place, bulk::Policy& policy) {
  for (const double value : values) require_in({1e-9, 1e9}, value, place);
  if (values.size() > 3 ||
      !(is_by_size ? std::ranges::is_sorted(values, std::greater()) : std::ranges::is_sorted(values))) {
    throw Error(
        place, values.size() > 3 ? "there are only three levels under fine" : "they are out of order",
        is_by_size ? "Give up to three sizes, from the largest" : "Give up to three distances, from the nearest");
  }
  policy.thresholds = std::move(values);
  policy.is_by_size = is_by_size;
}

Detail parse_detail(const JsonNode& node) {
  node.require_keys({"events", "observer", "distances_m", "sizes_rad", "hysteresis", "budget", "springs", "colliders",
                     "coarse_steps", "drift_m", "close_on", "seed"});
  Detail detail;
  parse_policy(node, detail.policy);
  for (const JsonNode& each : rig::list_at(node, "events")) detail.events.push_back(parse_level_event(each));
  for (const JsonNode& each : rig::list_at(node, "springs")) detail.springs.push_back(parse_stand_in(each));
  if (const auto colliders = node.find("colliders")) {
    std::ranges::transform(colliders->list(), std::back_inserter(detail.colliders.emplace()), checked_name);
  }
  bulk::particles::Coarsening& coarsening = detail.coarsening;
  if (const auto steps = node.find("coarse_steps")) coarsening.steps = rig::whole_within(*steps, 1, 64);
  coarsening.drift_m = rig::amount_at(node, "drift_m", coarsening.drift_m);
  if (const auto seed = node.find("seed")) coarsening.seed = seed->integer();
  if (const auto close_on = node.find("close_on")) {
    const auto& names = bulk::particles::close_on_names;
    const auto* const name = std::ranges::find(names, close_on->text());
    if (name == names.end()) close_on->reject("moments, energies or shells");
    coarsening.close_on = static_cast<bulk::particles::CloseOn>(name - names.begin());
  }
  return detail;
}

}  // namespace softsim
