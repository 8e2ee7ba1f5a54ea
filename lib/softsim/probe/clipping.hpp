#pragma once

#include <cstddef>
#include <vector>

#include "softsim/rig/pose.hpp"

/// How deep chains are in their colliders, by a distance function of the probes' own. Radii count as the bone.
namespace softsim {

/// Less than this is not called clipping.
inline constexpr double least_clip_m = 0.001;

struct Depth {
  double depth_m = 0;
  std::size_t collider = 0;
};

/// Of one bone, over all its colliders.
struct BoneClip {
  Depth tail;
  Depth shaft;  ///< Of any part of it, but only beyond the depth of the chain's first joint, which nothing can move.
  Depth link;   ///< Of a link from its tail to a neighbour's.
  Depth swept;  ///< On the way from the row before, if it went through.
};

/// One for each bone. `before` is null if there is no row before, or if the rig did not travel from there.
std::vector<BoneClip> find_clips(const rig::Layout& layout, const rig::Posture& now, const rig::Posture* before);

}  // namespace softsim
