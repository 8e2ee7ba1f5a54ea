#include "softsim/solver/q8_batch.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <vector>

#include "softsim/solver/q8_tally.hpp"
#include "softsim/solver/q8_tiles.hpp"

namespace softsim::q8 {
namespace {

std::int64_t greatest_length() { return isqrt(3 * most_lane_offset * most_lane_offset); }

/// Springs, starting states and paths on every scale, from a few Q8 to past the lanes' range.
class Trial {
 public:
  Trial(std::uint64_t seed, bool shared, unsigned most_bits) : random_(seed) {
    const auto points = static_cast<std::size_t>(between(1, seed % 4 == 0 ? 400 : 130));
    ticks = static_cast<std::size_t>(between(1, 700));
    row_size_ = shared ? 1 : points;
    const auto step_bits = static_cast<unsigned>(between(0, 14));
    const Q8Vec origin = vector_within(45);
    anchors.assign(row_size_, origin);
    while (anchors.size() < (1 + ticks) * row_size_) {
      const Q8Vec step = between(0, 3) == 0 ? Q8Vec{} : vector_within(between(0, 400) == 0 ? most_bits : step_bits);
      anchors.push_back(difference(anchors[anchors.size() - row_size_], step));
    }
    while (springs.size() < points) {
      const Q8 most_units = between(0, 9) == 0 ? 5000 : 20;
      springs.push_back(compile({branches(k_cap), branches(c_cap), between(0, most_units), between(0, 4) > 0}, ""));
      if (seed % 5 < 2 && between(0, 1) == 0) springs.back().rounding = Rounding::away;
      start.push_back({difference(origin, vector_within(12)), vector_within(static_cast<unsigned>(between(0, 22)))});
    }
  }

  /// What `step` gives, tick by tick.
  std::optional<Refusal> expect(std::vector<State>& record) const {
    std::vector<State> states = start;
    for (std::size_t row = 1; row <= ticks; ++row) {
      for (std::size_t point = 0; point < states.size(); ++point) {
        const Fault fault = step(springs[point], states[point], anchors[row * row_size_ + point % row_size_]);
        if (fault != Fault::none) return Refusal{row, point, fault};
        record.push_back(states[point]);
      }
    }
    return std::nullopt;
  }

  std::size_t ticks = 0;
  std::vector<Spring> springs;
  std::vector<State> start;
  std::vector<Q8Vec> anchors;

 private:
  std::int64_t between(std::int64_t least, std::int64_t most) {
    return std::uniform_int_distribution(least, most)(random_);
  }

  Q8Vec vector_within(unsigned bits) {
    const Q8 most = Q8{1} << bits;
    return {between(-most, most), between(-most, most), between(-most, most)};
  }

  Branches branches(std::int64_t cap) {
    const std::int64_t most = std::array<std::int64_t, 3>{4, 300, cap + 100}[static_cast<std::size_t>(between(0, 2))];
    return {between(0, most), between(0, most), between(0, most), between(0, most)};
  }

  std::mt19937_64 random_;
  std::size_t row_size_ = 0;
};

class EveryKernel : public testing::TestWithParam<std::string> {
 protected:
  static Engine engine(std::uint64_t seed) {
    return {find_kernel(GetParam()), std::array<std::size_t, 3>{1, 2, 7}[seed % 3]};
  }

  /// Returns whether the trial was refused.
  static bool agrees(std::uint64_t seed, bool shared, unsigned most_bits) {
    const Trial trial(seed, shared, most_bits);
    std::vector<State> expected;
    const std::optional<Refusal> refusal = trial.expect(expected);
    std::vector<State> states = trial.start;
    std::vector<State> record(trial.ticks * states.size());
    EXPECT_TRUE(refusal == (shared ? advance(trial.springs, states, trial.anchors, engine(seed))
                                   : advance_and_record(trial.springs, states, trial.anchors, record, engine(seed))))
        << "seed " << seed;
    if (refusal) return true;
    EXPECT_TRUE(std::ranges::equal(states, std::span(expected).last(states.size()))) << "seed " << seed;
    EXPECT_TRUE(shared || record == expected) << "seed " << seed;
    return false;
  }
};

TEST_P(EveryKernel, MatchesStepOnASharedPath) {
  for (std::uint64_t seed = 0; seed < 400; ++seed) EXPECT_FALSE(agrees(seed, true, 26));
}

TEST_P(EveryKernel, MatchesStepOnEveryTickOfSeparatePaths) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) EXPECT_FALSE(agrees(seed, false, 26));
}

TEST_P(EveryKernel, RefusesTheSameTickAndPoint) {
  int refused = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed)
    refused += agrees(seed, seed % 2 == 0, seed % 4 < 2 ? 31 : 50) ? 1 : 0;
  EXPECT_GT(refused, 40);
}

