#include "softsim/sim/simulate.hpp"

#include <algorithm>
#include <vector>

#include "softsim/core/parallel.hpp"
#include "softsim/core/text.hpp"
#include "softsim/math/elementary.hpp"

namespace softsim {
namespace {

/// How many q8 points would take as much of a row.
std::size_t bulk_width(const Model& model) {
  std::size_t width = model.bulk.particles.masses_kg.size() * (model.bulk.has_levels() ? 12 : 2) +
                      (model.bulk.has_levels() ? 4 * model.chains.layout.mounts.size() : 0);
  for (const bulk::tissue::Model& tissue : model.bulk.tissues) width += 16 + 3 * tissue.homes_m.size();
  return width;
}

class Simulation {
 public:
  Simulation(State state, const Job& job, const q8::Engine& engine)
      : job_(&job),
        model_(&job.model),
        engine_(engine),
        points_(job.model.q8_points.size()),
        most_rows_(std::min(block_rows(job.model), static_cast<std::size_t>(job.ticks))),
        state_(std::move(state)),
        poses_(most_rows_ * job.model.trackers.size()),
        anchors_((1 + most_rows_) * points_),
        states_(most_rows_ * points_),
        hashes_(most_rows_),
        matched_(most_rows_ * job.model.matched_points.size()),
        paths_(most_rows_ * state_.paths.size()),
        arcs_(paths_.size()),
        steps_s_(most_rows_),
        counts_(most_rows_),
        postures_(job.model.has_rig() ? most_rows_ : 0),
        chain_reals_(most_rows_),
        posed_(job.model.has_vr_body() ? poses_.size() : 0),
        vr_(job.model.has_vr_body() ? most_rows_ : 0),
        bulk_(job.model.has_bulk() ? most_rows_ : 0) {}

  Block start() {
    read_rows(state_.tick, 1);
    keep_state(0);
    return finish_block(state_.tick, 1);
  }

  [[nodiscard]] std::int64_t tick() const { return state_.tick; }

  Block next() {
    const std::int64_t first = state_.tick + 1;
    const std::size_t rows = std::min(most_rows_, static_cast<std::size_t>(job_->ticks - state_.tick));
    read_rows(first, rows);
    if (engine_.kernel == nullptr || !model_->is_plain()) {
      const Kernels kernels(engine_.kernel);
      for (std::size_t row = 0; row < rows; ++row) {
        step(*model_, state_, input_of(row), {job_->step_s(state_.tick + 1), kernels});
        keep_state(row);
      }
    } else {
      for (std::size_t row = 0; row < rows;) row += advance_to_next_kick(row, rows - row);
    }
    return finish_block(first, rows);
  }

 private:
  [[nodiscard]] std::span<const Pose> input_of(std::size_t row, std::size_t count = 1) const {
    return std::span(poses_).subspan(row * model_->trackers.size(), count * model_->trackers.size());
  }

  /// With a VR body, they are known only once the rows have their states.
  [[nodiscard]] std::span<const Pose> poses_of(std::size_t row, std::size_t count = 1) const {
    const std::size_t trackers = model_->trackers.size();
    return std::span(model_->has_vr_body() ? posed_ : poses_).subspan(row * trackers, count * trackers);
  }

  [[nodiscard]] bool has_late_anchors() const { return model_->has_hanging_points || model_->has_vr_body(); }

  /// `count` rows from `row` on, of one of the buffers that hold `most_rows_`.
  template <typename Item>
  [[nodiscard]] std::span<Item> rows_of(std::vector<Item>& all, std::size_t row, std::size_t count = 1) const {
    const std::size_t width = all.size() / most_rows_;
    return std::span(all).subspan(row * width, count * width);
  }

  void keep_state(std::size_t row) {
    std::ranges::copy(state_.points, rows_of(states_, row).begin());
    std::ranges::copy(state_.paths, rows_of(paths_, row).begin());
    std::ranges::copy(state_.arcs, rows_of(arcs_, row).begin());
    const std::span<matched::State> members = rows_of(matched_, row);
    for (std::size_t slot = 0; slot < members.size(); ++slot) members[slot] = model_->crowd.read(state_.crowd, slot);
    steps_s_[row] = state_.last_step_s;
    counts_[row] = state_.adaptive_count;
    if (model_->has_vr_body()) {
      std::ranges::copy(state_.vr.row, rows_of(posed_, row).begin());
      vr_[row] = state_.vr;
    }
    if (model_->has_bulk()) bulk_[row] = static_cast<const bulk::Row&>(state_.bulk);
    if (!model_->has_rig()) return;
    chains::read(model_->chains, state_.chains, poses_of(row), postures_[row]);
    chain_reals_[row] = chains::reals_of(model_->chains, state_.chains);
  }

  /// Shares rows among threads in lots that are worth a thread.
  template <typename Work>
  void for_each_row(std::size_t rows, const Work& work) const {
    const std::size_t lot = std::max<std::size_t>(1, 4096 / (model_->points.size() + 4 * model_->vr.bodies.size() +
                                                             model_->chains.layout.bones.size() + bulk_width(*model_)));
    parallel_for((rows + lot - 1) / lot, engine_.threads, [&](std::size_t index) {
      for (std::size_t row = index * lot; row < std::min(rows, (index + 1) * lot); ++row) work(row);
    });
  }

