#include "softsim/probe/cycle_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <tuple>

#include "softsim/probe/orbit.hpp"

namespace softsim {
namespace {

using q8::Q8;

/// The states with offset and velocity within these magnitudes.
struct Box {
  Q8 offset = 0;
  Q8 velocity = 0;

  [[nodiscard]] Int128 size() const { return Int128{2 * offset + 1} * (2 * velocity + 1); }
  [[nodiscard]] bool holds(const AxisState& state) const {
    return std::abs(state.offset) <= offset && std::abs(state.velocity) <= velocity;
  }
  [[nodiscard]] std::size_t index(const AxisState& state) const {
    return static_cast<std::size_t>((state.offset + offset) * (2 * velocity + 1) + state.velocity + velocity);
  }
};

/// A box that holds every cycle that stays off the clamp.
///
/// Such a cycle is the linear step's response to its two truncations, which together add less than 2 to the velocity in
/// a tick. So it lies within twice the summed magnitudes of the impulse response. That needs one stable, damped pair of
/// coefficients. Otherwise only the clamp bounds it.
Box free_cycle_box(const Axis& axis) {
  const Box whole{axis.limit, 2 * axis.limit};
  if (!axis.is_symmetric() || axis.above.k == 0 || axis.above.c == 0 || !q8::is_stable(axis.above.k, axis.above.c)) {
    return whole;
  }
  const double k = static_cast<double>(axis.above.k) / q8::coefficient_one;
  const double c = static_cast<double>(axis.above.c) / q8::coefficient_one;
  double offset = 1;
  double velocity = 1;
  double offset_sum = 0;
  double velocity_sum = 0;
  while (std::abs(offset) + std::abs(velocity) > 1e-15) {
    offset_sum += std::abs(offset);
    velocity_sum += std::abs(velocity);
    velocity -= k * offset + c * velocity;
    offset += velocity;
  }
  // The 1 covers the rounding of the sums, and the tail: no plant's response to a unit state sums to 1e9.
  const Q8 most_offset = std::min(whole.offset, static_cast<Q8>(2 * offset_sum) + 1);
  return {most_offset, std::min(2 * most_offset, static_cast<Q8>(2 * velocity_sum) + 1)};
}

Cycle cycle_through(const Axis& axis, const AxisState& first) {
  Cycle cycle{0, first.offset, first.offset, first, false};
  AxisState state = first;
  while (cycle.period_ticks == 0 || state != first) {
    const AxisStep tick = step_axis(axis, state);
    state = tick.state;
    ++cycle.period_ticks;
    cycle.min_q8 = std::min(cycle.min_q8, state.offset);
    cycle.max_q8 = std::max(cycle.max_q8, state.offset);
    cycle.start = std::max(cycle.start, state);
    cycle.hits_clamp = cycle.hits_clamp || tick.hit_clamp;
  }
  return cycle;
}

enum class Sought : std::uint8_t { every_ending, first_cycle, first_of_each_kind };

/// On a symmetric axis a state and its mirror image share one fate, so only half of the states are followed.
class Search {
 public:
  Search(const Axis& axis, std::int64_t most_states, Sought sought, const Progress& progress)
      : axis_(axis),
        box_(free_cycle_box(axis)),
        most_states_(most_states),
        steps_left_(most_states),
        sought_(sought),
        has_mirror_(axis.is_symmetric()),
        progress_(&progress) {
    endings_.complete = box_.size() <= most_states;
    while (box_.size() > most_states) box_ = {box_.offset * 7 / 8, box_.velocity * 7 / 8};
    fates_.resize(static_cast<std::size_t>(has_mirror_ ? box_.size() / 2 + 1 : box_.size()));
  }

  Endings run() && {
    search_box();
    if (has_enough_in_box()) endings_.complete = sought_ == Sought::first_of_each_kind;
    if ((sought_ == Sought::first_cycle && has_enough_in_box()) || !search_clamp()) endings_.complete = false;
    std::ranges::sort(endings_.stuck_offsets_q8);
    std::ranges::sort(endings_.cycles, std::ranges::greater(),
                      [](const Cycle& cycle) { return std::tuple(cycle.max_q8 - cycle.min_q8, cycle.start); });
    return std::move(endings_);
  }

 private:
  enum class Fate : std::uint8_t {
    unknown,
    on_path,  ///< Of the walk under way. To meet it again is to close a cycle.
    settles,  ///< It reaches an ending that is already recorded.
    leaves,   ///< It leaves the box, or hits the clamp, before that.
  };

  [[nodiscard]] bool has_enough_in_box() const { return sought_ != Sought::every_ending && !endings_.cycles.empty(); }

  void record_one(const Cycle& cycle) {
    if (cycle.period_ticks > 1) {
      endings_.cycles.push_back(cycle);
    } else if (cycle.start.offset != 0) {
      endings_.stuck_offsets_q8.push_back(cycle.start.offset);
    }
  }

  void record_cycle(const AxisState& first) {
    const Cycle cycle = cycle_through(axis_, first);
    record_one(cycle);
    if (!has_mirror_) return;
    const Cycle image = cycle_through(axis_, {-first.offset, -first.velocity});
    if (image.start != cycle.start) record_one(image);
  }

