// The keys of a chain that say how it moves.
#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "softsim/core/error.hpp"
#include "softsim/rig/values.hpp"
#include "softsim/scene/rig_keys.hpp"

namespace softsim {
namespace {

struct BoneKey {
  const char* key;
  double rig::BoneParams::* member;
  Range range;
};

constexpr std::array bone_keys{BoneKey{"radius_m", &rig::BoneParams::radius_m, size_range},
                               BoneKey{"stiffness", &rig::BoneParams::stiffness, size_range},
                               BoneKey{"drag", &rig::BoneParams::drag, {0, 1}},
                               BoneKey{"gravity_power", &rig::BoneParams::gravity_power, size_range},
                               BoneKey{"frequency_hz", &rig::BoneParams::frequency_hz, chain_frequency_range},
                               BoneKey{"zeta", &rig::BoneParams::zeta, zeta_range},
                               BoneKey{"stretch", &rig::BoneParams::stretch, zeta_range},
                               BoneKey{"air_drag_per_s", &rig::BoneParams::air_drag_per_s, size_range}};

/// One number, or a curve through several that are evenly spaced from the first bone to the last.
void parse_curve(const JsonNode& node, const BoneKey& key, std::vector<rig::BoneParams>& bones) {
  std::vector<double> knots;
  for (const JsonNode& each : node.is_list() ? node.list() : std::vector{node}) {
    knots.push_back(require_in(key.range, each.number(), each.place()));
  }
  if (knots.empty()) node.reject("a number, or a list of them from the first bone to the last");
  const std::size_t spans = std::max<std::size_t>(1, bones.size() - 1);
  for (std::size_t index = 0; index < bones.size(); ++index) {
    const std::size_t knot = index * (knots.size() - 1) / spans;
    const std::size_t past = index * (knots.size() - 1) % spans;
    bones[index].*key.member = past == 0 ? knots[knot]
                                         : knots[knot] + (knots[knot + 1] - knots[knot]) * static_cast<double>(past) /
                                                             static_cast<double>(spans);
  }
}

rig::Limit parse_bone_limit(const JsonNode& node) {
  if (node.is_null()) return {};
  node.require_keys({"shape", "angle_rad", "yaw_rad", "rotation"});
  const JsonNode shape = node.at("shape", "Give cone, hinge or spherical");
  const auto* const name = std::ranges::find(rig::limit_names.begin() + 1, rig::limit_names.end(), shape.text());
  if (name == rig::limit_names.end()) shape.reject("cone, hinge or spherical");
  rig::Limit limit{static_cast<rig::LimitShape>(name - rig::limit_names.begin()),
                   rig::number_within(node.at("angle_rad", "Give it in radians"), 0, std::numbers::pi), 0,
                   rig::rotation_at(node)};
  if (limit.shape == rig::LimitShape::spherical) {
    limit.yaw_rad = rig::number_within(node.at("yaw_rad", "Give it in radians"), 0, std::numbers::pi / 2);
  } else if (const auto yaw = node.find("yaw_rad")) {
    throw Error(yaw->place(), "only a spherical limit has a yaw", "Leave it out");
  }
  return limit;
}

/// `node` once for each bone, or its members if it has one for each.
std::vector<JsonNode> for_each_bone(const JsonNode& node, bool is_a_list_of_them, std::size_t bones) {
  return is_a_list_of_them ? node.list(bones, fmt::format("one for all bones, or a list of {}", bones))
                           : std::vector(bones, node);
}

}  // namespace

void require_chain_keys(const JsonNode& node, bool is_matched, std::vector<std::string> others) {
  const std::vector<std::string> of_vrm{"stiffness", "drag", "gravity_power", "gravity_dir", "virtual_tail"};
  const std::vector<std::string> of_matched{"frequency_hz", "zeta",     "stretch", "air_drag_per_s",
                                            "gravity_m_s2", "wind_m_s", "inertia"};
  for (const std::string& key : is_matched ? of_vrm : of_matched) {
    if (const auto stray = node.find(key)) {
      throw Error(stray->place(), fmt::format("the {} solver has no {}", is_matched ? "matched" : "vrm", key),
                  R"(Leave it out, or change "solver". All the chains of a scene, and its model, have the same one)");
    }
  }
  std::ranges::copy(is_matched ? of_matched : of_vrm, std::back_inserter(others));
  others.insert(others.end(), {"radius_m", "limit", "center", "colliders"});
  node.require_keys(others);
}

void parse_chain_settings(const JsonNode& node, rig::Chain& chain) {
  std::vector<rig::BoneParams>& bones = chain.bones;
  for (const BoneKey& key : bone_keys) {
    if (const auto curve = node.find(key.key)) parse_curve(*curve, key, bones);
  }
  if (const auto limit = node.find("limit")) {
    const std::vector<JsonNode> each = for_each_bone(*limit, limit->is_list(), bones.size());
    for (std::size_t index = 0; index < bones.size(); ++index) bones[index].limit = parse_bone_limit(each[index]);
  }
  if (const auto way = node.find("gravity_dir")) {
    const std::vector<JsonNode> each =
        for_each_bone(*way, !way->list().empty() && way->list()[0].is_list(), bones.size());
    for (std::size_t index = 0; index < bones.size(); ++index) bones[index].gravity_dir = rig::vector_of(each[index]);
  }
  if (const auto flag = node.find("virtual_tail")) chain.has_virtual_tail = flag->boolean();
  chain.gravity_m_s2 = rig::vector_at(node, "gravity_m_s2", chain.gravity_m_s2);
  chain.wind_m_s = rig::vector_at(node, "wind_m_s", chain.wind_m_s);
  chain.inertia = rig::amount_at(node, "inertia", chain.inertia, 1);
}

std::size_t usual_center(const rig::Rig& rig, const rig::Chain& chain) {
  std::size_t node = rig.parent_of(chain);
  while (node != rig::none && rig.nodes[node].bone != "hips" && rig.nodes[node].parent != rig::none) {
    node = rig.nodes[node].parent;
  }
  return node;
}

}  // namespace softsim
