#include "softsim/probe/rig_lint.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "softsim/probe/clipping.hpp"
#include "softsim/probe/solid.hpp"

namespace softsim {
namespace {

constexpr double tiny_bone_m = 0.001;

void lint_bones(const rig::Layout& layout, std::vector<rig::Lint>& lint) {
  for (const rig::Bone& bone : layout.bones) {
    const std::string& name = layout.rig.nodes[bone.head].name;
    if (bone.is_idle > 0) {
      lint.push_back({"zero_bone", name,
                      fmt::format("its bone is {:.2g} m long. It stays at rest here, and in an engine's 32-bit "
                                  "arithmetic it can turn to NaN",
                                  bone.length_m)});
    } else if (bone.length_m < tiny_bone_m) {
      lint.push_back({"tiny_bone", name,
                      fmt::format("its bone is {:.2g} mm long, so the least motion spins it", 1000 * bone.length_m)});
    }
  }
}

void lint_center(const rig::Layout& layout, const rig::Chain& chain, std::vector<rig::Lint>& lint) {
  const rig::Rig& rig = layout.rig;
  if (chain.center == rig::none) return;
  const std::string& name = rig.nodes[chain.center].name;
  if (!rig.is_under(chain.joints[0], chain.center)) {
    lint.push_back({"bad_center", chain.name, fmt::format("its centre, {}, is not its first joint or above it", name)});
    return;
  }
  for (std::size_t node = chain.center; node != rig::none; node = rig.nodes[node].parent) {
    if (node == chain.joints[0] || layout.mounts[node].turned_by == rig::none) continue;
    lint.push_back({"bad_center", chain.name, fmt::format("its centre, {}, is moved by another chain", name)});
    return;
  }
}

/// The nearest node at or above this one that a tracker moves on its own, and not as a bone of a humanoid.
std::size_t carrier_of(const rig::Rig& rig, std::size_t node) {
  while (node != rig::none && rig.nodes[node].parent != rig::none &&
         !(rig.nodes[node].follows && rig.nodes[node].bone.empty())) {
    node = rig.nodes[node].parent;
  }
  return node;
}

/// Only of colliders that are carried with the chain. Where any other is at rest says nothing.
void lint_rest(const rig::Layout& layout, std::size_t index, std::span<const rig::Frame> rest,
               std::vector<rig::Lint>& lint) {
  const rig::Rig& rig = layout.rig;
  const rig::Chain& chain = rig.chains[index];
  Depth worst;
  for (const std::size_t each : chain.colliders) {
    const rig::Collider& collider = rig.colliders[each];
    if (carrier_of(rig, collider.node) != carrier_of(rig, chain.joints[0])) continue;
    const Solid solid(collider, rest[collider.node]);
    for (const rig::Bone& bone : layout.bones_of(layout.strands[index])) {
      const double depth_m = solid.depth(as_eigen(rest[bone.tail].origin)) + bone.radius_m;
      if (depth_m > worst.depth_m) worst = {depth_m, each};
    }
  }
  if (worst.depth_m <= least_clip_m) return;
  lint.push_back({"rest_penetration", chain.name,
                  fmt::format("at rest it is {:.1f} mm inside the collider {}, which will bend it",
                              1000 * worst.depth_m, rig.colliders[worst.collider].name)});
}

void lint_scales(const rig::Rig& rig, std::span<const rig::Frame> rest, std::vector<rig::Lint>& lint) {
  for (const rig::Collider& collider : rig.colliders) {
    if (collider.node == rig::none || collider.shape == rig::Shape::plane) continue;
    const rig::Frame& frame = rest[collider.node];
    const double scale = std::ranges::max({length(frame.x), length(frame.y), length(frame.z)}, {},
                                          [](double each) { return std::abs(std::log(each)); });
    if (std::abs(scale - 1) <= 0.01) continue;
    lint.push_back(
        {"scaled_collider", collider.name,
         fmt::format(
             "its node is scaled by {:.3g}. UniVRM scales a collider's radius with its node, and other engines do not",
             scale)});
  }
}

void lint_parent(const rig::Frame& parent, const rig::Chain& chain, std::vector<rig::Lint>& lint) {
  const auto [least, most] = std::minmax({length(parent.x), length(parent.y), length(parent.z)});
  if (most <= 1.01 * least) return;
  lint.push_back({"uneven_scale", chain.name,
                  "it hangs from a node that is scaled unevenly, so its bones change length as they turn"});
}

}  // namespace

std::vector<rig::Lint> lint_rig(const rig::Layout& layout) {
  const rig::Rig& rig = layout.rig;
  std::vector<rig::Lint> lint = rig.lint;
  const std::vector<rig::Frame> rest = rig.rest();
  lint_bones(layout, lint);
  for (std::size_t chain = 0; chain < rig.chains.size(); ++chain) {
    lint_center(layout, rig.chains[chain], lint);
    lint_rest(layout, chain, rest, lint);
    if (const std::size_t parent = rig.parent_of(rig.chains[chain]); parent != rig::none)
      lint_parent(rest[parent], rig.chains[chain], lint);
  }
  if (!rig.is_matched) lint_scales(rig, rest, lint);
  return lint;
}

std::vector<std::string> rig_warnings(const rig::Layout& layout) {
  const rig::Rig& rig = layout.rig;
  std::vector<std::string> warnings;
  if (!rig::is_checked_against_engine(rig.profile)) {
    warnings.push_back(fmt::format("the {} profile follows that engine's source, and was never run against the engine",
                                   rig::profile_name(rig.profile)));
  }
  const auto has_limit = [](const rig::Chain& chain) {
    return std::ranges::any_of(chain.bones,
                               [](const rig::BoneParams& bone) { return bone.limit.shape != rig::LimitShape::free; });
  };
  if ((rig.profile == rig::Profile::three_vrm || rig.profile == rig::Profile::godot) &&
      std::ranges::any_of(rig.chains, has_limit)) {
    warnings.push_back(
        fmt::format("{} has no angle limits, so the rig's are left out", rig::profile_name(rig.profile)));
  }
  if (!rig.is_matched &&
      (!rig.links.empty() || std::ranges::count(rig.colliders, rig::Shape::box, &rig::Collider::shape) > 0)) {
    warnings.emplace_back("the vrm solver has no links or boxes. They are only measured");
  }
  for (const auto& [kind, part, message] : lint_rig(layout)) warnings.push_back(fmt::format("{}: {}", part, message));
  return warnings;
}

}  // namespace softsim
