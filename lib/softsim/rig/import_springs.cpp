// The springs of VRM 1.0, with extended colliders and limits.
#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <span>
#include <utility>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/rig/importer.hpp"

namespace softsim::rig {
namespace {

constexpr std::string_view export_again = "Export the model again";

std::optional<JsonNode> extension_of(const JsonNode& node, const std::string& name) {
  const std::optional<JsonNode> extensions = node.find("extensions");
  return extensions ? extensions->find(name) : std::nullopt;
}

/// The one member of `node` that has one of `names`, and the index of that name.
std::pair<JsonNode, std::size_t> only_member(const JsonNode& node, std::span<const std::string_view> names) {
  std::vector<std::pair<JsonNode, std::size_t>> found;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (const auto member = node.find(std::string(names[index]))) found.emplace_back(Importer::object(*member), index);
  }
  if (found.size() != 1) node.reject(fmt::format("exactly one of: {}", fmt::join(names, ", ")));
  return found[0];
}

Collider read_collider(const JsonNode& source, std::size_t index, const Importer& importer) {
  const std::string extended = "VRMC_springBone_extended_collider";
  const std::optional<JsonNode> extension = extension_of(source, extended);
  const auto [shape, kind] = only_member(extension.value_or(source).at("shape", export_again),
                                         std::span(shape_names).first(extension ? 3 : 2));
  Collider collider{.node = importer.node_at(source.at("node", export_again)),
                    .shape = static_cast<Shape>(kind),
                    .offset_m = vector_at(shape, "offset")};
  if (collider.shape == Shape::plane) {
    collider.normal = normal_at(shape, {0, 0, 1});
    return collider;
  }
  collider.tail_m = vector_at(shape, "tail");
  collider.radius_m = amount_at(shape, "radius", 0);
  if (const auto inside = shape.find("inside"); inside && extension) collider.inside = inside->boolean();
  collider.source = fmt::format("/extensions/VRMC_springBone/colliders/{}{}/shape/{}", index,
                                extension ? "/extensions/" + extended : "", shape_names.at(kind));
  return collider;
}

Limit read_limit(const JsonNode& joint) {
  const std::optional<JsonNode> extension = extension_of(joint, "VRMC_springBone_limit");
  if (!extension) return {};
  const auto [limit, kind] = only_member(extension->at("limit", export_again), std::span(limit_names).subspan(1));
  const auto angle = [&, &from = limit](const char* key, double most) {
    return std::min(most, number_within(from.at(key, export_again), 0, HUGE_VAL));
  };
  const auto shape = static_cast<LimitShape>(kind + 1);
  const bool is_spherical = shape == LimitShape::spherical;
  return {shape, angle(is_spherical ? "pitch" : "angle", std::numbers::pi),
          is_spherical ? angle("yaw", std::numbers::pi / 2) : 0, rotation_at(limit)};
}

BoneParams read_joint(const JsonNode& joint, std::string pointer, Profile profile) {
  return {.radius_m = amount_at(joint, "hitRadius", 0),
          .limit = read_limit(joint),
          .stiffness = amount_at(joint, "stiffness", 1),
          .drag = amount_at(joint, "dragForce", profile == Profile::three_vrm ? 0.4 : 0.5, 1),
          .gravity_power = amount_at(joint, "gravityPower", 0),
          .gravity_dir = vector_at(joint, "gravityDir", {0, -1, 0}),
          .source = std::move(pointer)};
}

/// `blank` has all but the joints. A node that an earlier spring has cuts this one in two.
void add_spring(const std::vector<JsonNode>& joints, const Chain& blank, const std::string& pointer,
                Importer& importer) {
  Chain chain = blank;
  const auto finish = [&] {
    if (!chain.bones.empty()) importer.add_chain(std::exchange(chain, blank));
  };
  const auto node_of = [&](std::size_t index) { return importer.node_at(joints[index].at("node", export_again)); };
  if (joints.size() == 1) importer.note("lone_joint", node_of(0), "its spring has one joint, and so does nothing");
  for (std::size_t index = 0; index + 1 < joints.size(); ++index) {
    const std::size_t head = node_of(index);
    const std::size_t tail = node_of(index + 1);
    if (head == tail || !importer.rig.is_under(tail, head)) {
      throw Error(joints[index + 1].place(),
                  fmt::format("{} is not under the joint before it, {}", in_quotes(importer.rig.nodes[tail].name),
                              in_quotes(importer.rig.nodes[head].name)),
                  "List a spring's joints from the top down, and give each branch a spring of its own");
    }
    const BoneParams params =
        read_joint(joints[index], fmt::format("{}/joints/{}", pointer, index), importer.rig.profile);
    std::vector<std::size_t> owned = importer.rig.skipped(head, tail);
    owned.insert(owned.begin(), head);
    if (const auto shared = std::ranges::find_if(owned, [&](std::size_t node) { return importer.is_claimed[node]; });
        shared != owned.end()) {
      importer.note_shared(*shared);
      finish();
      continue;
    }
    for (const std::size_t node : owned) importer.is_claimed[node] = true;
    if (chain.joints.empty()) chain.joints.push_back(head);
    if (importer.rig.profile == Profile::godot) chain.joints.insert(chain.joints.end(), owned.begin() + 1, owned.end());
    chain.joints.push_back(tail);
    chain.bones.resize(chain.joints.size() - 1, params);
  }
  finish();
}

}  // namespace

void import_springs(const JsonNode& extension, Importer& importer) {
  if (const auto version = extension.find("specVersion"); version && !version->text().starts_with("1.0")) {
    version->reject("1.0, which is the version that softsim reads");
  }
  for (const JsonNode& source : list_at(extension, "colliders")) {
    importer.add_collider(read_collider(source, importer.rig.colliders.size(), importer));
  }
  std::vector<std::vector<std::size_t>> groups;
  for (const JsonNode& group : list_at(extension, "colliderGroups")) {
    std::vector<std::size_t>& members = groups.emplace_back();
    for (const JsonNode& index : list_at(Importer::object(group), "colliders")) {
      members.push_back(Importer::index_in(index, importer.rig.colliders.size(), "collider"));
    }
  }
  std::size_t number = 0;
  for (const JsonNode& spring : list_at(extension, "springs")) {
    Chain blank;
    if (const auto name = spring.find("name"); name && name->is_text()) blank.name = trim(name->text());
    if (const auto center = spring.find("center"); center && !center->is_null())
      blank.center = importer.node_at(*center);
    add_groups(spring, groups, false, blank);
    add_spring(spring.at("joints", export_again).list(), blank,
               fmt::format("/extensions/VRMC_springBone/springs/{}", number++), importer);
  }
}

}  // namespace softsim::rig
