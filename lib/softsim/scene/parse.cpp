// The keys here are those of docs/scene.schema.json. A test holds the two together.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <tuple>

#include "softsim/core/error.hpp"
#include "softsim/core/json_node.hpp"
#include "softsim/core/text.hpp"
#include "softsim/rig/values.hpp"
#include "softsim/scene/bulk_scene.hpp"
#include "softsim/scene/methods.hpp"
#include "softsim/scene/rig_keys.hpp"
#include "softsim/scene/vr_scene.hpp"

namespace softsim {
namespace {

using rig::list_at;

double number_in(const Range& range, const JsonNode& node) { return require_in(range, node.number(), node.place()); }

/// The text of `key`, or `fallback` if it is left out.
std::string name_at(const JsonNode& parent, const std::string& key, std::string fallback = {}) {
  const std::optional<JsonNode> node = parent.find(key);
  if (!node) return fallback;
  std::string name = node->text();
  if (name.size() > 256 || printable(name) != name)
    node->reject("a name of at most 256 bytes, with no control character");
  return name;
}

/// One value for all four, or four.
template <typename Branches, typename Parse>
Branches parse_branches(const JsonNode& node, std::string_view noun, const Parse& parse) {
  Branches branches{};
  if (!node.is_list()) {
    branches.fill(parse(node));
    return branches;
  }
  std::ranges::transform(node.list(4, fmt::format("one {}, or four: x, y above the anchor, y below it, z", noun)),
                         branches.begin(), parse);
  return branches;
}

q8::Branches whole_branches(const JsonNode& node) {
  return parse_branches<q8::Branches>(node, "whole number", [](const JsonNode& each) { return each.integer(); });
}

matched::Branches real_branches(const Range& range, const JsonNode& node) {
  return parse_branches<matched::Branches>(node, "number",
                                           [&](const JsonNode& each) { return number_in(range, each); });
}

Vec3 parse_vector(const JsonNode& node) {
  const std::vector<JsonNode> values = node.list(3, "three numbers: x, y, z");
  return {number_in(offset_range, values[0]), number_in(offset_range, values[1]), number_in(offset_range, values[2])};
}

bool parse_turns(const JsonNode& node) {
  if (node.text() != "tracker" && node.text() != "world") node.reject(R"("tracker" or "world")");
  return node.text() == "tracker";
}

/// `common` and the keys of the part's own solver. A key of the other one gets a message that says so.
void require_keys_for(Solver solver, const JsonNode& node, std::vector<std::string> common,
                      const std::vector<std::string>& of_q8, const std::vector<std::string>& of_matched) {
  const bool is_q8 = solver == Solver::q8;
  for (const std::string& key : is_q8 ? of_matched : of_q8) {
    if (const auto stray = node.find(key)) {
      throw Error(stray->place(), fmt::format("the {} solver has no {}", solver_name(solver), key),
                  fmt::format(R"(Leave it out, or give "solver": "{}")", is_q8 ? "matched" : "q8"));
    }
  }
  std::ranges::copy(is_q8 ? of_q8 : of_matched, std::back_inserter(common));
  common.insert(common.end(), {"name", "follow", "solver", "kind", "substeps"});
  node.require_keys(common);
}

void parse_q8_spring(const JsonNode& node, PointSpec& point) {
  constexpr std::string_view one_pair = "Give k and c, or frequency_hz and zeta";
  if (node.find("frequency_hz") || node.find("zeta")) {
    if (node.find("k") || node.find("c")) throw Error(node.place(), "the spring is given in two ways", one_pair);
    point.request = {number_in(frequency_range, node.at("frequency_hz", one_pair)),
                     number_in(zeta_range, node.at("zeta", one_pair))};
  } else {
    point.k = whole_branches(node.at("k", one_pair));
    point.c = whole_branches(node.at("c", one_pair));
  }
  if (const auto clamp = node.find("clamp_units")) {
    point.clamp_units = clamp->integer();
    number_in({0, q8::most_clamp_units}, *clamp);
  }
}

template <typename Medium>
void parse_medium(const JsonNode& node, Medium& medium) {
  if (const auto gravity = node.find("gravity_m_s2")) medium.gravity_m_s2 = parse_vector(*gravity);
  if (const auto drag = node.find("air_drag_per_s")) medium.air_drag_per_s = real_branches(size_range, *drag);
}

matched::Params parse_matched_spring(const JsonNode& node) {
  constexpr std::string_view both = "Give frequency_hz and zeta";
  matched::Params params{.frequency_hz = real_branches(frequency_range, node.at("frequency_hz", both)),
                         .zeta = real_branches(zeta_range, node.at("zeta", both))};
  if (const auto clamp = node.find("clamp_m"); clamp && !clamp->is_null())
    params.clamp_m = number_in(size_range, *clamp);
  if (const auto axes = node.find("axes")) params.turns = parse_turns(*axes);
  if (const auto rest = node.find("rest_m")) params.rest_m = number_in({0, 1}, *rest);
  parse_medium(node, params);
  return params;
}

PointSpec parse_point(const JsonNode& node, std::size_t index, Methods& methods) {
  PointSpec point{.method = methods.of(node, "point")};
  require_keys_for(point.method.solver, node, {"offset_m", "frequency_hz", "zeta"},
                   {"k", "c", "clamp_units", "rounding", "parent"},
                   {"clamp_m", "air_drag_per_s", "gravity_m_s2", "axes", "rest_m"});
  point.name = name_at(node, "name", fmt::format("point{}", index));
  if (point.name.empty()) node.at("name", "").reject("a name that is not empty");
  point.follow = name_at(node, "follow");
  point.parent = name_at(node, "parent");
  if (const auto offset = node.find("offset_m")) point.offset_m = parse_vector(*offset);
  if (point.method.solver == Solver::matched) {
    point.matched = parse_matched_spring(node);
  } else {
    parse_q8_spring(node, point);
  }
  return point;
}

BodySpec parse_body(const JsonNode& node, std::string default_name, Methods& methods) {
  BodySpec body{.method = methods.of(node, "body")};
  require_keys_for(body.method.solver, node, {"firmness", "seed"}, {"rounding"}, {"air_drag_per_s", "gravity_m_s2"});
  parse_medium(node, body);
  body.name = name_at(node, "name", std::move(default_name));
  body.follow = name_at(node, "follow");
  if (const auto firmness = node.find("firmness")) body.firmness = firmness->integer();
  if (const auto seed = node.find("seed")) body.seed = seed->integer();
  if (body.seed && node.find("firmness")) {
    throw Error(node.place(), "firmness and seed both set the chest's frequency", "Give one");
  }
  return body;
}

KickSpec parse_kick(const JsonNode& node) {
  node.require_keys({"tick", "time_s", "part", "velocity_q8", "velocity_m_s", "axes"});
  for (const auto& [one, other] : {std::pair("tick", "time_s"), {"velocity_q8", "velocity_m_s"}}) {
    if (node.find(one) && node.find(other))
      throw Error(node.place(), fmt::format("it has both {} and {}", one, other), "Give one");
  }
  KickSpec kick;
  if (const auto time = node.find("time_s")) {
    kick.time_s = number_in({0, 1e9}, *time);
  } else {
    const JsonNode tick = node.at("tick", "Give the tick that the kick comes just before, or time_s");
    kick.tick = tick.integer();
    if (kick.tick < 1) tick.reject("1 or more: tick 0 is the seated state");
  }
  if (const auto part = node.find("part")) kick.part = part->text();
  if (const auto axes = node.find("axes")) kick.turns = parse_turns(*axes);
  if (const auto velocity = node.find("velocity_m_s")) {
    kick.velocity_m_s = parse_vector(*velocity);
    return kick;
  }
  const std::vector<JsonNode> values =
      node.at("velocity_q8", "Give it as [x, y, z], in Q8 a tick, or give velocity_m_s")
          .list(3, "three whole numbers: x, y, z");
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (std::abs(values[axis].number()) > static_cast<double>(q8::most_magnitude)) {
      throw Error(values[axis].place(),
                  fmt::format("the kick at tick {} is too large for 64-bit arithmetic", kick.tick),
                  "Keep kicks below 1e9 Q8 a tick");
    }
    kick.velocity_q8[axis] = values[axis].integer();
  }
  return kick;
}

void parse_settings(const JsonNode& root, Scene& scene) {
  if (const auto node = root.find("$schema")) std::ignore = node->text();
  if (const auto node = root.find("description")) scene.description = node->text();
  if (const auto node = root.find("rate_hz")) scene.rate_hz = number_in(rate_range, *node);
  if (const auto node = root.find("unit_m")) scene.unit_m = number_in(unit_range, *node);
  if (const auto node = root.find("anchor")) scene.anchor = parse_anchor_form(node->text(), node->place());
  if (const auto node = root.find("snap")) scene.snap = node->boolean();
  if (const auto node = root.find("speed_cap_m_s"); node && !node->is_null())
    scene.speed_cap_m_s = number_in(cap_range, *node);
  if (const auto node = root.find("adaptive")) scene.adaptive = parse_adaptive(*node);
}

/// One that hangs follows what its parent does.
void parse_points(const JsonNode& root, Methods& methods, Scene& scene) {
  std::map<std::string, std::string> follows;
  for (const JsonNode& node : list_at(root, "points")) {
    PointSpec& point = scene.points.emplace_back(parse_point(node, scene.points.size(), methods));
    if (point.follow.empty() && follows.contains(point.parent)) point.follow = follows[point.parent];
    if (!point.follow.empty()) follows[point.name] = point.follow;
  }
}

void parse_bulk(const JsonNode& root, Scene& scene) {
  if (const auto node = root.find("particles")) scene.particles = parse_particles(*node);
  const std::vector<JsonNode> tissues = list_at(root, "tissues");
  if (tissues.size() > most_tissues) root.at("tissues", "").reject(fmt::format("at most {} tissues", most_tissues));
  for (const JsonNode& node : tissues) {
    scene.tissues.push_back(
        parse_tissue(node, tissues.size() == 1 ? "tissue" : fmt::format("tissue{}", scene.tissues.size())));
  }
  if (const auto node = root.find("detail")) scene.detail = parse_detail(*node);
}

}  // namespace

