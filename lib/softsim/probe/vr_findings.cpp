#include "softsim/probe/vr_findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "softsim/core/text.hpp"
#include "softsim/probe/vr_step_response.hpp"

namespace softsim {
namespace {

using EventKind = vr::Event::Kind;

constexpr std::size_t most_incidents = 100;
constexpr double noticed_depth_m = 0.005;
constexpr std::array role_names{"hand", "prop", "pad", "torso"};

Json part_name(const vr::Model& model, std::size_t part) {
  return part == vr::none ? Json() : Json(model.parts[part].name);
}

Json time_of_peak(const Job& job, const VrPeak& peak) { return peak.tick == 0 ? Json() : Json(job.time_s(peak.tick)); }

Json describe_chaser(const Job& job, std::size_t index, const ChaserTally& tally) {
  const vr::Drive& drive = job.model.vr.bodies[index].drive;
  const auto ticks = static_cast<double>(job.ticks);
  Json json{{"steering", vr::steering_names.at(static_cast<std::size_t>(drive.steering))},
            {"force_n", drive.force_n},
            {"torque_n_m", drive.torque_n_m},
            {"ghost_m", drive.ghost_m}};
  for (const int percent : {50, 90, 95, 99}) {
    json[fmt::format("lag_p{}_m", percent)] = tally.lag_m.percentile(percent / 100.0);
    json[fmt::format("delay_p{}_s", percent)] = tally.delay_s.percentile(percent / 100.0);
  }
  const bool was_held_back = tally.recovery_s > 0;
  Json step = step_response(job.model, index);
  json.update({{"peak_lag_m", tally.lag.value},
               {"peak_lag_time_s", time_of_peak(job, tally.lag)},
               {"rms_lag_m", std::sqrt(tally.lag_squares / ticks)},
               {"peak_delay_s", tally.delay_s.most()},
               {"peak_twist_rad", tally.twist_rad},
               {"peak_force_n", tally.force_n},
               {"peak_torque_n_m", tally.torque_n_m},
               {"force_budget_share", static_cast<double>(tally.force_budget_ticks) / ticks},
               {"torque_budget_share", static_cast<double>(tally.torque_budget_ticks) / ticks},
               {"ghost_s", tally.ghost_s},
               {"ghost_share", tally.ghost_s / job.time_s(job.ticks)},
               {"longest_ghost_s", tally.longest_spell_s},
               {"recovery_s", was_held_back ? Json(tally.recovery_s) : Json()},
               {"release_speed_m_s", was_held_back ? Json(tally.release_speed_m_s) : Json()},
               {"ends_held_back", tally.is_held_back},
               {"shown_in_world_m", tally.shown_in_world_m},
               {"shown_in_play_space_m", tally.shown_in_play_space_m},
               {"step", std::move(step)}});
  return json;
}

Json describe_body(const Job& job, const VrTally& tally, std::size_t index) {
  const vr::Model& model = job.model.vr;
  const vr::Role role = model.bodies[index].role;
  const auto count = [&](EventKind first, EventKind last) {
    return std::ranges::count_if(tally.events, [&](const vr::Event& event) {
      return event.kind >= first && event.kind <= last && (event.part == index || event.other == index);
    });
  };
  const BodyTally& own = tally.bodies[index];
  const bool penetrates = own.penetration.value > 1e-9;
  Json json{{"name", model.parts[index].name},
            {"role", role_names.at(static_cast<std::size_t>(role))},
            {"mass_kg", model.parts[index].mass_kg}};
  if (const auto slot = std::ranges::find(model.steered, index); slot != model.steered.end()) {
    json.update(describe_chaser(job, index, tally.chasers[static_cast<std::size_t>(slot - model.steered.begin())]));
  }
  if (role == vr::Role::pad) json["peak_offset_m"] = own.offset_m;
  json.update({{"snaps", count(EventKind::snap, EventKind::snap)},
               {"grabs", count(EventKind::grab, EventKind::grab)},
               {"misses", count(EventKind::miss, EventKind::miss)},
               {"grip_breaks", count(EventKind::break_far, EventKind::break_strain)},
               {"contacts", count(EventKind::contact_begin, EventKind::contact_begin)},
               {"touches", count(EventKind::touch_begin, EventKind::touch_begin)},
               {"peak_contact_force_n", own.contact_force.value},
               {"peak_contact_time_s", time_of_peak(job, own.contact_force)},
               {"penetration_m", penetrates ? own.penetration.value : 0.0},
               {"penetration_time_s", penetrates ? time_of_peak(job, own.penetration) : Json()},
               {"penetration_into", penetrates ? part_name(model, own.penetration.other) : Json()},
               {"passing_s", own.passing_s}});
  return json;
}

}  // namespace

Json vr_findings(const Job& job, const VrTally& tally) {
  const vr::Model& model = job.model.vr;
  Json bodies = Json::array();
  for (std::size_t index = 0; index < model.bodies.size(); ++index) bodies.push_back(describe_body(job, tally, index));
  Json counts;
  for (std::size_t kind = 0; kind < vr::event_names.size(); ++kind) {
    counts[std::string(vr::event_names.at(kind))] =
        std::ranges::count(tally.events, static_cast<EventKind>(kind), &vr::Event::kind);
  }
  Json incidents = Json::array();
  for (const vr::Event& event : tally.events) {
    if (event.kind < EventKind::grab || incidents.size() == most_incidents) continue;
    incidents.push_back({{"tick", event.tick},
                         {"time_s", job.time_s(event.tick)},
                         {"kind", vr::event_names.at(static_cast<std::size_t>(event.kind))},
                         {"part", part_name(model, event.part)},
                         {"other", part_name(model, event.other)}});
  }
  return {{"bodies", std::move(bodies)},           {"obstacles", model.params.obstacles.size()},
          {"has_avatar", model.params.has_avatar}, {"display_hz", model.params.display_hz},
          {"unswept_ticks", tally.unswept_ticks},  {"event_counts", std::move(counts)},
          {"incidents", std::move(incidents)},     {"ledger", tally.ledger.to_json()}};
}

std::vector<std::string> vr_warnings(const Job& job, const VrTally& tally) {
  const vr::Model& model = job.model.vr;
  std::vector<std::string> warnings;
  if (tally.unswept_ticks > 0) {
    warnings.push_back(
        fmt::format("{} cannot be trusted: there were more impacts than can be followed, a prop whirled in a hand, or "
                    "a light body was crushed. Raise --rate, or see the limits in docs/vr-body.md",
                    counted(static_cast<std::size_t>(tally.unswept_ticks), "tick")));
  }
  for (const std::size_t body : model.steered) {
    if (tally.bodies[body].passing_s == 0) continue;
    warnings.push_back(fmt::format("{} started, snapped or let go inside something, and passed through it for {:.3g} s",
                                   model.parts[body].name, tally.bodies[body].passing_s));
  }
  for (std::size_t hand = 0; hand < model.hands(); ++hand) {
    const auto drop = std::ranges::find_if(
        tally.events, [&](const vr::Event& event) { return event.is_break() && event.part == hand; });
    if (drop == tally.events.end() || drop->other == vr::none) continue;
    warnings.push_back(fmt::format("{} drops {} at {:.2f} s of {:.2f}, so its figures include ticks with an empty hand",
                                   model.parts[hand].name, model.parts[drop->other].name, job.time_s(drop->tick),
                                   job.time_s(job.ticks)));
  }
  const auto deepest =
      std::ranges::max_element(tally.bodies, {}, [](const BodyTally& body) { return body.penetration.value; });
  if (deepest != tally.bodies.end() && deepest->penetration.value > noticed_depth_m) {
    const auto& [depth_m, tick, other] = deepest->penetration;
    warnings.push_back(fmt::format("{} is {:.3g} mm inside {} at {:.2f} s",
                                   model.parts[static_cast<std::size_t>(deepest - tally.bodies.begin())].name,
                                   1000 * depth_m, model.parts[other].name, job.time_s(tick)));
  }
  const auto is_late = [&](const auto& timed) { return timed.when.tick > job.ticks; };
  const auto late = std::ranges::count_if(model.params.grabs, is_late) +
                    std::ranges::count_if(model.params.play_space.pulls, is_late) +
                    std::ranges::count_if(model.params.play_space.moves, is_late);
  if (late > 0) {
    warnings.push_back(
        fmt::format("the run ends at tick {}, before {} of its grabs, pulls and moves", job.ticks, late));
  }
  return warnings;
}

Json vr_report(const Job& job, const q8::Engine& engine, const Progress& progress) {
  VrTally tally(job.model);
  VrWatcher watcher(job, tally);
  simulate(job, engine, [&](const Block& block) { watcher.add(block); }, progress);
  std::vector<std::string> warnings = job.warnings;
  std::ranges::move(vr_warnings(job, tally), std::back_inserter(warnings));
  return {{"ticks", job.ticks},
          {"rate_hz", job.model.rate_hz},
          {"source", Json::parse(job.source)},
          {"vr", vr_findings(job, tally)},
          {"warnings", warnings}};
}

Finding vr_finding(const Json& found, const std::string& part, std::string_view metric) {
  if (metric == "balanced")
    return {found["ledger"]["closes"], "from tick " + found["ledger"]["first_imbalance_tick"].dump()};
  if (metric == "unswept_ticks") return {found["unswept_ticks"], "Raise the rate"};
  const Json& body = *std::ranges::find_if(found["bodies"], [&](const Json& each) { return each["name"] == part; });
  const auto at = [&](const char* key) {
    return body[key].is_null() ? "" : fmt::format("at {:.2f} s", body[key].get<double>());
  };
  if (metric.starts_with("step_")) {
    const Json& value = body["step"][std::string(metric.substr(5))];
    return {value, value.is_null() ? "it does not settle in 10 s"
                                   : fmt::format("on a step of {} m", body["step"]["step_m"].dump())};
  }
  const Json& value = body[std::string(metric)];
  if (metric == "penetration_m" && value > 0)
    return {value, fmt::format("into {}, {}", body["penetration_into"].get<std::string>(), at("penetration_time_s"))};
  if (metric == "recovery_s" && body["ends_held_back"] == true)
    return {nullptr, "it is still held back when the run ends"};
  if (value.is_null()) return {nullptr, "nothing holds it back in this run"};
  return {value, metric == "peak_lag_m" ? at("peak_lag_time_s") : ""};
}

}  // namespace softsim
