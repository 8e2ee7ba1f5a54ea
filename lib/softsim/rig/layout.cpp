#include "softsim/rig/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/math/elementary.hpp"

namespace softsim::rig {
namespace {

/// No pose stretches a vector of the node's frame by more than the second of these, or by less than the first.
std::vector<std::array<double, 2>> scale_bounds(const Rig& rig, const std::string& place) {
  std::vector<std::array<double, 2>> bounds;
  for (const Node& node : rig.nodes) {
    const auto [least, most] = std::minmax({std::abs(node.scale.x), std::abs(node.scale.y), std::abs(node.scale.z)});
    const auto above = node.parent == none ? std::array{1.0, 1.0} : bounds[node.parent];
    bounds.push_back({above[0] * least, above[1] * most});
    if (bounds.back()[0] < 1e-19 || bounds.back()[1] > 1e9) {
      throw Error(place,
                  fmt::format("the scales above the node {} multiply to under 1e-19 or over 1e9", in_quotes(node.name)),
                  "Apply the scales before export");
    }
  }
  return bounds;
}

void mount_bone(Layout& layout, const Chain& chain, std::size_t head, std::size_t tail, const std::string& place) {
  const Rig& rig = layout.rig;
  const auto fail = [&](std::size_t node, std::string_view cause, std::string_view remedy) {
    throw Error(place,
                fmt::format("in the chain {}, {} {}", in_quotes(chain.name), in_quotes(rig.nodes[node].name), cause),
                remedy);
  };
  if (head == tail || !rig.is_under(tail, head))
    fail(tail, "is not under the joint before it", "List joints from the top down");
  std::vector<std::size_t> nodes = rig.skipped(head, tail);
  nodes.insert(nodes.begin(), head);
  nodes.push_back(tail);
  for (const std::size_t node : nodes) {
    Mount& mount = layout.mounts[node];
    if (mount.tracker != none) fail(node, "follows a tracker", "Hang the chain from that node instead");
    if (node != head) mount.extended_by = layout.bones.size();
    if (node == tail) break;
    const bool is_skipped = node == head && mount.extended_by != none && layout.bones[mount.extended_by].tail != node;
    if (mount.turned_by != none || is_skipped) fail(node, "is part of another chain too", "Keep it in one");
    if (node == head) mount.turned_by = layout.bones.size();
  }
}

void set_limit(Bone& bone, const Limit& limit, const Vec3& mirror) {
  const Vec3& a = bone.axis;
  const Quat base = 1 + a.y < 1e-8 ? Quat{1, 0, 0, 0} : Quat{a.z, 0, -a.x, 1 + a.y};
  const Frame axes = frame_of(multiply(base, limit.rotation), {});
  bone.limit = static_cast<double>(limit.shape);
  bone.limit_x = by_axis(mirror, axes.x);
  bone.limit_y = by_axis(mirror, axes.y);
  bone.limit_cos = math::cos(limit.angle_rad);
  bone.limit_sin = math::sin(limit.angle_rad);
  bone.yaw_sin = limit.shape == LimitShape::spherical ? math::sin(limit.yaw_rad) : 0;
}

/// All but its `step` and its `home`. `between` is the F of spec 13.5.
Bone bone_of(const Rig& rig, std::span<const Frame> rest, const Chain& chain, std::size_t index, const Frame& between) {
  Bone bone{{}, chain.joints[index], chain.joints[index + 1]};
  const Node& head = rig.nodes[bone.head];
  const Vec3& s = head.scale;
  const Vec3 to_tail = at(between, rig.nodes[bone.tail].translation_m);
  const bool skips_nothing = rig.profile == Profile::three_vrm || rig.profile == Profile::univrm;
  bone.offset = skips_nothing ? rig.nodes[bone.tail].translation_m : to_tail;
  bone.reach = by_axis(s, to_tail);
  bone.length_m = length(carry(rest[bone.head], rig.profile == Profile::univrm ? bone.offset : to_tail));
  bone.is_idle = bone.length_m < least_bone_m ? 1 : 0;
  bone.radius_m = chain.bones[index].radius_m;
  const double sign = head.parent != none && determinant(rest[head.parent]) < 0 ? -1 : 1;
  const Vec3 a = bone.axis = unit(rig.is_matched ? by_axis(s, bone.offset) : bone.offset, up);
  bone.line = rig.is_matched ? a : by_axis(s, a);
  bone.weigh = rig.is_matched ? Vec3{sign, sign, sign} : Vec3{sign / s.x, sign / s.y, sign / s.z};
  bone.across = std::abs(a.x) > std::abs(a.z) ? Vec3{-a.y, a.x, 0} : Vec3{0, -a.z, a.y};
  if (rig.profile != Profile::three_vrm && rig.profile != Profile::godot) {
    set_limit(bone, chain.bones[index].limit, rig.is_matched ? Vec3{1, 1, 1} : s);
  }
  return bone;
}

void add_chain(Layout& layout, const Chain& chain, std::span<const Frame> rest,
               std::span<const std::array<double, 2>> scales, const std::string& place) {
  const Rig& rig = layout.rig;
  Frame home = compose(identity, rig.nodes[chain.joints[0]].own());
  Strand strand{.first = layout.bones.size(),
                .count = chain.bones.size(),
                .parent = layout.slot_of(rig.parent_of(chain)),
                .center = layout.slot_of(chain.center),
                .home = home.origin};
  Frame between = identity;
  for (std::size_t index = 0; index < strand.count; ++index) {
    const std::size_t head = chain.joints[index];
    const std::size_t tail = chain.joints[index + 1];
    mount_bone(layout, chain, head, tail, place);
    Frame step = frame_of(rig.nodes[head].rotation, rig.nodes[head].translation_m);
    if (index > 0) step = compose(scaled(identity, rig.nodes[chain.joints[index - 1]].scale), compose(between, step));
    between = identity;
    for (const std::size_t node : rig.skipped(head, tail)) {
      between = compose(between, layout.mounts[node].own);
      home = compose(home, layout.mounts[node].own);
    }
    home = compose(home, layout.mounts[tail].own);
    Bone& bone = layout.bones.emplace_back(bone_of(rig, rest, chain, index, between));
    bone.step = step;
    bone.home = home.origin;
    strand.length_m += bone.length_m;
    strand.reach_m += scales[head][1] * length(bone.offset);
  }
  strand.reach_m += std::ranges::max(chain.bones, {}, &BoneParams::radius_m).radius_m;
  layout.strands.push_back(strand);
}

void require_fixed_roots(const Layout& layout, const std::string& place) {
  std::vector<double> stretches;
  for (const Chain& chain : layout.rig.chains) {
    for (const BoneParams& bone : chain.bones) stretches.push_back(bone.stretch);
  }
  for (const Chain& chain : layout.rig.chains) {
    if (const std::size_t bone = layout.mounts[chain.joints[0]].extended_by; bone == none || stretches[bone] == 0)
      continue;
    throw Error(place, fmt::format("the chain {} starts on the tail of a bone that stretches", in_quotes(chain.name)),
                "Make the two one chain, or start it on a child of that node");
  }
}

/// For each node, the chains that move it.
std::vector<std::vector<std::size_t>> movers_of(const Layout& layout, const std::string& place) {
  std::vector<std::size_t> chain_of;
  for (std::size_t chain = 0; chain < layout.strands.size(); ++chain) {
    chain_of.resize(chain_of.size() + layout.strands[chain].count, chain);
  }
  std::vector<std::vector<std::size_t>> movers(layout.world() + 1);
  for (std::size_t node = 0; node < layout.world(); ++node) {
    const Mount& mount = layout.mounts[node];
    std::vector<std::size_t>& own = movers[node] = movers[mount.parent];
    if (mount.turned_by != none && std::ranges::count(own, chain_of[mount.turned_by]) == 0) {
      own.push_back(chain_of[mount.turned_by]);
    }
    if (own.size() > 64) throw Error(place, "over 64 chains hang one from another", "Join some of them");
  }
  return movers;
}

void number_waves(Layout& layout, const std::string& place) {
  const Rig& rig = layout.rig;
  const std::vector<std::vector<std::size_t>> movers = movers_of(layout, place);
  std::size_t deepest = 0;
  std::vector<bool> is_late(rig.chains.size());
  for (std::size_t chain = 0; chain < rig.chains.size(); ++chain) {
    deepest = std::max(deepest, movers[layout.strands[chain].parent].size());
    for (const std::size_t collider : rig.chains[chain].colliders) {
      for (const std::size_t mover : movers[layout.slot_of(rig.colliders[collider].node)]) {
        if (mover != chain && rig.profile != Profile::univrm) is_late[chain] = true;
      }
    }
  }
  std::map<std::size_t, Wave> waves;
  for (std::size_t chain = 0; chain < rig.chains.size(); ++chain) {
    const std::vector<std::size_t>& above = movers[layout.strands[chain].parent];
    const bool waits = is_late[chain] || std::ranges::any_of(above, [&](std::size_t each) { return is_late[each]; });
    waves[above.size() + (waits ? deepest + 1 : 0)].chains.push_back(chain);
  }
  for (auto& [number, wave] : waves) {
    for (const std::size_t chain : wave.chains) layout.strands[chain].wave = layout.waves.size();
    layout.waves.push_back(std::move(wave));
  }
}

void find_needs(const Layout& layout, Wave& wave) {
  std::set<std::size_t> nodes;
  const auto need = [&](std::size_t node) {
    while (node != layout.world() && nodes.insert(node).second) node = layout.mounts[node].parent;
  };
  std::set<std::size_t> colliders;
  for (const std::size_t chain : wave.chains) {
    need(layout.strands[chain].parent);
    need(layout.strands[chain].center);
    colliders.insert(layout.rig.chains[chain].colliders.begin(), layout.rig.chains[chain].colliders.end());
  }
  for (const std::size_t collider : colliders) need(layout.slot_of(layout.rig.colliders[collider].node));
  for (const Grab& grab : layout.rig.grabs) need(grab.node);
  wave.nodes.assign(nodes.begin(), nodes.end());
  wave.colliders.assign(colliders.begin(), colliders.end());
}

}  // namespace

bool Layout::hangs_from(std::size_t tracker) const {
  for (const Strand& strand : strands) {
    for (std::size_t node = strand.parent; node != world(); node = mounts[node].parent) {
      if (mounts[node].tracker == tracker) return true;
    }
  }
  return false;
}

Layout lay_out(Rig rig, std::span<const std::string> trackers, const std::string& place) {
  Layout layout{std::move(rig)};
  const std::vector<Node>& nodes = layout.rig.nodes;
  std::set<std::size_t> followed;
  for (const Node& node : nodes) {
    Mount& mount = layout.mounts.emplace_back(Mount{node.own(), node.parent == none ? nodes.size() : node.parent});
    if (!node.follows) continue;
    mount.tracker = static_cast<std::size_t>(std::ranges::find(trackers, node.follow) - trackers.begin());
    followed.insert(mount.tracker);
  }
  layout.trackers.assign(followed.begin(), followed.end());
  const std::vector<std::array<double, 2>> scales = scale_bounds(layout.rig, place);
  const std::vector<Frame> rest = layout.rig.rest();
  for (const Chain& chain : layout.rig.chains) add_chain(layout, chain, rest, scales, place);
  require_fixed_roots(layout, place);
  number_waves(layout, place);
  for (Wave& wave : layout.waves) find_needs(layout, wave);
  for (const auto& [chains, stretch] : layout.rig.links) {
    if (layout.strands[chains[0]].wave == layout.strands[chains[1]].wave) continue;
    throw Error(place,
                fmt::format("the chains {} and {} cannot be linked, since one must be stepped after the other",
                            in_quotes(layout.rig.chains[chains[0]].name), in_quotes(layout.rig.chains[chains[1]].name)),
                "Link chains that hang side by side, and meet the same colliders");
  }
  return layout;
}

}  // namespace softsim::rig
