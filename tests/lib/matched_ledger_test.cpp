// A matched point's ledger closes on the solver's own step, and on no other.
#include "softsim/probe/matched_ledger.hpp"

#include <gtest/gtest.h>

#include <functional>

#include "softsim/solver/matched_scalar.hpp"

namespace softsim {
namespace {

using Spoil = std::function<void(matched::Responses& responses, matched::Motion& after, bool has_stepped)>;

/// Over twenty ticks of a swaying, turning tracker.
MatchedLedger ledger_under(const Spoil& spoil) {
  const matched::Spring spring = matched::compile({.frequency_hz = {3, 2, 6, 4},
                                                   .zeta = matched::on_all(0.3),
                                                   .air_drag_per_s = matched::on_all(1),
                                                   .clamp_m = 0.02,
                                                   .gravity_m_s2 = {0, -2, 0}},
                                                  {0, 0, 0.1}, true);
  constexpr double step_s = 1.0 / 60;
  MatchedLedger ledger;
  Path path;
  matched::State state;
  for (std::int64_t tick = 1; tick <= 20; ++tick) {
    const double sway = std::sin(0.4 * static_cast<double>(tick));
    const Arc arc = extend(path, {{0, 0.03 * sway, 0}, axis_rotation(2, 0.1 * sway)}, step_s, step_s);
    matched::Responses responses = matched::responses(spring, step_s);
    matched::State after;
    spoil(responses, after.motion, false);
    after.motion = matched::scalar::stages(spring, responses, state.motion,
                                           matched::moment_of(arc, true, 0, 1, matched::unbounded))
                       .capped;
    if (tick == 7) spoil(responses, after.motion, true);
    ledger.add(spring,
               {tick, state, after, false, false, matched::to_vec(state.motion.velocity_m_s), &arc, 1, &responses});
    state = after;
  }
  return ledger;
}

TEST(MatchedLedger, ClosesOnTheSolversOwnStep) {
  const MatchedLedger ledger = ledger_under([](matched::Responses&, matched::Motion&, bool) {});
  EXPECT_TRUE(ledger.closes());
  EXPECT_LT(ledger.worst_share, 1e-12);
}

TEST(MatchedLedger, OpensOnACoefficientThatIsWrongByAMillionth) {
  const auto spoil = [](matched::Responses& responses, matched::Motion&, bool has_stepped) {
    if (!has_stepped) responses[1][0] *= 1 + 1e-6;
  };
  EXPECT_FALSE(ledger_under(spoil).closes());
}

TEST(MatchedLedger, OpensAtARowThatIsOffByTenNanometres) {
  const MatchedLedger ledger = ledger_under([](matched::Responses&, matched::Motion& after, bool has_stepped) {
    if (has_stepped) after.offset_m.z += 1e-8;
  });
  EXPECT_EQ(ledger.first_miss, MatchedLedger::Miss::offset);
  EXPECT_EQ(ledger.first_miss_tick, 7);
}

}  // namespace
}  // namespace softsim
