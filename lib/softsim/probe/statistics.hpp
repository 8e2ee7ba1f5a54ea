#pragma once

#include <span>
#include <vector>

/// What turns a fit's residuals into error bars and tests.
namespace softsim {

double sum_of_squares(std::span<const double> values);

/// Each is 0 of none.
double rms(std::span<const double> values);
double greatest_magnitude(std::span<const double> values);

/// Half of the gap between the least and the greatest, of at least one.
double half_range(std::span<const double> values);

/// The RMS of Gaussian noise about 0, from the median, so that a few pops do not pass for it.
double robust_rms(std::vector<double> values);

/// The chance that Fisher's F, with these degrees of freedom, exceeds `ratio`.
double f_tail(double ratio, double numerator_freedom, double denominator_freedom);

/// How many standard errors make half of a 95% interval, by Student's t. `freedom` is 1 or more.
double errors_in_95(double freedom);

/// How many times greater the residuals' variance is where `weights` are large than it is overall. 1 unless that is
/// more than chance, by three standard errors.
double excess_where_weighed(std::span<const double> residuals, std::span<const double> weights);

/// Noise in which each sample is a weighted sum of those before it, plus something new.
struct Noise {
  std::vector<double> memory;  ///< The weights, the latest sample's first. Empty for white noise.
  double new_share = 1;        ///< Of the variance, what the samples before do not predict.

  /// What is new in each of `values`.
  [[nodiscard]] std::vector<double> whiten(std::span<const double> values) const;

  /// The variance of the sum of `weights` times this noise, where the noise has a variance of 1.
  [[nodiscard]] double variance_of_sum(std::span<const double> weights) const;
};

/// By the Yule-Walker equations, with as much memory as the Bayesian information criterion allows.
Noise fit_noise(std::span<const double> residuals);

}  // namespace softsim
