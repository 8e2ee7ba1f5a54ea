#include "softsim/probe/solid.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

namespace softsim {

Solid::Solid(const rig::Collider& collider, const rig::Frame& frame)
    : collider_(&collider), frame_(Eigen::Affine3d::Identity()), axis_(Eigen::Vector3d::Zero()) {
  frame_.affine() << as_eigen(frame.x), as_eigen(frame.y), as_eigen(frame.z), as_eigen(frame.origin);
  start_ = frame_ * as_eigen(collider.offset_m);
  if (collider.shape == rig::Shape::capsule) {
    const Eigen::Vector3d along = frame_ * as_eigen(collider.tail_m) - start_;
    length_m_ = along.norm();
    axis_ = along.normalized();
  } else if (collider.shape == rig::Shape::plane) {
    axis_ = (frame_.linear().inverse().transpose() * as_eigen(collider.normal)).normalized();
  }
  const Quat& q = collider.rotation;
  to_box_ = Eigen::Quaterniond(q.w, q.x, q.y, q.z).normalized().toRotationMatrix().transpose();
}

double Solid::depth(const Eigen::Vector3d& point) const {
  const Eigen::Vector3d from = point - start_;
  if (collider_->shape == rig::Shape::plane) return -from.dot(axis_);
  if (collider_->shape == rig::Shape::box) {
    const Eigen::Vector3d over = (to_box_ * from).cwiseAbs() - as_eigen(collider_->size_m) / 2;
    return -(over.cwiseMax(0.0).norm() + std::min(over.maxCoeff(), 0.0));
  }
  const double inside_m = collider_->radius_m - (from - std::clamp(from.dot(axis_), 0.0, length_m_) * axis_).norm();
  return collider_->inside ? -inside_m : inside_m;
}

double Solid::depth(const Eigen::Vector3d& a, const Eigen::Vector3d& b, double floor) const {
  const double at_a = depth(a);
  const double at_b = depth(b);
  const double at_ends = std::max(at_a, at_b);
  // Depth changes by no more than the way gone, and only a convex solid can be deepest between the ends.
  if (collider_->inside || collider_->shape == rig::Shape::plane || (at_a + at_b + (b - a).norm()) / 2 < floor)
    return at_ends;
  const auto at = [&](double share) { return depth(a + share * (b - a)); };
  if (at(1e-7) < at_a || at(1 - 1e-7) < at_b) return at_ends;
  double near = 0;  // A golden-section search. `best` lies nearer to `near` than to `far`.
  double far = 1;
  double best = 2 - std::numbers::phi;
  double deepest = at(best);
  for (int round = 0; round < 32; ++round) {
    const double share = best + (2 - std::numbers::phi) * (far - best);
    if (const double found = at(share); found > deepest) {
      near = std::exchange(best, share);
      deepest = found;
    } else {
      far = std::exchange(near, share);
    }
  }
  return std::max(deepest, at_ends);
}

}  // namespace softsim
