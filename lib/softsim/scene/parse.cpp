// The keys here are those of docs/scene.schema.json. A test holds the two together.
#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <tuple>

#include "softsim/core/error.hpp"
#include "softsim/core/json_node.hpp"
#include "softsim/core/text.hpp"
#include "softsim/scene/scene.hpp"

namespace softsim {
namespace {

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

q8::Branches parse_branches(const JsonNode& node) {
  q8::Branches branches{};
  if (!node.is_list()) {
    branches.fill(node.integer());
    return branches;
  }
  const std::vector<JsonNode> values = node.list(4, "one whole number, or four: x, y above the anchor, y below it, z");
  for (std::size_t branch = 0; branch < branches.size(); ++branch) branches[branch] = values[branch].integer();
  return branches;
}

PointSpec parse_point(const JsonNode& node, std::size_t index) {
  constexpr std::string_view one_pair = "Give k and c, or frequency_hz and zeta";
  if (const auto solver = node.find("solver")) require_point_solver(solver->text(), solver->place());
  node.require_keys({"name", "follow", "offset_m", "solver", "k", "c", "frequency_hz", "zeta", "clamp_units"});
  PointSpec point;
  point.name = name_at(node, "name", fmt::format("point{}", index));
  if (point.name.empty()) node.at("name", "").reject("a name that is not empty");
  point.follow = name_at(node, "follow");
  if (const auto offset = node.find("offset_m")) {
    const std::vector<JsonNode> values = offset->list(3, "three numbers: x, y, z");
    for (std::size_t axis = 0; axis < 3; ++axis) point.offset_m[axis] = number_in(offset_range, values[axis]);
  }
  if (node.find("frequency_hz") || node.find("zeta")) {
    if (node.find("k") || node.find("c")) throw Error(node.place(), "the spring is given in two ways", one_pair);
    point.request = {number_in(frequency_range, node.at("frequency_hz", one_pair)),
                     number_in(zeta_range, node.at("zeta", one_pair))};
  } else {
    point.k = parse_branches(node.at("k", one_pair));
    point.c = parse_branches(node.at("c", one_pair));
  }
  if (const auto clamp = node.find("clamp_units")) {
    point.clamp_units = clamp->integer();
    number_in({0, q8::most_clamp_units}, *clamp);
  }
  return point;
}

BodySpec parse_body(const JsonNode& node, std::string default_name) {
  node.require_keys({"name", "follow", "firmness", "seed"});
  BodySpec body;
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
  node.require_keys({"tick", "part", "velocity_q8"});
  KickSpec kick;
  const JsonNode tick = node.at("tick", "Give the tick that the kick comes just before");
  kick.tick = tick.integer();
  if (kick.tick < 1) tick.reject("1 or more: tick 0 is the seated state");
  if (const auto part = node.find("part")) kick.part = part->text();
  const std::vector<JsonNode> values =
      node.at("velocity_q8", "Give it as [x, y, z], in Q8 a tick").list(3, "three whole numbers: x, y, z");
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

std::vector<JsonNode> list_at(const JsonNode& parent, const std::string& key) {
  const std::optional<JsonNode> node = parent.find(key);
  return node ? node->list() : std::vector<JsonNode>();
}

}  // namespace

Scene parse_scene(std::string_view text, const std::string& place) {
  if (const std::string_view start = trim(text); !start.starts_with('{') && !start.starts_with('/')) {
    throw Error(place, start.empty() ? "the file is empty" : "this is not a scene",
                "A scene is a JSON object, in braces. A recording goes after --trace");
  }
  const Json document = parse_json(text, place);
  const JsonNode root(document, place);
  root.require_keys({"$schema", "description", "rate_hz", "unit_m", "anchor", "snap", "points", "bodies", "kicks",
                     "limits", "waivers"});
  const auto count = [&](const char* key) { return document.contains(key) ? document[key].size() : 0; };
  require_point_count(count("points"), count("bodies"), place);
  Scene scene;
  scene.place = place;
  if (const auto node = root.find("$schema")) std::ignore = node->text();
  if (const auto node = root.find("description")) scene.description = node->text();
  if (const auto node = root.find("rate_hz")) scene.rate_hz = number_in(rate_range, *node);
  if (const auto node = root.find("unit_m")) scene.unit_m = number_in(unit_range, *node);
  if (const auto node = root.find("anchor")) scene.anchor = parse_anchor_form(node->text(), node->place());
  if (const auto node = root.find("snap")) scene.snap = node->boolean();
  for (const JsonNode& node : list_at(root, "points")) scene.points.push_back(parse_point(node, scene.points.size()));
  const std::vector<JsonNode> bodies = list_at(root, "bodies");
  for (const JsonNode& node : bodies) {
    scene.bodies.push_back(parse_body(node, bodies.size() == 1 ? "" : fmt::format("body{}", scene.bodies.size())));
  }
  for (const JsonNode& node : list_at(root, "kicks")) scene.kicks.push_back(parse_kick(node));
  if (const auto node = root.find("limits")) scene.limits = parse_limits(*node);
  for (const JsonNode& node : list_at(root, "waivers")) scene.waivers.push_back(parse_waiver(node));
  Json gate;
  for (const char* key : {"limits", "waivers"}) {
    if (document.contains(key)) gate[key] = document[key];
  }
  if (!gate.is_null()) scene.gate_json = gate.dump();
  if (scene.points.empty() && scene.bodies.empty()) {
    throw Error(place, "the scene has nothing to simulate", R"(Add "points" or "bodies")");
  }
  return scene;
}

}  // namespace softsim