Scene parse_scene(std::string_view text, const std::string& place, const ModelAccess& access) {
  if (const std::string_view start = trim(text); !start.starts_with('{') && !start.starts_with('/')) {
    throw Error(place, start.empty() ? "the file is empty" : "this is not a scene",
                "A scene is a JSON object, in braces. A recording goes after --trace");
  }
  const Json document = parse_json(text, place);
  const JsonNode root(document, place);
  std::vector<std::string> keys({"$schema", "description", "rate_hz", "unit_m", "anchor", "snap", "points", "bodies",
                                 "kicks", "limits", "waivers", "substeps", "adaptive", "rounding", "speed_cap_m_s",
                                 "vr_body"});
  keys.insert(keys.end(), rig_keys.begin(), rig_keys.end());
  keys.insert(keys.end(), bulk_keys.begin(), bulk_keys.end());
  root.require_keys(keys);
  const auto count = [&](const char* key) { return document.contains(key) ? document[key].size() : 0; };
  require_point_count(count("points"), count("bodies"), place);
  Scene scene;
  scene.place = place;
  parse_settings(root, scene);
  Methods methods(root);
  parse_points(root, methods, scene);
  const std::vector<JsonNode> bodies = list_at(root, "bodies");
  for (const JsonNode& node : bodies) {
    scene.bodies.push_back(
        parse_body(node, bodies.size() == 1 ? "" : fmt::format("body{}", scene.bodies.size()), methods));
  }
  methods.require_every_kind_used();
  scene.warnings = methods.warnings();
  for (const JsonNode& node : list_at(root, "kicks")) scene.kicks.push_back(parse_kick(node));
  if (const auto node = root.find("limits")) scene.limits = parse_limits(*node);
  for (const JsonNode& node : list_at(root, "waivers")) scene.waivers.push_back(parse_waiver(node));
  Json gate;
  for (const char* key : {"limits", "waivers"}) {
    if (document.contains(key)) gate[key] = document[key];
  }
  if (!gate.is_null()) scene.gate_json = gate.dump();
  parse_bulk(root, scene);
  for (const char* key : {"substeps", "adaptive", "rounding", "speed_cap_m_s"}) {
    if (const auto stray = root.find(key);
        stray && !scene.has_points() &&
        (scene.has_masses() || root.find("chains") || root.find("model") || root.find("vr_body"))) {
      throw Error(stray->place(), "it is for points, and the scene has none", "Leave it out");
    }
  }
  parse_rig(root, access, scene);
  parse_vr_body(root, scene);
  if (!scene.has_points() && scene.rig.empty() && scene.vr.empty() && !scene.has_masses()) {
    throw Error(place, "the scene has nothing to simulate",
                R"(Add "points", "bodies", "chains", "particles", "tissues", a "model" or a "vr_body")");
  }
  return scene;
}

}  // namespace softsim
