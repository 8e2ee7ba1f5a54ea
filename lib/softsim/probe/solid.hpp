#pragma once

#include <Eigen/Geometry>

#include "softsim/rig/rig.hpp"

namespace softsim {

inline Eigen::Vector3d as_eigen(const Vec3& v) { return {v.x, v.y, v.z}; }

/// A collider as a signed distance. It shares no arithmetic with the solvers, so it shows what they miss.
class Solid {
 public:
  /// `frame` is that of the collider's node.
  Solid(const rig::Collider& collider, const rig::Frame& frame);

  /// How far a point is inside the space that chains must keep out of. Negative outside it.
  [[nodiscard]] double depth(const Eigen::Vector3d& point) const;

  /// The greatest depth along a segment, or any value under `floor` if it is under that.
  [[nodiscard]] double depth(const Eigen::Vector3d& a, const Eigen::Vector3d& b, double floor) const;

  /// Takes a point that is fixed to `earlier` to where it is now.
  [[nodiscard]] Eigen::Affine3d motion_since(const Solid& earlier) const { return frame_ * earlier.frame_.inverse(); }

 private:
  const rig::Collider* collider_;
  Eigen::Affine3d frame_;
  Eigen::Vector3d start_;
  Eigen::Vector3d axis_;  ///< Of a capsule, or a plane's normal. Of length 1, or 0.
  double length_m_ = 0;
  Eigen::Matrix3d to_box_;
};

}  // namespace softsim
