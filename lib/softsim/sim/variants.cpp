#include "softsim/sim/variants.hpp"

#include <algorithm>

namespace softsim {
namespace {

constexpr std::int64_t stretch_ticks = 16384;

class VariantRun {
 public:
  VariantRun(const Job& job, std::size_t point, std::span<const q8::Spring> springs, const q8::Engine& engine,
             const Progress& progress)
      : job_(&job), point_(point), springs_(springs), engine_(engine), progress_(&progress) {
    read_anchors(0);
    q8::Tally seated;
    seated.fault = q8::seat(seated.state, anchors_.front());
    tallies_.assign(springs.size(), seated);
  }

  std::vector<q8::Tally> drive() {
    while (tick_ < job_->ticks) {
      std::int64_t last = std::min(tick_ + stretch_ticks, job_->ticks);
      if (const auto later = job_->model.reseats_in(tick_ + 2, last); !later.empty()) last = later.front().tick - 1;
      if (job_->model.is_reseated(point_, tick_ + 1)) reseat();
      for (const Kick& kick : job_->model.kicks_in(tick_ + 1, last)) {
        if (!kick.reaches(point_)) continue;
        if (kick.tick > tick_ + 1) {
          last = kick.tick - 1;
          break;
        }
        apply(kick);
      }
      read_anchors(last);
      std::size_t moves = anchors_.size() - 1;  // The ticks up to the anchor's last move.
      while (moves > 0 && anchors_[moves - 1] == anchors_.back()) --moves;
      if (moves > 0) restart_clocks();
      advance(std::span(anchors_).first(moves + 1), q8::Phase::driven);
      advance(std::span(anchors_).subspan(moves), q8::Phase::still);
    }
    return tallies_;
  }

  std::vector<std::optional<std::int64_t>> hold(std::int64_t ticks) {
    const q8::State rest{anchors_.back(), {}};
    for (std::int64_t left = ticks; left > 0; left -= stretch_ticks) {
      anchors_.assign(static_cast<std::size_t>(1 + std::min(left, stretch_ticks)), rest.position);
      advance(anchors_, q8::Phase::held);
    }
    std::vector<std::optional<std::int64_t>> times(tallies_.size());
    std::ranges::transform(tallies_, times.begin(), [&](const q8::Tally& tally) {
      return tally.fault == q8::Fault::none && tally.state == rest ? std::optional(tally.restless_ticks) : std::nullopt;
    });
    return times;
  }

 private:
  /// From the present row to row `last`.
  void read_anchors(std::int64_t last) {
    const Model& model = job_->model;
    const std::size_t trackers = model.trackers.size();
    anchors_.resize(static_cast<std::size_t>(last - tick_ + 1));
    std::vector<Pose> poses(anchors_.size() * trackers);
    job_->read_input(tick_, poses);
    for (std::size_t row = 0; row < anchors_.size(); ++row) {
      anchors_[row] = anchor_of(model, model.points[point_], std::span(poses).subspan(row * trackers, trackers));
    }
  }

  void restart_clocks() {
    for (q8::Tally& tally : tallies_) tally.restless_ticks = 0;
  }

  void reseat() {
    read_anchors(tick_ + 1);
    for (q8::Tally& tally : tallies_) {
      if (tally.fault == q8::Fault::none) tally.state = {anchors_.back(), {}};
    }
  }

  void apply(const Kick& kick) {
    if (kick.velocity == q8::Q8Vec{}) return;
    restart_clocks();
    for (q8::Tally& tally : tallies_) {
      if (tally.fault != q8::Fault::none) continue;
      tally.fault = q8::kick(tally.state, kick.velocity);
      tally.fault_tick = kick.tick;
    }
  }

  void advance(std::span<const q8::Q8Vec> anchors, q8::Phase phase) {
    q8::advance_and_tally(springs_, tallies_, anchors, tick_, phase, engine_, *progress_);
    tick_ += std::ssize(anchors) - 1;
  }

  const Job* job_;
  std::size_t point_;
  std::span<const q8::Spring> springs_;
  q8::Engine engine_;
  const Progress* progress_;
  std::int64_t tick_ = 0;
  std::vector<q8::Q8Vec> anchors_;
  std::vector<q8::Tally> tallies_;
};

}  // namespace

Variants run_variants(const Job& job, std::size_t point, std::span<const q8::Spring> springs, std::int64_t hold_ticks,
                      const q8::Engine& engine, const Progress& progress) {
  VariantRun run(job, point, springs, engine, progress);
  Variants variants{run.drive()};
  variants.ticks_to_rest = run.hold(hold_ticks);
  return variants;
}

}  // namespace softsim
