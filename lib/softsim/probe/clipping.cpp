#include "softsim/probe/clipping.hpp"

#include <algorithm>

#include "softsim/probe/solid.hpp"

namespace softsim {
namespace {

/// A bone or a link: two nodes, and the radius around the line between them.
struct Rod {
  std::size_t a = 0;
  std::size_t b = 0;
  double radius_m = 0;
  bool is_touched = false;
};

void keep_deeper(Depth& kept, double depth_m, std::size_t collider) {
  if (depth_m > kept.depth_m) kept = {depth_m, collider};
}

class Gauge {
 public:
  Gauge(const rig::Layout& layout, const rig::Posture& now, const rig::Posture* before)
      : now_(&now), before_(before), has_substeps_(layout.rig.is_matched) {
    for (const rig::Collider& collider : layout.rig.colliders) {
      const std::size_t node = layout.slot_of(collider.node);
      solids_.emplace_back(collider, now.world[node]);
      if (before != nullptr) motions_.push_back(solids_.back().motion_since({collider, before->world[node]}));
    }
  }

  [[nodiscard]] double depth_of(std::size_t node, double radius_m, std::size_t collider) const {
    return solids_[collider].depth(place(node)) + radius_m;
  }

  [[nodiscard]] double depth_of(const Rod& rod, std::size_t collider) const {
    return solids_[collider].depth(place(rod.a), place(rod.b), -rod.radius_m) + rod.radius_m;
  }

  /// Beyond its depth in both rows, if it clips in neither. Nine of its points go straight, as the collider sees them.
  [[nodiscard]] double swept_depth_of(const Rod& rod, std::size_t collider, double depth_m) const {
    // A bone that this collider pushed did not go straight. The vrm solver leaves such a bone on its surface.
    const bool may_have_met = rod.is_touched && (has_substeps_ || depth_m > -least_clip_m);
    if (before_ == nullptr || depth_m > least_clip_m || may_have_met) return 0;
    const Solid& solid = solids_[collider];
    const Eigen::Vector3d a = place(rod.a);
    const Eigen::Vector3d b = place(rod.b);
    const Eigen::Vector3d old_a = motions_[collider] * as_eigen(before_->world[rod.a].origin);
    const Eigen::Vector3d old_b = motions_[collider] * as_eigen(before_->world[rod.b].origin);
    const double floor = -rod.radius_m;
    const double way_m = std::max((a - old_a).norm(), (b - old_b).norm());
    if (solid.depth(a, b, floor - way_m) < floor - way_m) return 0;
    const double old_depth_m = solid.depth(old_a, old_b, floor) - floor;
    if (old_depth_m > least_clip_m) return 0;
    // A rod that turns goes round an arc, and the line may be off by as much as that bulges.
    const Eigen::Vector3d old_shaft = as_eigen(before_->world[rod.b].origin - before_->world[rod.a].origin);
    const double bulge_m = ((b - a).norm() + old_shaft.norm() - (b - a + old_shaft).norm()) / 2;
    double deepest = floor;
    for (int eighths = 0; eighths <= 8; ++eighths) {
      const double share = eighths / 8.0;
      deepest =
          std::max(deepest, solid.depth(old_a + share * (old_b - old_a), a + share * (b - a), floor) - share * bulge_m);
    }
    return deepest - floor - std::max({0.0, depth_m, old_depth_m});
  }

  /// Of a tail that the vrm solver may have pushed out on the far side of a round collider. A line to anywhere within
  /// 135 degrees of where it came from is shallower than the least that counts here.
  [[nodiscard]] double crossed_depth_of(const Rod& rod, const rig::Collider& collider, std::size_t index) const {
    const bool is_round = collider.shape == rig::Shape::sphere || collider.shape == rig::Shape::capsule;
    if (before_ == nullptr || has_substeps_ || !rod.is_touched || !is_round || collider.inside) return 0;
    const Solid& solid = solids_[index];
    const Eigen::Vector3d old = motions_[index] * as_eigen(before_->world[rod.b].origin);
    const double at_ends = std::max({-rod.radius_m, solid.depth(old), solid.depth(place(rod.b))});
    const double depth_m = solid.depth(old, place(rod.b), at_ends) - at_ends;
    return depth_m > 0.3 * (collider.radius_m + rod.radius_m) ? depth_m : 0;
  }

 private:
  [[nodiscard]] Eigen::Vector3d place(std::size_t node) const { return as_eigen(now_->world[node].origin); }

  const rig::Posture* now_;
  const rig::Posture* before_;
  bool has_substeps_;
  std::vector<Solid> solids_;
  std::vector<Eigen::Affine3d> motions_;
};

void add_links(const rig::Layout& layout, const rig::Posture& now, const Gauge& gauge, std::vector<BoneClip>& clips) {
  for (const auto& [chains, stretch] : layout.rig.links) {
    const rig::Strand& one = layout.strands[chains[0]];
    const rig::Strand& other = layout.strands[chains[1]];
    for (const std::size_t collider : layout.rig.chains[chains[0]].colliders) {
      if (std::ranges::count(layout.rig.chains[chains[1]].colliders, collider) == 0) continue;
      for (std::size_t level = 0; level < std::min(one.count, other.count); ++level) {
        const std::size_t a = one.first + level;
        const std::size_t b = other.first + level;
        const Rod rod{layout.bones[a].tail, layout.bones[b].tail,
                      (layout.bones[a].radius_m + layout.bones[b].radius_m) / 2,
                      now.is_touched[a] || now.is_touched[b]};
        const double depth_m = gauge.depth_of(rod, collider);
        keep_deeper(clips[a].link, depth_m, collider);
        keep_deeper(clips[a].swept, gauge.swept_depth_of(rod, collider, depth_m), collider);
      }
    }
  }
}

}  // namespace

std::vector<BoneClip> find_clips(const rig::Layout& layout, const rig::Posture& now, const rig::Posture* before) {
  const Gauge gauge(layout, now, before);
  std::vector<BoneClip> clips(layout.bones.size());
  for (std::size_t chain = 0; chain < layout.strands.size(); ++chain) {
    const rig::Strand& strand = layout.strands[chain];
    for (const std::size_t collider : layout.rig.chains[chain].colliders) {
      for (std::size_t index = strand.first; index < strand.first + strand.count; ++index) {
        const rig::Bone& bone = layout.bones[index];
        const Rod rod{bone.head, bone.tail, bone.radius_m, now.is_touched[index]};
        const double depth_m = gauge.depth_of(rod, collider);
        keep_deeper(clips[index].swept, gauge.swept_depth_of(rod, collider, depth_m), collider);
        keep_deeper(clips[index].swept, gauge.crossed_depth_of(rod, layout.rig.colliders[collider], collider),
                    collider);
        if (depth_m <= 0) continue;
        const double root_m = index == strand.first ? gauge.depth_of(bone.head, bone.radius_m, collider) : 0;
        keep_deeper(clips[index].tail, gauge.depth_of(bone.tail, bone.radius_m, collider), collider);
        keep_deeper(clips[index].shaft, depth_m - std::max(0.0, root_m), collider);
      }
    }
  }
  add_links(layout, now, gauge, clips);
  return clips;
}

}  // namespace softsim
