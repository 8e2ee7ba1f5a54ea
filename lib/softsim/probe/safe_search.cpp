#include "softsim/probe/safe_search.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "softsim/probe/orbit.hpp"

namespace softsim {
namespace {

constexpr std::size_t most_candidates = 200'000;  ///< For each axis.
constexpr std::size_t most_for_a_side = 400;      ///< Where the sides differ.
constexpr int most_proofs = 400;                  ///< For each axis.
constexpr int most_unproved = 3;
constexpr int most_coupled_tries = 12;

struct Candidate {
  double distance = 0;
  Side above;
  Side below;

  auto operator<=>(const Candidate&) const = default;
};

void keep_nearest(std::vector<Candidate>& candidates, std::size_t most) {
  if (candidates.size() <= most) return;
  std::ranges::nth_element(candidates, candidates.begin() + static_cast<std::ptrdiff_t>(most));
  candidates.resize(most);
}

/// Nearest first.
std::vector<Candidate> sides_near(const Aim& aim, double rate_hz, std::size_t most, const Progress& progress) {
  std::vector<Candidate> sides;
  for (std::int64_t k = 1; k <= q8::k_cap; ++k) {
    progress("ranking", static_cast<double>(k) / q8::k_cap);
    for (std::int64_t c = 1; c <= q8::c_cap; ++c) {
      const Prediction prediction = predict(Side{k, c}, rate_hz);
      if (!prediction.pole || prediction.status == "alternates every tick") continue;
      sides.push_back({aim.distance(mode_of(*prediction.pole)), {k, c}, {k, c}});
    }
    if (sides.size() > 2 * most) keep_nearest(sides, most);
  }
  keep_nearest(sides, most);
  std::ranges::sort(sides);
  return sides;
}

auto key_of(const Aim& aim) { return std::pair(aim.frequency_hz.value, aim.zeta.value); }

std::vector<Candidate> candidates_for(const Aim& above, const Aim& below, double rate_hz, const Progress& progress) {
  if (key_of(above) == key_of(below)) return sides_near(above, rate_hz, most_candidates, progress);
  const std::vector<Candidate> lower = sides_near(below, rate_hz, most_for_a_side, progress);
  std::vector<Candidate> pairs;
  for (const Candidate& upper : sides_near(above, rate_hz, most_for_a_side, progress)) {
    for (const Candidate& each : lower) pairs.push_back({upper.distance + each.distance, upper.above, each.below});
  }
  std::ranges::sort(pairs);
  return pairs;
}

/// Most cycles and stuck offsets are small, and a few small starts find them at a thousandth of a proof's cost.
bool rests_from_small_starts(const Axis& axis) {
  const auto step = [&](const AxisState& state) { return step_axis(axis, state).state; };
  for (q8::Q8 size = 1; size <= std::min<q8::Q8>(axis.limit, 400); size += 1 + size / 8) {
    for (const AxisState& start : {AxisState{size, 0}, {0, -size}}) {
      std::int64_t steps_left = 1 << 16;
      if (state_on_final_cycle(start, step, steps_left).value_or(AxisState{}) != AxisState{}) return false;
    }
  }
  return true;
}

/// The axes that are proved to rest, nearest first.
class SafeAxes {
 public:
  SafeAxes(std::vector<Candidate> candidates, const Axis& like) : candidates_(std::move(candidates)), axis_(like) {}

  [[nodiscard]] const Axis& axis() const { return axis_; }

  /// Returns false if there is no next.
  bool advance(std::int64_t max_states, const Progress& progress) {
    while (next_ < candidates_.size() && proofs_ < most_proofs && unproved_ < most_unproved) {
      progress("proving", static_cast<double>(proofs_) / most_proofs);
      axis_.above = candidates_[next_].above;
      axis_.below = candidates_[next_++].below;
      if (!rests_from_small_starts(axis_)) continue;
      ++proofs_;
      const Endings endings = find_first_cycle(axis_, max_states);
      if (!endings.cycles.empty() || !endings.stuck_offsets_q8.empty()) continue;
      if (endings.complete) return true;
      ++unproved_;
    }
    return false;
  }

 private:
  std::vector<Candidate> candidates_;
  Axis axis_;
  std::size_t next_ = 0;
  int proofs_ = 0;
  int unproved_ = 0;
};

}  // namespace

std::optional<q8::Spring> nearest_safe_spring(const std::array<Aim, 4>& aims, const q8::Spring& like, double rate_hz,
                                              const DeadzoneOptions& options, const Progress& progress) {
  const auto key = [&](std::size_t axis) {
    return std::pair(key_of(aims[q8::branch_of(axis, 0)]), key_of(aims[q8::branch_of(axis, -1)]));
  };
  std::map<decltype(key(0)), SafeAxes> searches;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (searches.contains(key(axis))) continue;
    searches.emplace(key(axis), SafeAxes(candidates_for(aims[q8::branch_of(axis, 0)], aims[q8::branch_of(axis, -1)],
                                                        rate_hz, progress),
                                         axis_of(like, axis)));
  }
  for (int tries = 0; tries < most_coupled_tries; ++tries) {
    for (auto& [aim, search] : searches) {
      if (!search.advance(options.max_states, progress)) return std::nullopt;
    }
    q8::Spring spring = like;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const Axis& found = searches.at(key(axis)).axis();
      for (const auto& [branch, side] :
           {std::pair(q8::branch_of(axis, 0), found.above), {q8::branch_of(axis, -1), found.below}}) {
        spring.k[branch] = side.k;
        spring.c[branch] = side.c;
      }
    }
    const CoupledSearch coupled =
        search_coupled(spring, options.search, static_cast<std::uint64_t>(options.search_seed), progress);
    if (coupled.cycling == 0 && coupled.unsettled == 0) return spring;
  }
  return std::nullopt;
}

}  // namespace softsim