  Fate& fate_in_box(const AxisState& state) {
    const std::size_t index = box_.index(state);
    return fates_[has_mirror_ ? std::min(index, 2 * (fates_.size() - 1) - index) : index];
  }

  /// The fate of a state in the box, which it follows if that is not yet known.
  Fate walk_in_box(AxisState state) {
    path_.clear();
    Fate fate = fate_in_box(state);
    while (fate == Fate::unknown) {
      *path_.emplace_back(&fate_in_box(state)) = Fate::on_path;
      const AxisStep tick = step_axis(axis_, state);
      state = tick.state;
      fate = tick.hit_clamp || !box_.holds(state) ? Fate::leaves : fate_in_box(state);
    }
    if (fate == Fate::on_path) {
      record_cycle(state);
      fate = Fate::settles;
    }
    for (Fate* const visited : path_) *visited = fate;
    return fate;
  }

  void search_box() {
    const Q8 last_offset = has_mirror_ ? 0 : box_.offset;
    for (Q8 offset = -box_.offset; offset <= last_offset && !has_enough_in_box(); ++offset) {
      (*progress_)("searching",
                   static_cast<double>(offset + box_.offset) / static_cast<double>(last_offset + box_.offset + 1));
      // On a cycle, the offset before this one is offset - velocity, and is in the box too.
      const Q8 last = std::min(box_.velocity, offset + box_.offset);
      for (Q8 velocity = std::max(-box_.velocity, offset - box_.offset); velocity <= last; ++velocity) {
        if (fate_in_box({offset, velocity}) == Fate::unknown) walk_in_box({offset, velocity});
      }
    }
  }

  /// The state just after the next clamped tick. Nothing if the motion settles first, or if the steps run out.
  std::optional<AxisState> next_on_clamp(AxisState state) {
    while (!box_.holds(state) || walk_in_box(state) != Fate::settles) {
      const AxisStep tick = step_axis(axis_, state);
      if (tick.refused) steps_left_ = 0;
      if (--steps_left_ < 0) break;
      if (steps_left_ % 1000000 == 0) (*progress_)("searching", 1);
      state = tick.state;
      if (tick.hit_clamp && std::abs(state.offset) == axis_.limit) return state;  // Else it snapped to rest.
    }
    return std::nullopt;
  }

  /// Returns whether it got through every state. A tick from within the clamp passes it only by moving outwards, and
  /// the clamp keeps that direction, so a cycle has no state on the clamp that moves inwards.
  bool search_clamp() {
    const Q8 most_speed = axis_.most_speed();
    if (2 * (2 * most_speed + 1) > most_states_) return false;
    std::vector<std::array<Fate, 2>> fates(static_cast<std::size_t>(most_speed + 1));
    const auto fate_of = [&](const AxisState& state) -> Fate& {
      const bool is_below = !has_mirror_ && state < AxisState{};
      return fates[static_cast<std::size_t>(std::abs(state.velocity))][is_below ? 1 : 0];
    };
    std::vector<Fate*> path;
    for (Q8 speed = 0; speed <= most_speed; ++speed) {
      for (const Q8 side : {1, -1}) {
        path.clear();
        std::optional<AxisState> state = AxisState{side * axis_.limit, side * speed};
        for (; state && fate_of(*state) == Fate::unknown; state = next_on_clamp(*state)) {
          *path.emplace_back(&fate_of(*state)) = Fate::on_path;
        }
        if (steps_left_ < 0) return false;
        const std::size_t known = endings_.cycles.size();
        if (state && fate_of(*state) == Fate::on_path) record_cycle(*state);
        if (sought_ != Sought::every_ending && endings_.cycles.size() > known) return false;
        for (Fate* const visited : path) *visited = Fate::settles;
      }
    }
    return true;
  }

  Axis axis_;
  Box box_;
  std::int64_t most_states_;
  std::int64_t steps_left_;
  Sought sought_;
  bool has_mirror_;
  const Progress* progress_;
  std::vector<Fate> fates_;
  std::vector<Fate*> path_;
  Endings endings_;
};

}  // namespace

Endings find_endings(const Axis& axis, std::int64_t most_states, const Progress& progress) {
  return Search(axis, most_states, Sought::every_ending, progress).run();
}

Endings find_first_cycle(const Axis& axis, std::int64_t most_states) {
  const Progress quiet = no_progress;
  return Search(axis, most_states, Sought::first_cycle, quiet).run();
}

Endings find_first_of_each_kind(const Axis& axis, std::int64_t most_states, const Progress& progress) {
  return Search(axis, most_states, Sought::first_of_each_kind, progress).run();
}

KickEndings follow_kicks(const Axis& axis, Q8 most_kick, std::int64_t most_steps, const Progress& progress) {
  KickEndings kicks;
  const auto step = [&](const AxisState& state) { return step_axis(axis, state).state; };
  for (Q8 kick = 1; kick <= most_kick; ++kick) {
    progress("kicking", static_cast<double>(kick) / static_cast<double>(most_kick));
    const std::optional<AxisState> end = state_on_final_cycle(AxisState{0, kick}, step, most_steps);
    if (!end) break;
    kicks.count = kick;
    if (*end != AxisState{}) kicks.restless.emplace_back(kick, cycle_through(axis, *end));
  }
  return kicks;
}

}  // namespace softsim
