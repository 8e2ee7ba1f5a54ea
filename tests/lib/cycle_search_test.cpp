#include "softsim/probe/cycle_search.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace softsim {
namespace {

using q8::Q8;

/// Each ending other than rest, by the greatest state on it. It tries every state and uses no bound on rounding.
std::set<AxisState> brute_force(const Axis& axis) {
  const Q8 most_speed = 4 * axis.limit + 8;
  const auto index = [&](const AxisState& s) {
    return static_cast<std::size_t>((s.offset + axis.limit) * (2 * most_speed + 1) + s.velocity + most_speed);
  };
  std::vector<int> walk_of(index({axis.limit, most_speed}) + 1);
  std::set<AxisState> endings;
  int walk = 0;
  for (Q8 offset = -axis.limit; offset <= axis.limit; ++offset) {
    for (Q8 velocity = -most_speed; velocity <= most_speed; ++velocity) {
      AxisState state{offset, velocity};
      for (++walk; walk_of.at(index(state)) == 0; state = step_axis(axis, state).state) walk_of[index(state)] = walk;
      if (walk_of[index(state)] != walk) continue;
      AxisState greatest = state;
      for (AxisState on = step_axis(axis, state).state; on != state; on = step_axis(axis, on).state)
        greatest = std::max(greatest, on);
      endings.insert(greatest);
    }
  }
  endings.erase(AxisState{});
  return endings;
}

/// Of its cycles, whether each hits the clamp.
std::set<bool> kinds_of(const Endings& endings) {
  std::set<bool> kinds;
  for (const Cycle& cycle : endings.cycles) kinds.insert(cycle.hits_clamp);
  return kinds;
}

TEST(CycleSearch, FindsExactlyWhatBruteForceFinds) {
  int restless = 0;
  int on_clamp = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    std::mt19937 random(seed);
    const auto side = [&] {
      const std::int64_t most_k = std::array{20, 400, 1200, 3600}[random() % 4];
      const std::int64_t most_c = std::array{3, 100, 1000}[random() % 3];
      return Side{std::uniform_int_distribution<std::int64_t>(0, most_k)(random),
                  std::uniform_int_distribution<std::int64_t>(0, most_c)(random)};
    };
    const Side above = side();
    const Axis axis{above, seed % 3 == 0 ? side() : above, seed % 50 == 0 ? 0 : 256, seed % 4 != 0,
                    seed % 5 < 3 ? q8::Rounding::truncate : q8::Rounding::away};
    const Endings found = find_endings(axis, std::int64_t{1} << 28U);
    std::set<AxisState> endings;
    for (const Cycle& cycle : found.cycles) endings.insert(cycle.start);
    for (const Q8 offset : found.stuck_offsets_q8) endings.insert({offset, 0});
    EXPECT_TRUE(found.complete);
    EXPECT_EQ(endings.size(), found.cycles.size() + found.stuck_offsets_q8.size()) << "seed " << seed;
    EXPECT_TRUE(endings == brute_force(axis)) << "seed " << seed;
    const Endings firsts = find_first_of_each_kind(axis, std::int64_t{1} << 28U, no_progress);
    EXPECT_EQ(kinds_of(firsts), kinds_of(found)) << "seed " << seed;
    EXPECT_TRUE(!firsts.cycles.empty() || (firsts.complete && firsts.stuck_offsets_q8 == found.stuck_offsets_q8));
    restless += endings.empty() ? 0 : 1;
    on_clamp += std::ranges::any_of(found.cycles, &Cycle::hits_clamp) ? 1 : 0;
  }
  EXPECT_GT(restless, 30);
  EXPECT_LT(restless, 120);
  EXPECT_GT(on_clamp, 10);
}

TEST(CycleSearch, SaysWhenItsBudgetCutItShort) {
  const Axis hair{{200, 60}, {200, 60}, 1536, true};
  const Axis loose{{200, 60}, {200, 60}, 5120, true};
  EXPECT_TRUE(find_endings(hair, 50'000).complete);
  EXPECT_FALSE(find_endings(loose, 50'000).complete) << "enough for the box, but not for the walks from the clamp";
  EXPECT_TRUE(find_endings(loose, 10'000'000).complete);
  EXPECT_FALSE(find_endings(hair, 1000).complete);
}

TEST(CycleSearch, StillFindsSmallCyclesUnderAClampTooWideToProve) {
  const Endings skirt = find_endings({{300, 80}, {300, 80}, 256 * q8::most_clamp_units, true}, 1'000'000);
  EXPECT_FALSE(skirt.complete);
  EXPECT_EQ(skirt.cycles.size(), 9U);
}

}  // namespace
}  // namespace softsim
