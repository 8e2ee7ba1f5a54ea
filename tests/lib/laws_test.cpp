// The solver obeys each law, and a solver with a likely mistake does not.
#include "softsim/probe/laws.hpp"

#include <gtest/gtest.h>

#include <random>

namespace softsim {
namespace {

using q8::Fault;
using q8::Q8Vec;
using q8::Spring;

constexpr Spring hair{{200, 200, 200, 200}, {60, 60, 60, 60}, 1536, true};

/// Moves with the old velocity.
Fault explicit_euler(const Spring& spring, q8::State& state, const Q8Vec& anchor) {
  const q8::State before = state;
  const Fault fault = q8::step(spring, state, anchor);
  for (std::size_t axis = 0; axis < 3; ++axis) state.position[axis] = before.position[axis] + before.velocity[axis];
  return fault;
}

/// Forgets that only a damped axis snaps.
Fault eager_snap(const Spring& spring, q8::State& state, const Q8Vec& anchor) {
  Spring damped = spring;
  damped.c.fill(std::max<std::int64_t>(spring.c[0], 1));
  return q8::step(damped, state, anchor);
}

/// Shifts where it should divide.
Fault flooring(const Spring& spring, q8::State& state, const Q8Vec& anchor) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const q8::Q8 pull = (anchor[axis] - state.position[axis]) * spring.k[0];
    state.velocity[axis] += pull / 1024 - (pull % 1024 < 0 ? 1 : 0);
    state.position[axis] += state.velocity[axis];
  }
  return Fault::none;
}

/// Keeps world positions in a float.
Fault single_precision(const Spring& spring, q8::State& state, const Q8Vec& anchor) {
  const Fault fault = q8::step(spring, state, anchor);
  for (q8::Q8& word : state.position) word = static_cast<q8::Q8>(static_cast<float>(word));
  return fault;
}

Invariance invariance_of(StepFunction step) {
  Invariance invariance;
  invariance.add(hair, {.tick = 7, .stages = q8::stages(hair, {{301, -77, 12}, {5, 90, -40}}, {})}, step);
  return invariance;
}

TEST(Laws, HoldForStableSpringsOfEveryKind) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    Spring spring{.limit = q8::per_unit * static_cast<std::int64_t>(1 + seed % 7), .snap = seed % 2 == 0};
    for (std::size_t branch = 0; branch < 4; ++branch) {
      spring.c[branch] = std::uniform_int_distribution<std::int64_t>(1, seed % 3 == 0 ? 9 : 1000)(random);
      spring.k[branch] =
          std::uniform_int_distribution<std::int64_t>(0, std::min(q8::k_cap, 4095 - 2 * spring.c[branch]))(random);
    }
    const Passivity passivity = check_passivity(spring);
    EXPECT_TRUE(passivity.holds() && passivity.ticks > 0) << "seed " << seed;
    EXPECT_TRUE(check_persistence(spring).holds()) << "seed " << seed;
  }
  EXPECT_TRUE(invariance_of(solver_step).holds());
}

TEST(Laws, ExplicitEulerGainsEnergy) {
  EXPECT_FALSE(check_passivity(hair, explicit_euler).holds());
  EXPECT_FALSE(check_persistence(hair, explicit_euler).holds());
}

TEST(Laws, ASnapThatIgnoresTheDamperStopsAnUndampedSpring) { EXPECT_TRUE(check_persistence(hair, eager_snap).stops); }

TEST(Laws, FlooringBreaksTheMirrorButNotTranslation) {
  EXPECT_EQ(invariance_of(flooring).first_mirrored_tick(), 7);
  EXPECT_EQ(invariance_of(flooring).first_moved_tick(), std::nullopt);
}

TEST(Laws, SinglePrecisionBreaksTranslationButNotTheMirror) {
  EXPECT_EQ(invariance_of(single_precision).first_moved_tick(), 7);
  EXPECT_EQ(invariance_of(single_precision).first_mirrored_tick(), std::nullopt);
}

}  // namespace
}  // namespace softsim
