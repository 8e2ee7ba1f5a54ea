#include "softsim/solver/q8_batch.hpp"

#include <algorithm>
#include <vector>

#include "softsim/core/parallel.hpp"
#include "softsim/math/elementary.hpp"

namespace softsim::q8 {
namespace {

/// Ticks between range checks. A teleport sends a point down the 64-bit path for about this long.
constexpr std::size_t shared_span_ticks = 256;
constexpr std::size_t recorded_span_ticks = 64;

/// Ticks between reports of progress.
constexpr std::size_t stretch_ticks = 256 * shared_span_ticks;

/// Stands for a step to or from an anchor that is out of range. No lane can take it.
constexpr Q8 impossible_step = most_magnitude;

/// Some rows of the anchors of some points.
struct Path {
  std::span<const Q8Vec> anchors;
  std::size_t row_size = 1;  ///< 1 if all points share the path.

  [[nodiscard]] const Q8Vec& at(std::size_t row, std::size_t point) const {
    return anchors[row_size == 1 ? row : row * row_size + point];
  }

  /// The greatest component of any step after row `from`, up to row `to`.
  [[nodiscard]] Q8 most_step(std::size_t from, std::size_t to, std::size_t point) const {
    Q8 most = 0;
    for (std::size_t row = from + 1; row <= to; ++row) {
      if (!within(at(row - 1, point), most_magnitude) || !within(at(row, point), most_magnitude))
        return impossible_step;
      for (const Q8 step : difference(at(row, point), at(row - 1, point))) most = std::max(most, std::abs(step));
    }
    return most;
  }

  /// The step to `row`, whose `most_step` is not impossible.
  [[nodiscard]] std::array<float, 3> step_to(std::size_t row, std::size_t point) const {
    const Q8Vec step = difference(at(row, point), at(row - 1, point));
    return {static_cast<float>(step[0]), static_cast<float>(step[1]), static_cast<float>(step[2])};
  }
};

/// The least magnitude that `coefficient` turns into a force.
float least_felt(std::int64_t coefficient) {
  const std::int64_t least = (coefficient_one + coefficient - 1) / coefficient;
  return static_cast<float>(least);
}

void load_spring(Tile& tile, std::size_t lane, const Spring& spring) {
  for (std::size_t branch = 0; branch < tile.branch.size(); ++branch) {
    const bool snaps = spring.snap && spring.k[branch] > 0 && spring.c[branch] > 0;
    BranchLanes& lanes = tile.branch[branch];
    lanes.k[lane] = static_cast<float>(spring.k[branch]) / coefficient_one;
    lanes.c[lane] = static_cast<float>(spring.c[branch]) / coefficient_one;
    lanes.snap_offset[lane] = snaps ? least_felt(spring.k[branch]) : 0;
    lanes.snap_velocity[lane] = snaps ? least_felt(spring.c[branch]) : 0;
  }
  tile.limit[lane] = static_cast<float>(spring.limit);
  tile.limit_squared[lane] = static_cast<float>(std::min(spring.limit * spring.limit, (Q8{1} << 24U) - 1));
}

Motion read_lane(const MotionLanes& lanes, std::size_t lane) {
  Motion motion;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    motion.offset[axis] = static_cast<Q8>(lanes.offset.axis[axis][lane]);
    motion.velocity[axis] = static_cast<Q8>(lanes.velocity.axis[axis][lane]);
  }
  return motion;
}

/// Takes up to `tile_points` neighbouring points through spans of ticks: in lanes where that is exact, else one by one.
class TileWorker {
 public:
  TileWorker(std::span<const Spring> springs, std::span<State> states, const Path& path, std::span<State> record,
             Kernel kernel, std::size_t tile_index)
      : springs_(springs),
        states_(states),
        path_(path),
        record_(record),
        kernel_(kernel),
        first_(tile_index * tile_points),
        end_(std::min(first_ + tile_points, states.size())) {
    loaded_.fill(states.size());
  }

  /// Steps from row `from` to row `to`. `fill(points)` gives the drive for the points that are in lanes, in lane order.
  template <typename MostStep, typename Fill>
  void run_span(std::size_t from, std::size_t to, const MostStep& most_step, const Fill& fill) {
    tile_.count = 0;
    for (std::size_t point = first_; point < end_; ++point) {
      if (kernel_ != nullptr && lanes_are_exact(springs_[point], motion_at(from, point), most_step(point))) {
        load_point(tile_.count++, point, from);
      } else {
        step_plainly(point, from, to);
      }
    }
    if (tile_.count == 0) return;
    std::size_t filled = tile_.count;
    for (; filled % widest_vector != 0; ++filled) load_point(filled, loaded_[0], from);

    const TileDrive drive = fill(std::span(loaded_).first(filled));
    kernel_(tile_, drive);
    for (std::size_t lane = 0; lane < tile_.count; ++lane) {
      states_[loaded_[lane]] = to_state(read_lane(tile_.motion, lane), path_.at(to, loaded_[lane]));
    }
    for (std::size_t row = from; drive.record != nullptr && row < to; ++row) {
      for (std::size_t lane = 0; lane < tile_.count; ++lane) {
        record_[row * states_.size() + loaded_[lane]] =
            to_state(read_lane(drive.record[row - from], lane), path_.at(row + 1, loaded_[lane]));
      }
    }
  }

  [[nodiscard]] const std::optional<Refusal>& refusal() const { return refusal_; }

