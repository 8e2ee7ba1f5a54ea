#include "softsim/sim/player.hpp"

#include <algorithm>

#include "softsim/math/elementary.hpp"

namespace softsim {

Player::Player(const Job& job, q8::Kernel kernel) : job_(&job), kernels_(kernel), trackers_(job.model.trackers.size()) {
  math::require_strict_arithmetic();
  read_from(0);
  state_ = seat(job.model, input());
}

void Player::next() {
  if (is_done()) {
    finish_tick(job_->model, state_, step_vr_body(job_->model, state_, input(), {}), {0, kernels_});
    return;
  }
  if (++row_ == rows_) read_from(state_.tick + 1);
  step(job_->model, state_, input(), {job_->step_s(state_.tick + 1), kernels_});
}

void Player::read_from(std::int64_t first) {
  rows_ = std::min(1 + 256 / (1 + trackers_), static_cast<std::size_t>(job_->ticks + 1 - first));
  poses_.resize(rows_ * trackers_);
  job_->read_input(first, poses_);
  row_ = 0;
}

}  // namespace softsim
