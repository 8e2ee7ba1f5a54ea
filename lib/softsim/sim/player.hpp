#pragma once

#include <span>
#include <vector>

#include "softsim/sim/job.hpp"
#include "softsim/sim/state.hpp"

namespace softsim {

/// Takes a job one tick at a time, for a caller that wants no blocks or hashes.
class Player {
 public:
  /// It starts at row 0. `job` outlives it.
  explicit Player(const Job& job, q8::Kernel kernel = nullptr);

  [[nodiscard]] bool is_done() const { return state_.tick >= job_->ticks; }

  /// Past the job's end the trackers stay where they are, and there are no more kicks.
  void next();

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] std::span<const Pose> poses() const { return poses_in(job_->model, state_, input()); }
  [[nodiscard]] Place place(std::size_t point) const { return place_in(job_->model, state_, point, poses()); }
  void read_rig(rig::Posture& posture) const { chains::read(job_->model.chains, state_.chains, poses(), posture); }

 private:
  [[nodiscard]] std::span<const Pose> input() const { return std::span(poses_).subspan(row_ * trackers_, trackers_); }
  void read_from(std::int64_t first);

  const Job* job_;
  Kernels kernels_;
  std::size_t trackers_;
  std::vector<Pose> poses_;
  std::size_t rows_ = 0;  ///< This and the next are in `poses_`.
  std::size_t row_ = 0;
  State state_;
};

}  // namespace softsim
