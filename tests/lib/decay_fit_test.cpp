#include "softsim/probe/decay_fit.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace softsim {
namespace {

std::vector<double> damped_sinusoid(double decay, double turn, std::size_t count) {
  std::vector<double> samples;
  while (samples.size() < count) {
    const auto t = static_cast<double>(samples.size());
    samples.push_back(700 * std::exp(-decay * t) * std::cos(turn * t + 0.4));
  }
  return samples;
}

TEST(DecayFit, RecoversAClosedForm) {
  for (const double turn : {0.03, 0.45, 2.9}) {
    for (const double decay : {0.0, 0.002, 0.3}) {
      const DecayFit fit = fit_decay(damped_sinusoid(decay, turn, 500)).value_or(DecayFit{});
      EXPECT_NEAR(fit.turn, turn, 1e-8);
      EXPECT_NEAR(fit.decay, decay, 1e-8);
      EXPECT_LT(fit.residual_rms, 1e-6);
    }
  }
}

TEST(DecayFit, HoldsTheFrequencyOverHundredsOfRoundedPeriods) {
  std::vector<double> samples = damped_sinusoid(0.0005, 0.45, 4096);
  for (double& sample : samples) sample = 20 * std::round(sample / 20);
  const DecayFit fit = fit_decay(samples).value_or(DecayFit{});
  EXPECT_NEAR(fit.turn, 0.45, 1e-5);
  EXPECT_NEAR(fit.residual_rms, 20 / std::sqrt(12.0), 0.3);
}

TEST(DecayFit, GivesNothingForWhatDoesNotOscillate) {
  EXPECT_FALSE(fit_decay(std::vector<double>(50)));
  EXPECT_FALSE(fit_decay(damped_sinusoid(0.1, 0.5, least_fit_samples - 1)));
  std::vector<double> creep;
  creep.reserve(50);
  for (int t = 0; t < 50; ++t) creep.push_back(std::pow(0.9, t) + std::pow(0.5, t));
  EXPECT_FALSE(fit_decay(creep));
}

}  // namespace
}  // namespace softsim
