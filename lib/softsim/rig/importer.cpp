// A model file's nodes and humanoid.
#include "softsim/rig/importer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/rig/humanoid.hpp"
#include "softsim/rig/model_file.hpp"

namespace softsim::rig {
namespace {

void decompose(const JsonNode& matrix, Node& node) {
  const std::vector<JsonNode> values = matrix.list(16, "16 numbers");
  const auto column = [&](std::size_t first) {
    const auto value = [&](std::size_t row) {
      return number_within(values[first + row], -most_value / 2, most_value / 2);
    };
    return Vec3{value(0), value(1), value(2)};
  };
  const Frame frame{column(0), column(4), column(8), column(12)};
  node.translation_m = frame.origin;
  node.scale = {length(frame.x) * (determinant(frame) < 0 ? -1 : 1), length(frame.y), length(frame.z)};
  if (std::abs(node.scale.x * node.scale.y * node.scale.z) < 1e-60) return;
  if (determinant(frame) / (node.scale.x * node.scale.y * node.scale.z) < 0.999) {
    matrix.reject("a translation, a rotation and a scale, with no shear");
  }
  node.rotation = rotation_of({frame.x, frame.y, frame.z});
}

Node read_node(const JsonNode& source, std::size_t index, Importer& importer) {
  const std::optional<JsonNode> name = Importer::object(source).find("name");
  const bool is_named = name && name->is_text() && !name->text().empty();
  Node node{.name = importer.node_names.take(is_named ? name->text() : fmt::format("node_{}", index)),
            .parent = 0,
            .translation_m = vector_at(source, "translation"),
            .rotation = rotation_at(source),
            .scale = vector_at(source, "scale", {1, 1, 1}),
            .source = index};
  if (const auto matrix = source.find("matrix")) decompose(*matrix, node);
  bool is_flat = false;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (std::abs(node.scale[axis]) >= least_scale) continue;
    node.scale[axis] = least_scale;
    is_flat = true;
  }
  if (is_flat) importer.rig.lint.push_back({"zero_scale", node.name, "its scale is zero, and is taken as 1e-6"});
  return node;
}

/// Depth first, under a new node 0.
void import_nodes(const JsonNode& root, Importer& importer) {
  const std::vector<JsonNode> sources = list_at(root, "nodes");
  if (sources.size() > most_nodes / 2) throw Error(root.place(), fmt::format("it has over {} nodes", most_nodes / 2));
  std::vector<Node> read;
  std::vector<std::vector<std::size_t>> below(sources.size());
  std::vector<std::size_t> above(sources.size(), none);
  for (std::size_t index = 0; index < sources.size(); ++index) {
    read.push_back(read_node(sources[index], index, importer));
    for (const JsonNode& child : list_at(sources[index], "children")) {
      below[index].push_back(Importer::index_in(child, sources.size(), "node"));
      if (std::exchange(above[below[index].back()], index) != none) {
        throw Error(child.place(), fmt::format("node {} has two parents", below[index].back()),
                    "Export the model again");
      }
    }
  }
  std::vector<Node>& nodes = importer.rig.nodes;
  nodes.push_back({.name = importer.node_names.take("(model)"), .follows = true});
  importer.node_of.assign(sources.size(), none);
  importer.children.resize(sources.size() + 1);
  std::vector<std::size_t> waiting;
  for (std::size_t index = sources.size(); index-- > 0;) {
    if (above[index] == none) waiting.push_back(index);
  }
  while (!waiting.empty()) {
    const std::size_t index = waiting.back();
    waiting.pop_back();
    if (above[index] != none) read[index].parent = importer.node_of[above[index]];
    importer.children[read[index].parent].push_back(importer.node_of[index] = nodes.size());
    nodes.push_back(std::move(read[index]));
    waiting.insert(waiting.end(), below[index].rbegin(), below[index].rend());
  }
  if (const auto lost = std::ranges::find(importer.node_of, none); lost != importer.node_of.end()) {
    throw Error(sources[static_cast<std::size_t>(lost - importer.node_of.begin())].place(),
                "its parents form a cycle: a node is its own ancestor", "Export the model again");
  }
  importer.rest = importer.rig.rest();
  importer.is_claimed.resize(nodes.size());
}

void import_humanoid(const JsonNode& extension, Importer& importer) {
  const std::optional<JsonNode> humanoid = extension.find("humanoid");
  const std::optional<JsonNode> bones = humanoid ? humanoid->find("humanBones") : std::nullopt;
  if (!bones) return;
  const auto add = [&](const std::string& bone, const JsonNode& entry) {
    if (std::ranges::count(body_bones, bone) == 0) return;
    const JsonNode index = entry.at("node", "Export the model again");
    if (index.number() == -1) return;
    Node& node = importer.rig.nodes[importer.node_at(index)];
    if (!node.bone.empty() || importer.rig.node_of_bone(bone) != none) index.reject("one node for each humanoid bone");
    node.bone = bone;
  };
  if (bones->is_list()) {
    for (const JsonNode& entry : bones->list()) add(entry.at("bone", "Export the model again").text(), entry);
  } else {
    for (const auto& [bone, entry] : bones->members()) add(bone, entry);
  }
}

}  // namespace

