#include "softsim/probe/rest_time.hpp"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

namespace softsim {
namespace {

using q8::Q8;

/// Each state's time to rest, worked out when it is first asked for.
class Times {
 public:
  static constexpr std::uint32_t never = std::numeric_limits<std::uint32_t>::max();

  static Int128 size(const Axis& axis) {
    return Int128{axis.limit * (axis.is_symmetric() ? 1 : 2) + 1} * (2 * axis.most_speed() + 1);
  }

  explicit Times(const Axis& axis)
      : axis_(axis), most_speed_(axis.most_speed()), ticks_(static_cast<std::size_t>(size(axis)), unknown) {
    entry({}) = 0;
  }

  std::uint32_t of(AxisState state) {
    path_.clear();
    std::uint32_t* next = &entry(state);
    while (*next == unknown) {
      path_.push_back(next);
      *next = never;  // Which is right if this walk comes back to it.
      state = step_axis(axis_, state).state;
      next = &entry(state);
    }
    std::uint32_t ticks = *next;
    for (; !path_.empty() && ticks != never; path_.pop_back()) *path_.back() = ++ticks;
    return ticks;
  }

 private:
  static constexpr std::uint32_t unknown = never - 1;

  /// On a symmetric axis, a state shares its entry with its mirror image.
  std::uint32_t& entry(AxisState state) {
    if (axis_.is_symmetric() && state < AxisState{}) state = {-state.offset, -state.velocity};
    const Q8 row = axis_.limit - state.offset;
    return ticks_[static_cast<std::size_t>(row * (2 * most_speed_ + 1) + state.velocity + most_speed_)];
  }

  Axis axis_;
  Q8 most_speed_;
  std::vector<std::uint32_t> ticks_;
  std::vector<std::uint32_t*> path_;
};

}  // namespace

std::optional<RestTime> time_to_rest(const Axis& axis, std::int64_t most_bytes, const Progress& progress) {
  if (Times::size(axis) > std::min<std::int64_t>(most_bytes / 4, Times::never - 2)) return std::nullopt;
  Times times(axis);
  RestTime result{.states = (2 * axis.limit + 1) * (4 * axis.limit + 1)};
  const Q8 last = axis.is_symmetric() ? 0 : -axis.limit;
  for (Q8 offset = axis.limit; offset >= last; --offset) {
    progress("timing", static_cast<double>(axis.limit - offset) / static_cast<double>(axis.limit - last + 1));
    const std::int64_t images = axis.is_symmetric() && offset > 0 ? 2 : 1;
    for (Q8 velocity = 2 * axis.limit; velocity >= -2 * axis.limit; --velocity) {
      const std::uint32_t ticks = times.of({offset, velocity});
      if (ticks == Times::never) {
        result.restless_states += images;
      } else if (std::cmp_greater(ticks, result.worst_ticks)) {
        result.worst_ticks = ticks;
        result.start = {offset, velocity};
      }
    }
  }
  return result;
}

}  // namespace softsim
