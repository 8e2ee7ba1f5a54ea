// The springs of VRM 0.x, whose vectors are in Unity's left-handed axes.
#include <fmt/format.h>

#include "softsim/rig/importer.hpp"

namespace softsim::rig {
namespace {

constexpr double virtual_tail_m = 0.07;

Vec3 unity_vector_at(const JsonNode& parent, const std::string& key, const Vec3& usual) {
  const std::optional<JsonNode> node = parent.find(key);
  if (!node) return usual;
  Vec3 v;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::optional<JsonNode> value = Importer::object(*node).find(std::string(axis_names[axis]));
    v[axis] = value ? number_within(*value, -most_value, most_value) : 0;
  }
  return {v.x, v.y, 0 - v.z};
}

/// Exporters write -1 for a node that is not there.
std::size_t optional_node(const std::optional<JsonNode>& index, const Importer& importer) {
  return index && !index->is_null() && index->number() != -1 ? importer.node_at(*index) : none;
}

std::size_t add_virtual_tail(std::size_t leaf, Importer& importer) {
  std::vector<Node>& nodes = importer.rig.nodes;
  const Frame& world = importer.rest[leaf];
  const Vec3 onward = unit(world.origin - importer.rest[nodes[leaf].parent].origin, {});
  Vec3 offset = importer.rig.profile == Profile::reference ? back(world, onward * virtual_tail_m)
                                                           : unit(nodes[leaf].translation_m, {}) * virtual_tail_m;
  if (!(length(offset) <= most_value)) offset = {};
  nodes.push_back({importer.node_names.take(nodes[leaf].name + " (tail)"), leaf, offset});
  return nodes.size() - 1;
}

/// Each node is a head, whose tail is its first child. Every other child starts a chain of its own.
void add_tree(std::size_t top, const Chain& blank, const BoneParams& params, Importer& importer) {
  std::vector<std::size_t> starts{top};
  for (std::size_t next = 0; next < starts.size(); ++next) {
    Chain chain = blank;
    chain.joints = {starts[next]};
    for (std::size_t node = starts[next]; !chain.has_virtual_tail; node = chain.joints.back()) {
      if (importer.is_claimed[node]) {
        importer.note_shared(node);
        break;
      }
      importer.is_claimed[node] = true;
      const std::vector<std::size_t>& children = importer.children[node];
      chain.has_virtual_tail = children.empty();
      chain.joints.push_back(children.empty() ? add_virtual_tail(node, importer) : children[0]);
      if (!children.empty()) starts.insert(starts.end(), children.begin() + 1, children.end());
    }
    // UniVRM's migration to 1.0 leaves the first node of a branch rigid.
    if (next > 0 && importer.rig.profile == Profile::univrm) chain.joints.erase(chain.joints.begin());
    if (chain.joints.size() < 2) continue;
    chain.bones.assign(chain.joints.size() - 1, params);
    importer.add_chain(std::move(chain));
  }
}

}  // namespace

void import_bone_groups(const JsonNode& animation, Importer& importer) {
  const std::string pointer = "/extensions/VRM/secondaryAnimation";
  std::vector<std::vector<std::size_t>> groups;
  for (const JsonNode& group : list_at(animation, "colliderGroups")) {
    const std::size_t node = optional_node(Importer::object(group).find("node"), importer);
    std::vector<std::size_t>& members = groups.emplace_back();
    for (const JsonNode& sphere : node == none ? std::vector<JsonNode>() : list_at(group, "colliders")) {
      members.push_back(importer.add_collider(
          {.node = node,
           .offset_m = unity_vector_at(Importer::object(sphere), "offset", {}),
           .radius_m = amount_at(sphere, "radius", 0),
           .source = fmt::format("{}/colliderGroups/{}/colliders/{}", pointer, groups.size() - 1, members.size())}));
    }
  }
  std::size_t number = 0;
  for (const JsonNode& group : list_at(animation, "boneGroups")) {
    BoneParams params{.radius_m = amount_at(Importer::object(group), "hitRadius", 0.02),
                      .stiffness = amount_at(group, "stiffiness", 1),
                      .drag = amount_at(group, "dragForce", 0.4, 1),
                      .gravity_power = amount_at(group, "gravityPower", 0),
                      .gravity_dir = unity_vector_at(group, "gravityDir", {0, -1, 0}),
                      .source = fmt::format("{}/boneGroups/{}", pointer, number++)};
    if (importer.rig.profile == Profile::three_vrm) params.gravity_dir.z = 0 - params.gravity_dir.z;
    Chain blank{.center = optional_node(group.find("center"), importer)};
    add_groups(group, groups, true, blank);
    for (const JsonNode& index : list_at(group, "bones")) {
      if (const std::size_t top = optional_node(index, importer); top != none) add_tree(top, blank, params, importer);
    }
  }
}

}  // namespace softsim::rig
