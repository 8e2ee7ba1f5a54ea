#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "softsim/rig/rig.hpp"

/// A rig, checked and worked out for stepping (spec 13.4 and 13.5). Here the world is a node too: the one past the
/// last.
namespace softsim::rig {

/// A bone's constants. It is a template, since the SIMD kernel holds several bones in each number. Flags are 0 or 1.
template <typename Real, typename Vec>
struct BoneOf {
  FrameOf<Vec> step;  ///< K: from the turned frame of the bone before, or from the chain's parent.
  Vec axis;
  Vec line;
  Vec weigh;
  Vec across;
  Vec reach;
  Real length_m{};
  Real radius_m{};
  Real is_idle{};
  Real limit{};  ///< A `LimitShape`.
  Vec limit_x;
  Vec limit_y;
  Real limit_cos{};
  Real limit_sin{};
  Real yaw_sin{};
};

struct Bone : BoneOf<double, Vec3> {
  std::size_t head = 0;
  std::size_t tail = 0;
  Vec3 offset;  ///< o: where the solver takes the tail to be, in the head's frame.
  Vec3 home;    ///< Of the tail, in the frame of the chain's parent.
};

/// The place of a chain in a layout.
struct Strand {
  std::size_t first = 0;  ///< Of its bones.
  std::size_t count = 0;
  std::size_t parent = 0;
  std::size_t center = 0;
  std::size_t wave = 0;
  Vec3 home;            ///< Of its first joint.
  double length_m = 0;  ///< Of all its bones.
  double reach_m = 0;   ///< No tail, with its radius, is further from the first joint in any pose.
};

/// Chains that are stepped together. Each list is in rising order.
struct Wave {
  std::vector<std::size_t> chains;
  std::vector<std::size_t> colliders;  ///< That they meet.
  std::vector<std::size_t> nodes;      ///< That must be posed for them.
};

/// What decides a node's local frame (spec 13.3).
struct Mount {
  Frame own;
  std::size_t parent = 0;
  std::size_t tracker = none;
  std::size_t turned_by = none;    ///< The bone that it is the head of.
  std::size_t extended_by = none;  ///< The bone that it is skipped in, or is the tail of.
};

struct Layout {
  Rig rig;
  std::vector<Mount> mounts;  ///< For each node.
  std::vector<Bone> bones;
  std::vector<Strand> strands;        ///< For each chain.
  std::vector<Wave> waves;            ///< None is empty.
  std::vector<std::size_t> trackers;  ///< That nodes follow, in the scene's order.

  [[nodiscard]] std::size_t world() const { return mounts.size(); }
  [[nodiscard]] std::size_t slot_of(std::size_t node) const { return node == none ? world() : node; }

  [[nodiscard]] std::span<const Bone> bones_of(const Strand& strand) const {
    return std::span(bones).subspan(strand.first, strand.count);
  }

  /// Whether a chain hangs from a node that follows it.
  [[nodiscard]] bool hangs_from(std::size_t tracker) const;
};

/// `trackers` has each that a node follows. Throws, naming `place`, for a rig that spec 13.1 does not allow.
Layout lay_out(Rig rig, std::span<const std::string> trackers, const std::string& place);

}  // namespace softsim::rig
