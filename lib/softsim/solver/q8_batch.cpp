#include "softsim/solver/q8_batch.hpp"

#include <algorithm>
#include <vector>

#include "softsim/core/parallel.hpp"
#include "softsim/math/elementary.hpp"
#include "softsim/solver/q8_tiles.hpp"

namespace softsim::q8 {
namespace {

/// Ticks between range checks, where each point has a path of its own.
constexpr std::size_t recorded_span_ticks = 64;

/// Ticks between reports of progress.
constexpr std::size_t stretch_ticks = 256 * shared_span_ticks;

/// Takes up to `tile_points` points through spans of ticks: in lanes where that is exact, else one by one.
class TileWorker {
 public:
  TileWorker(std::span<const Spring> springs, std::span<State> states, const Path& path, std::span<State> record,
             Kernel kernel, std::span<const std::size_t> points)
      : all_states_(states), path_(path), record_(record), kernel_(kernel) {
    members_.reserve(points.size());
    for (const std::size_t point : points) members_.push_back({point, springs[point], states[point]});
  }

  /// Steps from row `from` to row `to`. `fill(points)` gives the drive for the points that are in lanes, in lane order.
  template <typename MostStep, typename Fill>
  void run_span(std::size_t from, std::size_t to, const MostStep& most_step, const Fill& fill) {
    tile_.count = 0;
    for (Member& member : members_) {
      const Q8 step = most_step(member.point);
      if (step == 0 && member.state == State{path_.at(from, member.point), {}}) {
        sleep(member, from, to);
      } else if (kernel_ != nullptr && lanes_are_exact(member.spring, motion_at(from, member), step)) {
        load(tile_.count++, member, from);
      } else {
        step_plainly(member, from, to);
      }
    }
    if (tile_.count == 0) return;
    std::size_t filled = tile_.count;
    for (; filled % widest_vector != 0; ++filled) load(filled, *in_lane_[0], from);

    const TileDrive drive = fill(std::span(point_in_lane_).first(filled));
    kernel_(tile_, drive);
    for (std::size_t row = from; drive.record != nullptr && row < to; ++row) {
      for (std::size_t lane = 0; lane < tile_.count; ++lane) {
        record_[row * all_states_.size() + point_in_lane_[lane]] =
            to_state(drive.record[row - from].get(lane), path_.at(row + 1, point_in_lane_[lane]));
      }
    }
    for (std::size_t lane = 0; lane < tile_.count; ++lane) {
      Member& member = *in_lane_[lane];
      if (was_held_short(tile_, lane, member.spring)) {
        step_plainly(member, from, to);
      } else {
        member.state = to_state(tile_.motion.get(lane), path_.at(to, member.point));
      }
    }
  }

  [[nodiscard]] bool is_refused() const { return refusal_.has_value(); }

  /// Hands the states back.
  std::optional<Refusal> finish() {
    for (const Member& member : members_) all_states_[member.point] = member.state;
    return refusal_;
  }

 private:
  /// A copy, since the caller's neighbouring states share cache lines with other threads' points.
  struct Member {
    std::size_t point = 0;
    Spring spring;
    State state;
  };

  [[nodiscard]] Motion motion_at(std::size_t row, const Member& member) const {
    return {difference(member.state.position, path_.at(row, member.point)), member.state.velocity};
  }

  void load(std::size_t lane, Member& member, std::size_t row) {
    if (in_lane_[lane] != &member) load_spring(tile_, lane, member.spring);
    in_lane_[lane] = &member;
    point_in_lane_[lane] = member.point;
    tile_.motion.set(lane, motion_at(row, member));
  }

  void sleep(const Member& member, std::size_t from, std::size_t to) {
    for (std::size_t row = from; !record_.empty() && row < to; ++row) {
      record_[row * all_states_.size() + member.point] = member.state;
    }
  }

  void step_plainly(Member& member, std::size_t from, std::size_t to) {
    State state = member.state;
    for (std::size_t row = from + 1; row <= to; ++row) {
      if (const Fault fault = step(member.spring, state, path_.at(row, member.point)); fault != Fault::none) {
        const Refusal found{row, member.point, fault};
        refusal_ = std::min(refusal_.value_or(found), found);
        return;
      }
      if (!record_.empty()) record_[(row - 1) * all_states_.size() + member.point] = state;
    }
    member.state = state;
  }

  Tile tile_{};
  std::vector<Member> members_;
  std::array<Member*, tile_points> in_lane_{};  ///< Whose spring each lane holds.
  std::array<std::size_t, tile_points> point_in_lane_{};
  std::span<State> all_states_;
  Path path_;
  std::span<State> record_;
  Kernel kernel_;
  std::optional<Refusal> refusal_;
};

/// One slot for each tile, so that the answer does not depend on which thread came first.
std::vector<std::optional<Refusal>> refusal_slots(std::size_t points) {
  return std::vector<std::optional<Refusal>>(tile_count(points));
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
  const std::vector<std::size_t> order = order_for(springs, ticks);

  for (std::size_t start = 0; start < ticks && !earliest(refusals); start += stretch_ticks) {
    const std::size_t stop = std::min(start + stretch_ticks, ticks);
    const SharedSteps shared(anchors.subspan(start, stop - start + 1), shared_span_ticks);
    const auto run_tile = [&](std::size_t tile) {
      TileWorker worker(springs, states, path, {}, engine.kernel, tile_of(order, tile));
      for (std::size_t from = start; from < stop && !worker.is_refused(); from += shared_span_ticks) {
        const std::size_t to = std::min(from + shared_span_ticks, stop);
        worker.run_span(
            from, to, [&](std::size_t /*point*/) { return shared.most_steps[(from - start) / shared_span_ticks]; },
            [&](auto /*points*/) { return TileDrive{.ticks = to - from, .shared = &shared.steps[from - start]}; });
      }
      refusals[tile] = worker.finish();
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
  const std::vector<std::size_t> order = in_order(states.size());
  auto refusals = refusal_slots(states.size());

  parallel_for(refusals.size(), engine.threads, [&](std::size_t tile) {
    TileWorker worker(springs, states, path, record, engine.kernel, tile_of(order, tile));
    std::vector<VecLanes> steps(std::min(ticks, recorded_span_ticks));
    std::vector<MotionLanes> motions(steps.size());
    for (std::size_t from = 0; from < ticks && !worker.is_refused(); from += recorded_span_ticks) {
      const std::size_t to = std::min(from + recorded_span_ticks, ticks);
      const auto fill = [&](std::span<const std::size_t> points) {
        for (std::size_t row = from; row < to; ++row) {
          for (std::size_t lane = 0; lane < points.size(); ++lane) {
            const Step step = path.step_to(row + 1, points[lane]);
            for (std::size_t axis = 0; axis < 3; ++axis) steps[row - from].axis[axis][lane] = step[axis];
          }
        }
        return TileDrive{.ticks = to - from, .own = steps.data(), .record = motions.data()};
      };
      worker.run_span(from, to, [&](std::size_t point) { return path.most_step(from, to, point); }, fill);
    }
    refusals[tile] = worker.finish();
  });
  return earliest(refusals);
}

}  // namespace softsim::q8
