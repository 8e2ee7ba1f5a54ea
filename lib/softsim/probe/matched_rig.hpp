#pragma once

#include "softsim/scene/plant.hpp"

namespace softsim {

/// One matched point on an anchor that does not turn, driven through the solver's own step.
class MatchedRig {
 public:
  /// At the rate and the sub-steps of `plant`, but with `params`. It sleeps only if `sleeps`.
  MatchedRig(const Plant& plant, const matched::Params& params, bool sleeps);

  /// Seats the anchor anew.
  void start(const Vec3& offset_m, const Vec3& velocity_m_s, const Vec3& anchor_m = {});

  /// One tick, which takes the anchor to `anchor_m`. Throws if the motion leaves the solver's range.
  void step(const Vec3& anchor_m = {});

  [[nodiscard]] Vec3 offset_m() const { return matched::to_vec(crowd_.read(state_, 0).motion.offset_m); }
  [[nodiscard]] Vec3 velocity_m_s() const { return matched::to_vec(crowd_.read(state_, 0).motion.velocity_m_s); }
  [[nodiscard]] bool is(Marks marks) const { return has(crowd_.read(state_, 0).marks, marks); }
  [[nodiscard]] const matched::Spring& spring() const { return crowd_.members()[0].spring; }

  /// Kinetic and elastic, for a unit mass.
  [[nodiscard]] double energy() const;

 private:
  double step_s_;
  matched::Crowd crowd_;
  matched::CrowdState state_;
  Path path_;
};

/// The parameters of a plant that is matched.
inline matched::Params matched_of(const Plant& plant) { return plant.matched.value_or(matched::Params{}); }

/// The same without gravity.
matched::Params weightless(const Plant& plant);

/// The same without the clamp either.
matched::Params unconfined(const Plant& plant);

/// A vector along one axis.
inline Vec3 along_axis(std::size_t axis, double size) {
  Vec3 v;
  v[axis] = size;
  return v;
}

}  // namespace softsim
