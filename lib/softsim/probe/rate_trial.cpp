#include "softsim/probe/rate_trial.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "softsim/core/error.hpp"

namespace softsim {

RateTrial::RateTrial(const Job& job, q8::Kernel kernel)
    : job_(&job), kernel_(kernel), tallies_(job.model.points.size()) {}

void RateTrial::follow(const Reference& reference) {
  if (!refusal_.empty()) return;
  try {
    if (!player_) {
      player_.emplace(*job_, kernel_);
      for (std::size_t point = 0; point < tallies_.size(); ++point)
        tallies_[point].position_m = player_->place(point).position_m;
    }
    while (player_ && !player_->is_done() && job_->time_s(ticks_ + 1) <= reference.end_s() + 1e-9)
      take_tick(*player_, reference);
  } catch (const Error& error) {
    refusal_ = error.what();
  }
}

void RateTrial::take_tick(Player& player, const Reference& reference) {
  player.next();
  ++ticks_;
  const Model& model = job_->model;
  for (std::size_t point = 0; point < tallies_.size(); ++point) {
    Tally& tally = tallies_[point];
    const auto [anchor_m, position_m, marks] = player.place(point);
    const double error_m = length((position_m - anchor_m) - reference.offset_m(point, job_->time_s(ticks_)));
    tally.squared_errors += error_m * error_m;
    tally.peak_error_m = std::max(tally.peak_error_m, error_m);
    tally.clamp_ticks += has(marks, mark::clamped) ? 1 : 0;
    tally.cap_ticks += has(marks, mark::capped) ? 1 : 0;
    const std::optional<Vec3> move_m =
        model.is_reseated(point, ticks_) ? std::nullopt : std::optional(position_m - tally.position_m);
    if (move_m && tally.move_m) {
      tally.peak_acceleration_m_s2 =
          std::max(tally.peak_acceleration_m_s2, length(*move_m - *tally.move_m) * model.rate_hz * model.rate_hz);
    }
    tally.position_m = position_m;
    tally.move_m = move_m;
  }
}

double RateTrial::rms_error_m(std::size_t point) const {
  return std::sqrt(tallies_[point].squared_errors / static_cast<double>(std::max<std::int64_t>(1, ticks_)));
}

double mean_substeps(const Job& job) {
  const Model& model = job.model;
  std::int64_t sum = 0;
  for (const Point& point : model.points) {
    sum += point.is_matched()
               ? matched::substeps_for(model.crowd.members()[point.slot].spring, point.method.substeps, model.step_s())
               : point.method.substeps;
  }
  return static_cast<double>(sum) / static_cast<double>(model.points.size());
}

double cost_ns(const Job& job, q8::Kernel kernel) {
  const Model& model = job.model;
  const std::size_t trackers = model.trackers.size();
  const double substeps = mean_substeps(job) * static_cast<double>(model.points.size());
  const auto ticks = static_cast<std::size_t>(std::clamp(32768 / substeps, 1.0, static_cast<double>(job.ticks)));
  std::vector<Pose> poses((ticks + 1) * trackers);
  job.read_input(0, poses);
  const Pace pace{0, Kernels(kernel)};
  double best_ns = HUGE_VAL;
  for (int pass = 0; pass < 3; ++pass) {
    State state = seat(model, std::span(poses).first(trackers));
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t row = 1; row <= ticks; ++row)
      step(model, state, std::span(poses).subspan(row * trackers, trackers), pace);
    best_ns =
        std::min(best_ns, std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
  }
  return best_ns / (substeps * static_cast<double>(ticks));
}

}  // namespace softsim