std::size_t Importer::index_in(const JsonNode& index, std::size_t count, std::string_view noun) {
  const std::int64_t value = index.integer();
  if (value >= 0 && std::cmp_less(value, count)) return static_cast<std::size_t>(value);
  throw Error(index.place(), fmt::format("there is no {} {}: the file has {}", noun, value, count),
              "Export the model again");
}

const JsonNode& Importer::object(const JsonNode& node) {
  if (!node.is_object()) node.reject("an object, in braces");
  return node;  // NOLINT(bugprone-return-const-ref-from-parameter): callers use it within the expression.
}

std::size_t Importer::add_collider(Collider collider) {
  collider.name = collider_names.take(rig.nodes[collider.node].name);
  if (rig.profile == Profile::univrm && !collider.inside) {
    collider.radius_m = std::min(most_value, collider.radius_m * greatest_scale(rest[collider.node]));
  }
  rig.colliders.push_back(std::move(collider));
  return rig.colliders.size() - 1;
}

void Importer::add_chain(Chain chain) {
  if (rig.chains.size() == most_chains) throw Error("", fmt::format("the model has over {} chains", most_chains));
  chain.name = chain_names.take(chain.name.empty() ? rig.nodes[chain.joints[0]].name : chain.name);
  rig.chains.push_back(std::move(chain));
}

void Importer::note(const std::string& kind, std::size_t node, const std::string& message) {
  rig.lint.push_back({kind, rig.nodes[node].name, message});
}

void Importer::note_shared(std::size_t node) {
  note("shared_node", node, "it is in two springs. The first has it here, and some engines would step it twice");
}

void add_groups(const JsonNode& spring, const std::vector<std::vector<std::size_t>>& groups, bool skips_missing,
                Chain& chain) {
  for (const JsonNode& index : list_at(spring, "colliderGroups")) {
    if (skips_missing && index.number() == -1) continue;
    const std::vector<std::size_t>& members = groups[Importer::index_in(index, groups.size(), "collider group")];
    chain.colliders.insert(chain.colliders.end(), members.begin(), members.end());
    if (chain.colliders.size() > 10'000) throw Error(index.place(), "the spring meets over 10000 colliders");
  }
}

Rig import_rig(const ModelFile& file, Profile profile) {
  const JsonNode root(*file.document, file.path.string());
  Importer importer{.rig = {.profile = profile}};
  import_nodes(root, importer);
  const std::optional<JsonNode> extensions = root.find("extensions");
  if (!extensions) return std::move(importer.rig);
  const std::optional<JsonNode> old = extensions->find("VRM");
  if (const auto vrm = extensions->find("VRMC_vrm"); vrm || old) import_humanoid(vrm ? *vrm : *old, importer);
  if (const auto springs = extensions->find("VRMC_springBone")) {
    import_springs(Importer::object(*springs), importer);
  } else if (const auto animation = old ? old->find("secondaryAnimation") : std::nullopt) {
    import_bone_groups(Importer::object(*animation), importer);
  }
  return std::move(importer.rig);
}

}  // namespace softsim::rig
