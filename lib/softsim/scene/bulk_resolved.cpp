// Particles, tissues and detail levels as a run file stores them (spec 18.1, 19.1 and 20.1).
#include <nlohmann/json.hpp>

#include "softsim/scene/bulk_scene.hpp"
#include "softsim/scene/rig_keys.hpp"

namespace softsim {
namespace {

Json name_or_null(const std::string& name) { return name.empty() ? Json() : Json(name); }

Json resolved_group(const bulk::particles::Group& group) {
  Json json{{"name", group.name},         {"frozen", group.is_frozen},  {"follow", name_or_null(group.follow)},
            {"radius_m", group.radius_m}, {"mass_kg", group.masses_kg}, {"position_m", Json::array()}};
  for (std::size_t index = 0; index < group.masses_kg.size(); ++index) {
    json["position_m"].push_back(to_json(group.positions_m[index]));
    if (!group.is_frozen) json["velocity_m_s"].push_back(to_json(group.velocities_m_s[index]));
  }
  return json;
}

Json resolved_particles(const bulk::particles::Params& params) {
  Json json{{"attraction_n_m2_kg2", params.attraction_n_m2_kg2},
            {"softening_m", params.softening_m},
            {"gravity_m_s2", to_json(params.gravity_m_s2)},
            {"restitution", params.restitution},
            {"bounce_m_s", params.bounce_m_s},
            {"substeps", params.substeps},
            {"groups", Json::array()},
            {"springs", Json::array()},
            {"walls", Json::array()}};
  for (const bulk::particles::Group& group : params.groups) json["groups"].push_back(resolved_group(group));
  const bulk::particles::Model model = bulk::particles::compile(params, {});
  for (const auto& [ends, stiffness_n_m, rest_m] : params.springs) {
    json["springs"].push_back({{"between", Json::array({model.name_of(ends[0]), model.name_of(ends[1])})},
                               {"stiffness_n_m", stiffness_n_m},
                               {"rest_m", rest_m}});
  }
  for (const rig::Collider& wall : params.walls) {
    Json& own = json["walls"].emplace_back(resolved_collider({}, wall));
    own.erase("node");
    own.erase("friction");
  }
  return json;
}

Json resolved_tissue(const bulk::tissue::Params& tissue) {
  return {{"name", tissue.name},
          {"follow", tissue.follow},
          {"offset_m", to_json(tissue.offset_m)},
          {"shape", tissue.is_dome ? "dome" : "block"},
          {"facing", bulk::tissue::facing_names.at(tissue.facing)},
          {"size_m", to_json(tissue.size_m)},
          {"cells", tissue.cells},
          {"density_kg_m3", tissue.density_kg_m3},
          {"youngs_modulus_pa", tissue.youngs_modulus_pa},
          {"poisson_ratio", tissue.poisson_ratio},
          {"viscosity_pa_s", tissue.viscosity_pa_s},
          {"gravity_m_s2", to_json(tissue.gravity_m_s2)},
          {"substeps_per_s", tissue.substeps_per_s}};
}

Json resolved_stand_in(const StandIn& spring) {
  const Vec3 frequency_hz = spring.frequency_hz.value_or(Vec3{});
  const Vec3 zeta = spring.zeta.value_or(Vec3{});
  if (!spring.inertia) return {{"name", spring.name}, {"frequency_hz", to_json(frequency_hz)}, {"zeta", to_json(zeta)}};
  return {{"name", spring.name},
          {"frequency_hz", frequency_hz.x},
          {"zeta", zeta.x},
          {"trail_per_s", or_null(spring.trail_per_s)},
          {"gravity_m_s2", to_json(spring.gravity_m_s2.value_or(Vec3{}))},
          {"rest_m", to_json(spring.rest_m.value_or(Vec3{}))},
          {"inertia", *spring.inertia}};
}

Json resolved_levels(const Detail& detail) {
  const bulk::Policy& policy = detail.policy;
  const auto most = [](std::int64_t count) { return count == bulk::no_budget ? Json() : Json(count); };
  Json json{{"events", Json::array()},
            {"observer", {{"follow", name_or_null(policy.follow)}, {"position_m", to_json(policy.position_m)}}},
            {policy.is_by_size ? "sizes_rad" : "distances_m", policy.thresholds},
            {"hysteresis", policy.hysteresis},
            {"budget", {{"joints", most(policy.budget.joints)}, {"checks", most(policy.budget.checks)}}},
            {"springs", Json::array()},
            {"colliders", or_null(detail.colliders)},
            {"coarse_steps", detail.coarsening.steps},
            {"drift_m", detail.coarsening.drift_m},
            {"close_on", bulk::particles::close_on_names.at(static_cast<std::size_t>(detail.coarsening.close_on))},
            {"seed", detail.coarsening.seed}};
  for (const LevelEvent& event : detail.events) {
    json["events"].push_back({{"tick", event.tick}, {"part", event.part}, {"level", event.level}});
  }
  for (const StandIn& spring : detail.springs) json["springs"].push_back(resolved_stand_in(spring));
  return json;
}

}  // namespace

void add_bulk(const Scene& scene, Json& json) {
  if (!scene.particles.empty()) json["particles"] = resolved_particles(scene.particles);
  for (const bulk::tissue::Params& tissue : scene.tissues) json["tissues"].push_back(resolved_tissue(tissue));
  if (scene.detail) json["detail"] = resolved_levels(resolved_detail(scene));
}

}  // namespace softsim
