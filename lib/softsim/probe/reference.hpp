#pragma once

#include <cstddef>
#include <vector>

#include "softsim/sim/player.hpp"

/// The motion that a scene stands for, whatever its rate: that of the matched solver at a far higher one.
namespace softsim {

/// `scene` with its kicks given by time and in metres a second, so that they mean the same at any rate.
Scene with_timeless_kicks(Scene scene);

/// A matched point for each point of such a scene, in order. A q8 point becomes the spring that its coefficients stand
/// for, as endless sub-steps would give it: on the world's axes, and damped by its velocity in the world.
Scene reference_scene(const Scene& scene);

/// The offsets of a job of such a scene, a stretch of time in memory at once.
class Reference {
 public:
  /// `job` outlives it.
  Reference(const Job& job, q8::Kernel kernel);

  /// Moves on to the next stretch. Returns false if there is none.
  bool advance();

  /// Of the present stretch.
  [[nodiscard]] double end_s() const { return job_->time_s(player_.state().tick); }

  /// At a time within it, by a cubic between the rows.
  [[nodiscard]] Vec3 offset_m(std::size_t point, double time_s) const;

  /// The RMS distance of a point's offset from its mean, so far.
  [[nodiscard]] double swing_m(std::size_t point) const;

 private:
  void keep_row();

  const Job* job_;
  Player player_;
  std::int64_t first_tick_ = 0;
  std::vector<matched::Motion> rows_;  ///< (row, point)
  std::vector<Vec3> sums_m_;
  std::vector<double> squares_;
};

}  // namespace softsim