/// What `stages` gives, tick by tick.
void tally_plainly(const Spring& spring, Tally& tally, std::span<const Q8Vec> anchors, Phase phase) {
  for (std::size_t row = 1; row < anchors.size() && tally.fault == Fault::none; ++row) {
    const Stages tick = stages(spring, tally.state, anchors[row]);
    tally.fault = tick.fault;
    if (tick.fault != Fault::none) {
      tally.fault_tick = static_cast<std::int64_t>(row);
      return;
    }
    if (phase != Phase::driven && tally.state != State{anchors[row], {}}) ++tally.restless_ticks;
    tally.state = to_state(tick.snapped, anchors[row]);
    if (phase == Phase::held) continue;
    tally.sum_of_squares += squared_length(tick.snapped.offset);
    tally.peak_square = std::max(tally.peak_square, squared_length(tick.snapped.offset));
    tally.clamp_ticks += tick.hit_clamp ? 1 : 0;
  }
}

TEST_P(EveryKernel, TalliesWhatStepGivesAndStopsOnlyThePointWithAFault) {
  std::ptrdiff_t mixed_trials = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Trial trial(seed, true, std::array{8U, 26U, 30U}[seed % 3]);
    // With every clamp narrow, a tile's points stay in their lanes from one span to the next.
    for (Spring& spring : trial.springs) spring.limit %= seed % 2 == 0 ? 16 * per_unit : most_magnitude;
    std::vector<Tally> tallies;
    tallies.reserve(trial.start.size());
    for (const State& state : trial.start) tallies.push_back({seed % 4 == 0 ? State{trial.anchors[0], {}} : state});
    std::vector<Tally> expected = tallies;
    for (const Phase phase : {Phase::driven, Phase::still, Phase::held}) {
      advance_and_tally(trial.springs, tallies, trial.anchors, 0, phase, engine(seed / 3));
      for (std::size_t point = 0; point < tallies.size(); ++point) {
        tally_plainly(trial.springs[point], expected[point], trial.anchors, phase);
      }
      ASSERT_TRUE(tallies == expected) << "seed " << seed << ", phase " << static_cast<int>(phase);
      trial.anchors.assign(1 + seed % 150, Q8Vec(trial.anchors.back()));
    }
    const auto sound = std::ranges::count(tallies, Fault::none, &Tally::fault);
    mixed_trials += sound > 0 && sound < std::ssize(tallies) ? 1 : 0;
  }
  EXPECT_GT(mixed_trials, 3);
}

TEST_P(EveryKernel, TalliesASpanThatNeverLeavesTheWidestExactClamp) {
  const std::vector springs{compile({.clamp_units = 15}, ""), compile({.clamp_units = 16}, "")};
  std::vector<Q8Vec> anchors(1000);
  for (std::size_t row = 0; row < anchors.size(); ++row) anchors[row] = {4000 * static_cast<Q8>(row), 0, 0};
  std::vector<Tally> tallies(2);
  advance_and_tally(springs, tallies, anchors, 0, Phase::driven, engine(0));
  EXPECT_TRUE(tallies[0].sum_of_squares == Int128{999} * 3840 * 3840);
  EXPECT_TRUE(tallies[1].sum_of_squares == Int128{998} * 4096 * 4096 + Int128{4000} * 4000);
  EXPECT_EQ(tallies[1].clamp_ticks, 998);
}

TEST_P(EveryKernel, CarriesStatesAcrossLongPaths) {
  const std::vector springs(3, compile({{200, 80, 713, 293}, {0, 0, 0, 0}, 6}, ""));
  std::vector<Q8Vec> anchors(140000);
  State expected;
  for (std::size_t row = 1; row < anchors.size(); ++row) {
    anchors[row] = {static_cast<Q8>(row % 97), static_cast<Q8>(row * row % 211), static_cast<Q8>(row)};
    ASSERT_EQ(step(springs[0], expected, anchors[row]), Fault::none);
  }
  std::vector<State> states(3);
  ASSERT_FALSE(advance(springs, states, anchors, engine(0)));
  EXPECT_EQ(states[2], expected);
}

TEST_P(EveryKernel, GetsTheBoundariesOfTheClampAndTheSnapRight) {
  const std::vector springs{compile({{}, {}, 5}, ""), compile({{256, 256, 256, 256}, {1, 1, 1, 1}, 2}, ""),
                            compile({{1, 1, 1, 1}, {256, 256, 256, 256}, 2}, ""), compile({{}, {}, 16}, ""),
                            compile({{}, {}, 16}, "")};
  std::vector<State> states{
      {{}, {768, 0, -1024}}, {{}, {4, 3, -4}}, {{}, {5, 4, -5}}, {{}, {4096, 0, 0}}, {{}, {4096, 1, 0}}};
  std::vector<State> expected = states;
  for (std::size_t point = 0; point < states.size(); ++point)
    ASSERT_EQ(step(springs[point], expected[point], {}), Fault::none);
  ASSERT_FALSE(advance(springs, states, std::vector<Q8Vec>(2), engine(0)));
  EXPECT_EQ(states, expected);
}

