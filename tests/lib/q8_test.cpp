#include "softsim/solver/q8.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <vector>

#include "softsim/solver/q8_body.hpp"

namespace softsim::q8 {
namespace {

using nlohmann::json;

json vectors(const std::string& name) { return json::parse(std::ifstream(SOFTSIM_CORPORA "/vectors/" + name)); }

json words(const State& s) {
  return {s.position[0], s.position[1], s.position[2], s.velocity[0], s.velocity[1], s.velocity[2]};
}

Spring uniform(std::int64_t k, std::int64_t c, std::int64_t clamp_units, bool snap = true) {
  return compile({{k, k, k, k}, {c, c, c, c}, clamp_units, snap}, "");
}

State stepped(const Spring& spring, State state, const Q8Vec& anchor = {}) {
  EXPECT_EQ(step(spring, state, anchor), Fault::none);
  return state;
}

TEST(Q8Vectors, EveryRowOfEveryPointCaseIsReproduced) {
  const json cases = vectors("q8_points.json")["cases"];
  ASSERT_EQ(cases.size(), 13U);
  for (const json& each : cases) {
    const Spring spring =
        compile({each["k"].get<Branches>(), each["c"].get<Branches>(), each["clamp_units"].get<Q8>()}, "");
    const auto anchors = each["anchor_q8"].get<std::vector<Q8Vec>>();
    State state;
    ASSERT_EQ(seat(state, anchors[0]), Fault::none);
    json rows = json::array({words(state)});
    for (std::size_t tick = 1; tick < anchors.size(); ++tick) {
      for (const json& due : each["kicks"]) {
        ASSERT_TRUE(due["tick"] != tick || kick(state, due["velocity_q8"].get<Q8Vec>()) == Fault::none);
      }
      state = stepped(spring, state, anchors[tick]);
      rows.push_back(words(state));
    }
    EXPECT_EQ(rows, each["state_q8"]) << each["name"];
  }
}

TEST(Q8Vectors, DerivedCoefficientsAreReproduced) {
  const json rows = vectors("q8_body.json")["derived"];
  ASSERT_EQ(rows.size(), 7U);
  for (const json& row : rows) {
    const auto frequency_mhz = row["frequency_mhz"].get<std::int64_t>();
    EXPECT_EQ(json(k_symmetric(frequency_mhz)), row["k_symmetric"]);
    EXPECT_EQ(json(chest(frequency_mhz).k), row["chest_k"]);
    EXPECT_EQ(json(chest(frequency_mhz).c), row["chest_c"]);
  }
}

TEST(Q8Vectors, SeedsAreReproduced) {
  const json rows = vectors("q8_body.json")["seeds"];
  ASSERT_EQ(rows.size(), 16U);
  for (const json& row : rows) {
    const auto seed = row["seed"].get<std::int64_t>();
    EXPECT_EQ(seed_hash(seed, 101), row["hash"].get<std::int64_t>());
    EXPECT_EQ(json(fullness(seed)), row["fullness"]);
    EXPECT_EQ(json(frequency_mhz_from_seed(seed)), row["frequency_mhz"]);
  }
}

TEST(Q8, FirmnessIsCappedToItsFourSteps) {
  EXPECT_EQ(frequency_mhz_from_firmness(INT64_MIN), 4000);
  EXPECT_EQ(frequency_mhz_from_firmness(1), 4400);
  EXPECT_EQ(frequency_mhz_from_firmness(INT64_MAX), 5200);
}

// The game's vectors pass with >= in the clamp and with <= in either test of the snap, so these pin them.
TEST(Q8, APointExactlyOnTheClampIsNotClamped) {
  EXPECT_EQ(stepped(uniform(0, 0, 5), {{}, {768, 0, -1024}}), (State{{768, 0, -1024}, {768, 0, -1024}}));
  EXPECT_EQ(stepped(uniform(0, 0, 5), {{}, {768, 1, -1024}}), (State{{768, 1, -1024}, {384, 0, -512}}));
}

TEST(Q8, TheSnapNeedsBothProductsStrictlyBelowOne) {
  EXPECT_EQ(stepped(uniform(256, 1, 2), {{}, {4, 3, -4}}), (State{{4, 0, -4}, {4, 0, -4}}));
  EXPECT_EQ(stepped(uniform(1, 256, 2), {{}, {5, 4, -5}}), (State{{4, 0, -4}, {4, 0, -4}}));
  EXPECT_EQ(stepped(uniform(256, 1, 2, false), {{}, {4, 3, -4}}), (State{{4, 3, -4}, {4, 3, -4}}));
}

TEST(Q8, APointLevelWithItsAnchorTakesTheUpperBranch) {
  const Spring spring = compile({{}, {0, 512, 0, 0}, 6}, "");
  EXPECT_EQ(stepped(spring, {{0, 0, 0}, {0, -100, 0}}).velocity[1], -50);
  EXPECT_EQ(stepped(spring, {{0, -1, 0}, {0, -100, 0}}).velocity[1], -100);
}

TEST(Q8, ReadOutsRoundDown) {
  const Readout readout = read_out({{13, 24, 31}, {16, -16, 15}}, {10, 20, 30});
  EXPECT_EQ(readout.offset, (Q8Vec{3, 4, 1}));
  EXPECT_EQ(readout.length, 5);
  EXPECT_EQ(readout.energy_proxy, 2);
}

TEST(Q8, AJumpIsRefusedExactlyWhereItsSquareWouldOverflow) {
  constexpr Q8 largest_root = 3037000499;
  EXPECT_EQ(stepped(uniform(0, 0, most_clamp_units), {}, {largest_root, 0, 0}).position[0],
            largest_root - (Q8{1} << 30U));
  State state;
  EXPECT_EQ(step(uniform(0, 0, 2), state, {largest_root + 1, 0, 0}), Fault::jump);
  EXPECT_EQ(step(uniform(1024, 0, 2), state, {largest_root + 1, 0, 0}), Fault::jump)
      << "only its velocity is too large";
  EXPECT_EQ(state, State{});
}

TEST(Q8, AnchorsAndKicksOutOfRangeAreRefused) {
  State state;
  EXPECT_EQ(step(uniform(200, 60, 6), state, {0, INT64_MIN, 0}), Fault::anchor);
  EXPECT_EQ(kick(state, {most_magnitude, 0, 0}), Fault::none);
  EXPECT_EQ(kick(state, {1, 0, 0}), Fault::kick);
  EXPECT_EQ(seat(state, {0, 0, most_magnitude}), Fault::none);
  EXPECT_EQ(seat(state, {0, 0, most_magnitude + 1}), Fault::anchor);
}

TEST(Q8, IntegerRootsAreExactBesideEveryKindOfSquare) {
  for (std::int64_t root = 1; root <= 3037000499; root += 1 + root / 5000) {
    ASSERT_EQ(isqrt(root * root), root);
    ASSERT_EQ(isqrt(root * root - 1), root - 1);
  }
  EXPECT_EQ(isqrt(INT64_MAX), 3037000499);
}

}  // namespace
}  // namespace softsim::q8