 private:
  [[nodiscard]] Motion motion_at(std::size_t row, std::size_t point) const {
    return {difference(states_[point].position, path_.at(row, point)), states_[point].velocity};
  }

  void load_point(std::size_t lane, std::size_t point, std::size_t row) {
    if (loaded_[lane] != point) load_spring(tile_, lane, springs_[point]);
    loaded_[lane] = point;
    const Motion motion = motion_at(row, point);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      tile_.motion.offset.axis[axis][lane] = static_cast<float>(motion.offset[axis]);
      tile_.motion.velocity.axis[axis][lane] = static_cast<float>(motion.velocity[axis]);
    }
  }

  void step_plainly(std::size_t point, std::size_t from, std::size_t to) {
    State state = states_[point];
    for (std::size_t row = from + 1; row <= to; ++row) {
      if (const Fault fault = step(springs_[point], state, path_.at(row, point)); fault != Fault::none) {
        const Refusal found{row, point, fault};
        refusal_ = std::min(refusal_.value_or(found), found);
        return;
      }
      if (!record_.empty()) record_[(row - 1) * states_.size() + point] = state;
    }
    states_[point] = state;
  }

  Tile tile_{};
  std::array<std::size_t, tile_points> loaded_{};  ///< The point whose spring each lane holds.
  std::span<const Spring> springs_;
  std::span<State> states_;
  Path path_;
  std::span<State> record_;
  Kernel kernel_;
  std::size_t first_;
  std::size_t end_;
  std::optional<Refusal> refusal_;
};

/// One slot for each tile, so that the answer does not depend on which thread came first.
std::vector<std::optional<Refusal>> refusal_slots(std::size_t points) {
  return std::vector<std::optional<Refusal>>((points + tile_points - 1) / tile_points);
}

std::optional<Refusal> earliest(std::span<const std::optional<Refusal>> refusals) {
  std::optional<Refusal> first;
  for (const auto& refusal : refusals) {
    if (refusal) first = std::min(first.value_or(*refusal), *refusal);
  }
  return first;
}

}  // namespace

std::optional<Refusal> advance(std::span<const Spring> springs, std::span<State> states, std::span<const Q8Vec> anchors,
                               const Engine& engine, const Progress& progress) {
  math::require_strict_arithmetic();
  const Path path{anchors};
  const std::size_t ticks = anchors.size() - 1;
  auto refusals = refusal_slots(states.size());
  std::vector<std::array<float, 3>> steps(std::min(ticks, stretch_ticks));
  std::vector<Q8> most_steps;

  for (std::size_t start = 0; start < ticks && !earliest(refusals); start += stretch_ticks) {
    const std::size_t stop = std::min(start + stretch_ticks, ticks);
    most_steps.clear();
    for (std::size_t from = start; from < stop; from += shared_span_ticks) {
      const std::size_t to = std::min(from + shared_span_ticks, stop);
      most_steps.push_back(path.most_step(from, to, 0));
      if (most_steps.back() == impossible_step) continue;
      for (std::size_t row = from; row < to; ++row) steps[row - start] = path.step_to(row + 1, 0);
    }
    const auto run_tile = [&](std::size_t tile) {
      TileWorker worker(springs, states, path, {}, engine.kernel, tile);
      for (std::size_t from = start; from < stop && !worker.refusal(); from += shared_span_ticks) {
        const std::size_t to = std::min(from + shared_span_ticks, stop);
        worker.run_span(
            from, to, [&](std::size_t /*point*/) { return most_steps[(from - start) / shared_span_ticks]; },
            [&](auto /*points*/) { return TileDrive{.ticks = to - from, .shared = &steps[from - start]}; });
      }
      refusals[tile] = worker.refusal();
    };
    parallel_for(refusals.size(), engine.threads, run_tile, [&](double share) {
      progress("stepping",
               (static_cast<double>(start) + share * static_cast<double>(stop - start)) / static_cast<double>(ticks));
    });
  }
  return earliest(refusals);
}

std::optional<Refusal> advance_and_record(std::span<const Spring> springs, std::span<State> states,
                                          std::span<const Q8Vec> anchors, std::span<State> record,
                                          const Engine& engine) {
  math::require_strict_arithmetic();
  const Path path{anchors, states.size()};
  const std::size_t ticks = record.size() / states.size();
  auto refusals = refusal_slots(states.size());

  parallel_for(refusals.size(), engine.threads, [&](std::size_t tile) {
    TileWorker worker(springs, states, path, record, engine.kernel, tile);
    std::vector<VecLanes> steps(std::min(ticks, recorded_span_ticks));
    std::vector<MotionLanes> motions(steps.size());
    for (std::size_t from = 0; from < ticks && !worker.refusal(); from += recorded_span_ticks) {
      const std::size_t to = std::min(from + recorded_span_ticks, ticks);
      const auto fill = [&](std::span<const std::size_t> points) {
        for (std::size_t row = from; row < to; ++row) {
          for (std::size_t lane = 0; lane < points.size(); ++lane) {
            const std::array<float, 3> step = path.step_to(row + 1, points[lane]);
            for (std::size_t axis = 0; axis < 3; ++axis) steps[row - from].axis[axis][lane] = step[axis];
          }
        }
        return TileDrive{.ticks = to - from, .own = steps.data(), .record = motions.data()};
      };
      worker.run_span(from, to, [&](std::size_t point) { return path.most_step(from, to, point); }, fill);
    }
    refusals[tile] = worker.refusal();
  });
  return earliest(refusals);
}

}  // namespace softsim::q8