// With no spring and no damper, a velocity becomes the offset to clamp. Each square is beside a whole number's.
TEST_P(EveryKernel, ClampsEveryLengthThatItsLanesTake) {
  for (const Q8 units : {0, 1, 2, 7, 15}) {
    const Spring spring = compile({{}, {}, units}, "");
    std::vector<State> states;
    for (Q8 x = 0; lanes_are_exact(spring, {{}, {x, 0, 0}}, 0); ++x) {
      const Q8 y = isqrt(2 * x);
      for (const Q8Vec velocity : {Q8Vec{x, y, isqrt(2 * x - y * y)}, {-y - 1, 0, x}, {x, -x, x}, {x / 3, x, -x}}) {
        states.push_back({{}, velocity});
      }
    }
    ASSERT_GT(states.size(), 80000U);
    std::vector<State> expected = states;
    for (State& state : expected) ASSERT_EQ(step(spring, state, {}), Fault::none);
    ASSERT_FALSE(advance(std::vector(states.size(), spring), states, std::vector<Q8Vec>(2), engine(0)));
    EXPECT_TRUE(states == expected) << units << " units";
  }
}

// The worst case for each product: the greatest step that the lanes accept, back and forth, on awkward coefficients.
TEST_P(EveryKernel, IsExactAtTheEdgeOfItsRange) {
  for (std::int64_t k = 1; k <= k_cap; k += 37) {
    const std::int64_t c = 999 - k % 998;
    const std::vector springs{compile({{k, k, k, k}, {c, c, c, c}, k % 16}, "")};
    Q8 most_step = 0;
    for (Q8 stride = Q8{1} << 24U; stride > 0; stride /= 2) {
      if (lanes_are_exact(springs[0], {}, most_step + stride)) most_step += stride;
    }
    std::vector<Q8Vec> anchors(257);
    State expected;
    for (std::size_t row = 1; row < anchors.size(); ++row) {
      const Q8 stride = most_step - static_cast<Q8>(row % 7);
      anchors[row] =
          difference(anchors[row - 1], {stride, row % 2 == 0 ? stride : -stride, row % 32 < 16 ? stride : -stride});
      ASSERT_EQ(step(springs[0], expected, anchors[row]), Fault::none);
    }
    std::vector<State> states(1);
    ASSERT_FALSE(advance(springs, states, anchors, engine(0)));
    EXPECT_EQ(states[0], expected) << "K " << k;
  }
}

INSTANTIATE_TEST_SUITE_P(Q8Batch, EveryKernel, testing::ValuesIn(kernel_names()),
                         [](const testing::TestParamInfo<std::string>& kernel) { return kernel.param; });

TEST(Q8Lanes, TakeOrdinaryMotionAndLeaveTeleports) {
  const Spring hair = compile({{200, 200, 200, 200}, {60, 60, 60, 60}, 6}, "");
  EXPECT_TRUE(lanes_are_exact(hair, {}, 5000));
  EXPECT_FALSE(lanes_are_exact(hair, {}, 100000));
  EXPECT_FALSE(lanes_are_exact(hair, {{}, {0, 300000, 0}}, 0));
}

// The two claims on which the lanes' clamp rests. Both roundings are monotonic, so a root's two ends cover its squares.
TEST(Q8Lanes, ARoundedRootIsTheTrueFloorOrOneMore) {
  const auto rounded_root = [](std::int64_t square) {
    return static_cast<std::int64_t>(std::sqrt(static_cast<float>(square)));
  };
  for (std::int64_t root = 0; root <= greatest_length(); ++root) {
    ASSERT_GE(rounded_root(root * root), root);
    ASSERT_LE(rounded_root(root * root + 2 * root), root + 1);
  }
}

TEST(Q8Lanes, TheRatioGivesTheQuotientOrOneLessAndARemainderOf16Bits) {
  for (std::int64_t limit = 0; limit <= widest_lane_limit; limit += per_unit) {
    for (std::int64_t length = std::max<std::int64_t>(limit, 1); length <= greatest_length(); ++length) {
      const auto ratio = static_cast<std::int64_t>(static_cast<float>(limit) * 65535.0F / static_cast<float>(length));
      // What the ratio loses of the greatest product, times 2^16. The guess's own floor loses less than one length
      // more.
      const std::int64_t loss = std::min(length, most_lane_offset) * (limit * 65536 - ratio * length);
      ASSERT_TRUE(ratio < 65536 && loss >= 0 && loss <= length * 65536 && loss / 65536 + length < 65536)
          << limit << " over " << length;
    }
  }
}

}  // namespace
}  // namespace softsim::q8
