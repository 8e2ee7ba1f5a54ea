#include "softsim/rig/rig.hpp"

#include <algorithm>

#include "softsim/core/choice.hpp"

namespace softsim::rig {
namespace {

struct NamedProfile {
  std::string_view name;
};

constexpr std::array profiles{NamedProfile{"reference"}, NamedProfile{"three-vrm"}, NamedProfile{"univrm"},
                              NamedProfile{"godot"}};

/// Calls `visit` with each index of a node that is held outside the nodes.
template <typename Visit>
void for_each_use(Rig& rig, const Visit& visit) {
  for (auto& collider : rig.colliders) visit(collider.node);
  for (auto& grab : rig.grabs) visit(grab.node);
  for (Chain& chain : rig.chains) {
    visit(chain.center);
    std::ranges::for_each(chain.joints, visit);
  }
}

}  // namespace

Profile parse_profile(std::string_view name, std::string_view place) {
  return static_cast<Profile>(&choose(profiles, name, "profile", place) - profiles.data());
}

std::string_view profile_name(Profile profile) { return profiles[static_cast<std::size_t>(profile)].name; }

std::size_t Rig::node_of_bone(std::string_view bone) const {
  const auto found = std::ranges::find(nodes, bone, &Node::bone);
  return found == nodes.end() ? none : static_cast<std::size_t>(found - nodes.begin());
}

bool Rig::is_under(std::size_t node, std::size_t top) const {
  while (node != none && node > top) node = nodes[node].parent;
  return node == top && top != none;
}

std::vector<std::size_t> Rig::skipped(std::size_t head, std::size_t tail) const {
  std::vector<std::size_t> between;
  for (std::size_t node = nodes[tail].parent; node != head; node = nodes[node].parent) between.push_back(node);
  std::ranges::reverse(between);
  return between;
}

std::vector<Frame> Rig::rest() const {
  std::vector<Frame> world;
  world.reserve(nodes.size());
  for (const Node& node : nodes)
    world.push_back(compose(node.parent == none ? identity : world[node.parent], node.own()));
  return world;
}

std::vector<Quat> Rig::rest_rotations() const {
  std::vector<Quat> world;
  world.reserve(nodes.size());
  for (const Node& node : nodes) {
    world.push_back(normalise(multiply(node.parent == none ? Quat{} : world[node.parent], node.rotation)));
  }
  return world;
}

void prune(Rig& rig) {
  std::vector<bool> is_needed(rig.nodes.size());
  const auto need = [&](std::size_t node) {
    if (node != none) is_needed[node] = true;
  };
  for_each_use(rig, need);
  for (std::size_t index = rig.nodes.size(); index-- > 0;) {
    const Node& node = rig.nodes[index];
    if (node.source == none || !node.bone.empty()) need(index);
    if (is_needed[index]) need(node.parent);
  }
  std::vector<std::size_t> moved_to(rig.nodes.size());
  const auto renumber = [&](std::size_t& node) {
    if (node != none) node = moved_to[node];
  };
  std::vector<Node> kept;
  for (std::size_t index = 0; index < rig.nodes.size(); ++index) {
    moved_to[index] = kept.size();
    if (is_needed[index]) renumber(kept.emplace_back(std::move(rig.nodes[index])).parent);
  }
  rig.nodes = std::move(kept);
  for_each_use(rig, renumber);
}

double greatest_scale(const Frame& frame) { return std::max({length(frame.x), length(frame.y), length(frame.z)}); }

}  // namespace softsim::rig
