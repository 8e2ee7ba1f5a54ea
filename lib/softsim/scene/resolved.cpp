// A scene as a run file stores it (spec 3.1 and 3.6).
#include <algorithm>
#include <nlohmann/json.hpp>

#include "softsim/scene/bulk_scene.hpp"
#include "softsim/scene/rig_keys.hpp"
#include "softsim/scene/vr_scene.hpp"

namespace softsim {
namespace {

/// All but the solver.
void add_method(const Method& method, Json& part) {
  if (method.substeps == adaptive_substeps) part["substeps"] = "adaptive";
  if (method.substeps > 1) part["substeps"] = method.substeps;
  if (method.rounding != q8::Rounding::truncate) part["rounding"] = rounding_name(method.rounding);
}

Json to_json(const BodySpec& body) {
  Json json{{"name", body.name},
            {"follow", body.follow},
            {body.seed ? "seed" : "firmness", body.seed.value_or(body.firmness)}};
  if (body.method.solver == Solver::matched) {
    json.update(
        {{"solver", "matched"}, {"gravity_m_s2", to_json(body.gravity_m_s2)}, {"air_drag_per_s", body.air_drag_per_s}});
  }
  add_method(body.method, json);
  return json;
}

Json to_json(const KickSpec& kick, double rate_hz) {
  Json json{{"tick", kick.tick_at(rate_hz)}, {"part", kick.part}};
  if (kick.velocity_m_s) {
    json["velocity_m_s"] = to_json(*kick.velocity_m_s);
  } else {
    json["velocity_q8"] = kick.velocity_q8;
  }
  if (kick.turns) json["axes"] = "tracker";
  return json;
}

template <typename Test>
bool any_method(const Scene& scene, const Test& test) {
  return std::ranges::any_of(scene.points, test, &PointSpec::method) ||
         std::ranges::any_of(scene.bodies, test, &BodySpec::method);
}

}  // namespace

Json to_json(const Vec3& v) { return {v.x, v.y, v.z}; }

bool Scene::is_adaptive() const {
  return any_method(*this, [](const Method& method) { return method.substeps == adaptive_substeps; });
}

bool Scene::fits_format_1() const {
  return !speed_cap_m_s && !any_method(*this, [](const Method& method) { return method != Method{}; }) &&
         std::ranges::none_of(kicks, [](const KickSpec& kick) { return kick.velocity_m_s.has_value(); });
}

Json to_json(const PointSpec& point) {
  Json json{{"name", point.name},
            {"follow", point.follow},
            {"offset_m", to_json(point.offset_m)},
            {"solver", solver_name(point.method.solver)}};
  if (const matched::Params& params = point.matched; point.method.solver == Solver::matched) {
    json.update({{"frequency_hz", params.frequency_hz},
                 {"zeta", params.zeta},
                 {"air_drag_per_s", params.air_drag_per_s},
                 {"clamp_m", params.clamp_m < matched::unbounded ? Json(params.clamp_m) : Json()},
                 {"gravity_m_s2", to_json(params.gravity_m_s2)},
                 {"axes", params.turns ? "tracker" : "world"},
                 {"rest_m", params.rest_m}});
  } else if (point.request) {
    json.update({{"frequency_hz", point.request->frequency_hz},
                 {"zeta", point.request->zeta},
                 {"clamp_units", point.clamp_units}});
  } else {
    json.update({{"k", point.k}, {"c", point.c}, {"clamp_units", point.clamp_units}});
  }
  add_method(point.method, json);
  if (!point.parent.empty()) json["parent"] = point.parent;
  return json;
}

Json to_json(const Scene& scene) {
  Json points = Json::array();
  Json bodies = Json::array();
  Json kicks = Json::array();
  for (const PointSpec& point : scene.points) points.push_back(to_json(point));
  for (const BodySpec& body : scene.bodies) bodies.push_back(to_json(body));
  for (const KickSpec& kick : scene.kicks) kicks.push_back(to_json(kick, scene.rate_hz));
  Json json{{"description", scene.description},
            {"rate_hz", scene.rate_hz},
            {"unit_m", scene.unit_m},
            {"anchor", anchor_form_name(scene.anchor)},
            {"snap", scene.snap},
            {"points", std::move(points)},
            {"bodies", std::move(bodies)},
            {"kicks", std::move(kicks)}};
  if (scene.speed_cap_m_s) json["speed_cap_m_s"] = *scene.speed_cap_m_s;
  if (const auto& [least, most, travel_m, budget] = scene.adaptive; scene.is_adaptive()) {
    json["adaptive"] = {{"min", least}, {"max", most}, {"travel_m", travel_m}, {"budget", budget}};
  }
  add_rig(scene.rig, scene.rate_hz, json);
  if (!scene.vr.empty()) json["vr_body"] = to_json(in_ticks(scene.vr, scene.rate_hz));
  add_bulk(scene, json);
  return json;
}

Json to_document(const Scene& scene) {
  Json document = to_json(scene);
  for (std::size_t index = 0; index < scene.kicks.size(); ++index) {
    if (const std::optional<double>& time_s = scene.kicks[index].time_s) {
      document["kicks"][index].erase("tick");
      document["kicks"][index]["time_s"] = *time_s;
    }
  }
  if (!scene.vr.empty()) document["vr_body"] = to_json(scene.vr);
  if (!scene.gate_json.empty()) document.update(Json::parse(scene.gate_json));
  return document;
}

}  // namespace softsim
