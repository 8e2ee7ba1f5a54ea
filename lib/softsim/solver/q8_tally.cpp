#include "softsim/solver/q8_tally.hpp"

#include <algorithm>
#include <vector>

#include "softsim/core/parallel.hpp"
#include "softsim/math/elementary.hpp"
#include "softsim/solver/q8_tiles.hpp"

namespace softsim::q8 {
namespace {

/// Short, so that points leave the lanes soon after they come to rest.
constexpr std::size_t still_span_ticks = 64;

static_assert(shared_span_ticks <= most_tallied_ticks);

bool is_at_rest(const Motion& motion) { return motion.offset == Q8Vec{} && motion.velocity == Q8Vec{}; }

struct Stretch {
  std::span<const Q8Vec> anchors;
  std::int64_t first_tick = 0;
  Phase phase = Phase::driven;
  std::size_t span_ticks = 0;
  SharedSteps shared;
};

/// Takes up to `tile_points` points along a stretch. They stay in their lanes for as long as that is proved exact.
class TallyWorker {
 public:
  TallyWorker(const Stretch& stretch, Kernel kernel) : stretch_(&stretch), kernel_(kernel) {
    members_.reserve(tile_points);
  }

  void add(const Spring& spring, const Tally& tally) { members_.push_back({spring, tally}); }

  void run() {
    const std::vector<Q8>& most_steps = stretch_->shared.most_steps;
    const Q8 greatest = std::ranges::max(most_steps);
    const bool stays = stretch_->phase == Phase::driven && std::ranges::all_of(members_, [&](const Member& member) {
                         return member.spring.limit <= widest_lane_limit && fits(member, 0, greatest);
                       });
    const std::size_t ticks = stretch_->shared.steps.size();
    for (std::size_t from = 0; from < ticks; from += stretch_->span_ticks) {
      const std::size_t to = std::min(from + stretch_->span_ticks, ticks);
      if (from == 0 || !stays) fill_lanes(from, to, most_steps[from / stretch_->span_ticks]);
      if (tile_.count == 0) continue;
      sums_ = {};
      kernel_(tile_, {.ticks = to - from,
                      .shared = &stretch_->shared.steps[from],
                      .tally = &sums_,
                      .counts_restless = stretch_->phase != Phase::driven});
      for (std::size_t lane = 0; lane < tile_.count; ++lane) collect(lane, from, to, !stays || to == ticks);
    }
  }

  [[nodiscard]] const Tally& tally(std::size_t member) const { return members_[member].tally; }

 private:
  /// A copy, since the caller's neighbouring tallies share cache lines with other threads' points.
  struct Member {
    Spring spring;
    Tally tally;
  };

  [[nodiscard]] Motion motion_at(std::size_t row, const Member& member) const {
    return {difference(member.tally.state.position, stretch_->anchors[row]), member.tally.state.velocity};
  }

  [[nodiscard]] bool fits(const Member& member, std::size_t row, Q8 most_step) const {
    return kernel_ != nullptr && member.tally.fault == Fault::none &&
           lanes_are_exact(member.spring, motion_at(row, member), most_step);
  }

  /// Those that no lane can take are stepped here and now.
  void fill_lanes(std::size_t from, std::size_t to, Q8 most_step) {
    const auto load = [&](std::size_t lane, Member& member) {
      if (in_lane_[lane] != &member) load_spring(tile_, lane, member.spring);
      in_lane_[lane] = &member;
      tile_.motion.set(lane, motion_at(from, member));
    };
    tile_.count = 0;
    for (Member& member : members_) {
      if (member.tally.fault != Fault::none) continue;
      if (stretch_->phase != Phase::driven && is_at_rest(motion_at(from, member))) continue;
      if (fits(member, from, most_step)) {
        load(tile_.count++, member);
      } else {
        step_plainly(member, from, to);
      }
    }
    for (std::size_t lane = tile_.count; lane % widest_vector != 0; ++lane) load(lane, *in_lane_[0]);
  }

  void collect(std::size_t lane, std::size_t from, std::size_t to, bool takes_state) {
    Member& member = *in_lane_[lane];
    if (was_held_short(tile_, lane, member.spring)) {
      step_plainly(member, from, to);
      return;
    }
    if (takes_state) member.tally.state = to_state(tile_.motion.get(lane), stretch_->anchors[to]);
    member.tally.restless_ticks += sums_.restless[lane];
    measure(member.tally, sums_.squares.get(lane), sums_.peak.get(lane), tile_.clamps[lane]);
  }

  void measure(Tally& tally, std::int64_t squares, std::int64_t peak, std::int64_t clamps) const {
    if (stretch_->phase == Phase::held) return;
    tally.sum_of_squares += squares;
    tally.peak_square = std::max(tally.peak_square, peak);
    tally.clamp_ticks += clamps;
  }

  void step_plainly(Member& member, std::size_t from, std::size_t to) const {
    Tally& tally = member.tally;
    for (std::size_t row = from + 1; row <= to; ++row) {
      const Stages& tick = stages(member.spring, tally.state, stretch_->anchors[row]);
      if (tick.fault != Fault::none) {
        tally.fault = tick.fault;
        tally.fault_tick = stretch_->first_tick + static_cast<std::int64_t>(row);
        return;
      }
      tally.state = to_state(tick.snapped, stretch_->anchors[row]);
      if (stretch_->phase != Phase::driven && !is_at_rest(tick.start)) ++tally.restless_ticks;
      const std::int64_t square = squared_length(tick.snapped.offset);
      measure(tally, square, square, tick.hit_clamp ? 1 : 0);
    }
  }

  Tile tile_{};
  TallyLanes sums_{};
  std::array<Member*, tile_points> in_lane_{};  ///< Whose spring each lane holds.
  std::vector<Member> members_;
  const Stretch* stretch_;
  Kernel kernel_;
};

}  // namespace

void advance_and_tally(std::span<const Spring> springs, std::span<Tally> tallies, std::span<const Q8Vec> anchors,
                       std::int64_t first_tick, Phase phase, const Engine& engine, const Progress& progress) {
  math::require_strict_arithmetic();
  if (anchors.size() < 2) return;
  const std::size_t span_ticks = phase == Phase::driven ? shared_span_ticks : still_span_ticks;
  const Stretch stretch{anchors, first_tick, phase, span_ticks, SharedSteps(anchors, span_ticks)};
  const std::vector<std::size_t> order = order_for(springs, phase == Phase::driven ? anchors.size() - 1 : 0);
  const auto run_tile = [&](std::size_t tile) {
    const std::span<const std::size_t> points = tile_of(order, tile);
    TallyWorker worker(stretch, engine.kernel);
    for (const std::size_t point : points) worker.add(springs[point], tallies[point]);
    worker.run();
    for (std::size_t member = 0; member < points.size(); ++member) tallies[points[member]] = worker.tally(member);
  };
  parallel_for(tile_count(springs.size()), engine.threads, run_tile,
               [&](double share) { progress("stepping", share); });
}

}  // namespace softsim::q8