  void read_rows(std::int64_t first, std::size_t rows) {
    job_->read_input(first, std::span(poses_).first(rows * model_->trackers.size()));
    if (!has_late_anchors()) find_anchors(rows);
  }

  /// Those of hanging points are known only once the rows have their states.
  void find_anchors(std::size_t rows) {
    for_each_row(rows, [&](std::size_t row) {
      for (std::size_t point = 0; point < points_; ++point) {
        anchors_[(row + 1) * points_ + point] =
            anchor_of(*model_, model_->points[model_->q8_points[point]], poses_of(row), rows_of(states_, row));
      }
    });
  }

  /// Steps from `row` until a kick or a reseat is due, by at most `most` ticks. Returns how many.
  std::size_t advance_to_next_kick(std::size_t row, std::size_t most) {
    start_tick(*model_, state_, poses_of(row));
    std::int64_t last = state_.tick + static_cast<std::int64_t>(most);
    if (const auto later = model_->kicks_in(state_.tick + 2, last); !later.empty()) last = later.front().tick - 1;
    if (const auto later = model_->reseats_in(state_.tick + 2, last); !later.empty()) last = later.front().tick - 1;
    const auto ticks = static_cast<std::size_t>(last - state_.tick);
    if (const auto refusal = q8::advance_and_record(
            model_->springs, state_.points, std::span(anchors_).subspan(row * points_, (1 + ticks) * points_),
            std::span(states_).subspan(row * points_, ticks * points_), engine_)) {
      q8::refuse(refusal->fault, state_.tick + static_cast<std::int64_t>(refusal->row),
                 in_quotes(model_->points[refusal->point].name));
    }
    state_.tick += static_cast<std::int64_t>(ticks);
    return ticks;
  }

  Block finish_block(std::int64_t first, std::size_t rows) {
    if (has_late_anchors()) find_anchors(rows);
    const Block block{first,
                      rows,
                      poses_of(0, rows),
                      std::span(anchors_).subspan(points_, rows * points_),
                      std::span(states_).first(rows * points_),
                      std::span(hashes_).first(rows),
                      rows_of(matched_, 0, rows),
                      rows_of(arcs_, 0, rows),
                      rows_of(counts_, 0, rows),
                      &state_,
                      rows_of(postures_, 0, rows),
                      input_of(0, rows),
                      rows_of(vr_, 0, rows),
                      rows_of(bulk_, 0, rows)};
    for_each_row(rows, [&](std::size_t row) {
      hashes_[row] =
          state_hash({block.tick_of(row), rows_of(states_, row), rows_of(matched_, row), rows_of(paths_, row),
                      steps_s_[row], chain_reals_[row], &model_->vr, vr_.empty() ? nullptr : &vr_[row], &model_->bulk,
                      bulk_.empty() ? nullptr : &bulk_[row]});
    });
    std::ranges::copy(block.anchors.last(points_), anchors_.begin());
    return block;
  }

  const Job* job_;
  const Model* model_;
  q8::Engine engine_;
  std::size_t points_;  ///< Of q8.
  std::size_t most_rows_;
  State state_;
  std::vector<Pose> poses_;
  std::vector<q8::Q8Vec> anchors_;  ///< Its first row is the last of the block before.
  std::vector<q8::State> states_;
  std::vector<std::uint64_t> hashes_;
  std::vector<matched::State> matched_;
  std::vector<Path> paths_;
  std::vector<Arc> arcs_;
  std::vector<double> steps_s_;
  std::vector<std::int64_t> counts_;
  std::vector<rig::Posture> postures_;
  std::vector<std::vector<double>> chain_reals_;
  std::vector<Pose> posed_;
  std::vector<vr::State> vr_;
  std::vector<bulk::Row> bulk_;
};

}  // namespace

std::size_t block_rows(const Model& model) {
  const std::size_t width = model.points.size() + (model.has_paths ? 10 * model.trackers.size() : 0) +
                            8 * (model.chains.layout.mounts.size() + model.chains.layout.rig.colliders.size()) +
                            32 * model.vr.bodies.size() + model.vr.pairs.size() + bulk_width(model);
  return std::clamp<std::size_t>(131072 / width, 1, 4096);
}

State seated(const Job& job) {
  std::vector<Pose> poses(job.model.trackers.size());
  job.read_input(0, poses);
  return seat(job.model, poses);
}

void simulate(const Job& job, const q8::Engine& engine, const Sink& sink, const Progress& progress) {
  simulate_from(seated(job), job, engine, sink, progress);
}

void simulate_from(const State& state, const Job& job, const q8::Engine& engine, const Sink& sink,
                   const Progress& progress) {
  math::require_strict_arithmetic();
  Simulation simulation(state, job, engine);
  sink(simulation.start());
  while (simulation.tick() < job.ticks) {
    progress("simulating", static_cast<double>(simulation.tick()) / static_cast<double>(job.ticks));
    sink(simulation.next());
  }
}

}  // namespace softsim
