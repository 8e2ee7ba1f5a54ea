// A rig as a run file stores it (spec 13.1).
#include <algorithm>
#include <nlohmann/json.hpp>

#include "softsim/scene/rig_keys.hpp"

namespace softsim {
namespace {

template <typename Items, typename Make>
Json listed(const Items& items, const Make& make) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(std::invoke(make, item));
  return list;
}

Json node_name(const rig::Rig& rig, std::size_t node) {
  return node == rig::none ? Json() : Json(rig.nodes[node].name);
}

Json resolved_node(const rig::Rig& rig, const rig::Node& node) {
  Json json{{"name", node.name},
            {"parent", node_name(rig, node.parent)},
            {"translation_m", to_array(node.translation_m)},
            {"rotation", to_array(node.rotation)},
            {"scale", to_array(node.scale)}};
  if (node.follows) json["follow"] = node.follow;
  if (!node.bone.empty()) json["bone"] = node.bone;
  if (node.source != rig::none) json["source"] = node.source;
  return json;
}

Json resolved_limit(const rig::BoneParams& bone) {
  const rig::Limit& limit = bone.limit;
  if (limit.shape == rig::LimitShape::free) return nullptr;
  Json json{{"shape", rig::limit_names.at(static_cast<std::size_t>(limit.shape))},
            {"angle_rad", limit.angle_rad},
            {"rotation", to_array(limit.rotation)}};
  if (limit.shape == rig::LimitShape::spherical) json["yaw_rad"] = limit.yaw_rad;
  return json;
}

Json resolved_chain(const rig::Rig& rig, const rig::Chain& chain) {
  using Bone = rig::BoneParams;
  Json json{{"name", chain.name},
            {"solver", rig.is_matched ? "matched" : "vrm"},
            {"joints", listed(chain.joints, [&](std::size_t node) { return node_name(rig, node); })},
            {"center", node_name(rig, chain.center)},
            {"colliders", listed(chain.colliders, [&](std::size_t each) { return rig.colliders[each].name; })},
            {"radius_m", listed(chain.bones, &Bone::radius_m)},
            {"limit", listed(chain.bones, resolved_limit)}};
  if (rig.is_matched) {
    json.update({{"frequency_hz", listed(chain.bones, &Bone::frequency_hz)},
                 {"zeta", listed(chain.bones, &Bone::zeta)},
                 {"stretch", listed(chain.bones, &Bone::stretch)},
                 {"air_drag_per_s", listed(chain.bones, &Bone::air_drag_per_s)},
                 {"gravity_m_s2", to_array(chain.gravity_m_s2)},
                 {"wind_m_s", to_array(chain.wind_m_s)},
                 {"inertia", chain.inertia}});
  } else {
    json.update({{"stiffness", listed(chain.bones, &Bone::stiffness)},
                 {"drag", listed(chain.bones, &Bone::drag)},
                 {"gravity_power", listed(chain.bones, &Bone::gravity_power)},
                 {"gravity_dir", listed(chain.bones, [](const Bone& bone) { return to_array(bone.gravity_dir); })},
                 {"virtual_tail", chain.has_virtual_tail}});
  }
  return json;
}

}  // namespace

Json resolved_collider(const rig::Rig& rig, const rig::Collider& collider) {
  Json json{{"name", collider.name},
            {"node", node_name(rig, collider.node)},
            {"shape", rig::shape_names.at(static_cast<std::size_t>(collider.shape))},
            {"offset_m", to_array(collider.offset_m)},
            {"friction", collider.friction}};
  if (collider.shape == rig::Shape::box) {
    json.update({{"size_m", to_array(collider.size_m)}, {"rotation", to_array(collider.rotation)}});
  } else if (collider.shape == rig::Shape::plane) {
    json["normal"] = to_array(collider.normal);
  } else {
    json.update({{"radius_m", collider.radius_m}, {"inside", collider.inside}});
    if (collider.shape == rig::Shape::capsule) json["tail_m"] = to_array(collider.tail_m);
  }
  return json;
}

std::array<std::int64_t, 2> grab_ticks(const rig::Grab& grab, double rate_hz) {
  if (!grab.span_s) return {grab.tick, grab.release_tick};
  const std::int64_t first = KickSpec{.time_s = (*grab.span_s)[0]}.tick_at(rate_hz);
  return {first, std::max(first + 1, KickSpec{.time_s = (*grab.span_s)[1]}.tick_at(rate_hz))};
}

void add_rig(const rig::Rig& rig, double rate_hz, Json& scene) {
  if (rig.empty()) return;
  scene["nodes"] = listed(rig.nodes, [&](const rig::Node& node) { return resolved_node(rig, node); });
  scene["colliders"] = listed(rig.colliders, [&](const rig::Collider& each) { return resolved_collider(rig, each); });
  scene["chains"] = listed(rig.chains, [&](const rig::Chain& chain) { return resolved_chain(rig, chain); });
  scene["links"] = listed(rig.links, [&](const rig::Link& link) {
    return Json{{"chains", listed(link.chains, [&](std::size_t chain) { return rig.chains[chain].name; })},
                {"stretch", link.stretch}};
  });
  scene["grabs"] = listed(rig.grabs, [&](const rig::Grab& grab) {
    const rig::Chain& chain = rig.chains[grab.chain];
    const auto [tick, release_tick] = grab_ticks(grab, rate_hz);
    return Json{{"chain", chain.name},
                {"joint", grab.bone == rig::none ? Json() : node_name(rig, chain.joints[grab.bone + 1])},
                {"node", node_name(rig, grab.node)},
                {"tick", tick},
                {"release_tick", release_tick}};
  });
  if (rig.is_matched) {
    scene.update({{"chain_substeps", rig.substeps}, {"teleport_m", or_null(rig.teleport_m)}});
  } else {
    scene["profile"] = rig::profile_name(rig.profile);
  }
}

}  // namespace softsim
