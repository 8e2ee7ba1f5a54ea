#include "softsim/probe/decay_fit.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "softsim/probe/matrix_pencil.hpp"
#include "softsim/probe/statistics.hpp"

namespace softsim {
namespace {

Stretch damped_sinusoid(double decay, double turn, std::size_t count) {
  Stretch stretch{std::vector<double>(count), {}};
  std::iota(stretch.time.begin(), stretch.time.end(), 0);
  for (const double t : stretch.time) stretch.values.push_back(700 * std::exp(-decay * t) * std::cos(turn * t + 0.4));
  return stretch;
}

TEST(MatrixPencil, FindsTwoExactPolesUnderAnOffsetWithNoRefinement) {
  Stretch sum = damped_sinusoid(0.01, 0.3, 90);
  const Stretch other = damped_sinusoid(0.05, 1.1, 90);
  for (std::size_t index = 0; index < sum.values.size(); ++index) sum.values[index] += other.values[index] + 5000;
  std::vector<Pole> poles = pencil_guesses({{sum}, true}, 2).at(0).poles;
  std::ranges::sort(poles, {}, &Pole::decay);
  EXPECT_NEAR(poles[0].decay, 0.01, 1e-9);
  EXPECT_NEAR(poles[0].turn_squared, 0.09, 1e-9);
  EXPECT_NEAR(poles[1].decay, 0.05, 1e-9);
  EXPECT_NEAR(poles[1].turn_squared, 1.21, 1e-9);
}

TEST(DecayModel, RefinementCrossesCriticalDamping) {
  const DecayProblem ringing{{damped_sinusoid(0.1, 0.05, 100)}, false};
  const DecaySolution found = refine(ringing, std::array{Pole{0.12, -0.004}}).value_or(DecaySolution{});
  EXPECT_NEAR(found.poles.at(0).turn_squared, 0.0025, 1e-10);
}

TEST(DecayFit, HoldsTheFrequencyOverHundredsOfRoundedPeriods) {
  Stretch stretch = damped_sinusoid(0.0005, 0.45, 4096);
  for (double& value : stretch.values) value = 20 * std::round(value / 20);
  const DecayFit fit = fit_decay(std::array{Samples{stretch.time, stretch.values}}, {}).value_or(DecayFit{});
  EXPECT_NEAR(std::sqrt(fit.modes.at(0).estimate.pole.turn_squared), 0.45, 1e-5);
  EXPECT_NEAR(rms(fit.residuals), 20 / std::sqrt(12.0), 0.3);
}

TEST(Statistics, MatchesTheTablesOfStudentAndFisher) {
  EXPECT_NEAR(errors_in_95(1), 12.706, 1e-3);
  EXPECT_NEAR(errors_in_95(10), 2.228, 1e-3);
  EXPECT_NEAR(errors_in_95(1e6), 1.960, 1e-3);
  EXPECT_NEAR(f_tail(4.431, 4, 20), 0.01, 1e-4);
}

TEST(Statistics, NoiseWithAMemoryMakesAMeanLessSure) {
  const std::vector<double> mean(10000, 1e-4);
  EXPECT_NEAR(Noise{}.variance_of_sum(mean), 1e-4, 1e-12);
  EXPECT_NEAR((Noise{{0.5}, 0.75}.variance_of_sum(mean)), 3e-4, 1e-7);
}

TEST(WholePeriod, CarriesTheUncertaintyOfBothSides) {
  const auto joined = [](double above_decay, double below_turn_squared) {
    return whole_period({{above_decay, 250}, {0.01, 0, 0}}, {{40, below_turn_squared}, {0, 4, 0}});
  };
  const PoleEstimate whole = joined(9, 3400);
  const double by_above = joined(9.1, 3400).pole.decay - whole.pole.decay;
  const Pole by_below = joined(9, 3402).pole;
  EXPECT_NEAR(whole.reach[0] / (std::pow(by_above, 2) + std::pow(by_below.decay - whole.pole.decay, 2)), 1, 1e-5);
  EXPECT_NEAR(whole.reach[1] / std::pow(by_below.turn_squared - whole.pole.turn_squared, 2), 1, 2e-3);
}

}  // namespace
}  // namespace softsim
