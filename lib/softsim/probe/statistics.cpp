#include "softsim/probe/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unsupported/Eigen/SpecialFunctions>

#include "softsim/trace/recording.hpp"

namespace softsim {

double sum_of_squares(std::span<const double> values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

double rms(std::span<const double> values) {
  return values.empty() ? 0 : std::sqrt(sum_of_squares(values) / static_cast<double>(values.size()));
}

double greatest_magnitude(std::span<const double> values) {
  double greatest = 0;
  for (const double value : values) greatest = std::max(greatest, std::abs(value));
  return greatest;
}

double half_range(std::span<const double> values) {
  const auto [least, greatest] = std::ranges::minmax(values);
  return (greatest - least) / 2;
}

double robust_rms(std::vector<double> values) {
  for (double& value : values) value = std::abs(value);
  return median(std::move(values)) / 0.6745;
}

double f_tail(double ratio, double numerator_freedom, double denominator_freedom) {
  constexpr double most_freedom = 10000;  // Past this, the continued fraction in betainc is cut short.
  if (!(ratio > 0)) return 1;
  const double above = std::min(numerator_freedom, most_freedom);
  const double below = std::min(denominator_freedom, most_freedom);
  return Eigen::numext::betainc(below / 2, above / 2, below / (below + above * ratio));
}

double errors_in_95(double freedom) {
  double least = 1.9;
  double most = 13;
  while (most - least > 1e-6) {
    const double middle = (least + most) / 2;
    (f_tail(middle * middle, 1, freedom) > 0.05 ? least : most) = middle;
  }
  return most;
}

double excess_where_weighed(std::span<const double> residuals, std::span<const double> weights) {
  const double total = sum_of_squares(weights);
  double variance = 0;
  double concentration = 0;
  for (std::size_t index = 0; index < weights.size(); ++index) {
    const double share = weights[index] * weights[index] / total;
    variance += share * residuals[index] * residuals[index];
    concentration += share * share;
  }
  const double excess = variance / std::pow(rms(residuals), 2);
  const double error = std::sqrt(2 * concentration);
  // The variance then rests on few samples, so it is taken one standard error high.
  return excess > 1 + 3 * error ? excess * (1 + error) : 1;
}

std::vector<double> Noise::whiten(std::span<const double> values) const {
  std::vector<double> white;
  for (std::size_t index = memory.size(); index < values.size(); ++index) {
    double value = values[index];
    for (std::size_t lag = 0; lag < memory.size(); ++lag) value -= memory[lag] * values[index - 1 - lag];
    white.push_back(value);
  }
  return white;
}

double Noise::variance_of_sum(std::span<const double> weights) const {
  // The weight of each new part is the filter run backwards. It runs on past the first sample, since the noise did not
  // start there.
  std::vector<double> filtered(weights.rbegin(), weights.rend());
  if (!memory.empty()) filtered.resize(2 * weights.size());
  for (std::size_t index = 0; index < filtered.size(); ++index) {
    for (std::size_t lag = 0; lag < std::min(memory.size(), index); ++lag) {
      filtered[index] += memory[lag] * filtered[index - 1 - lag];
    }
  }
  return new_share * sum_of_squares(filtered);
}

Noise fit_noise(std::span<const double> residuals) {
  const auto count = static_cast<double>(residuals.size());
  std::vector<double> covariances{sum_of_squares(residuals)};
  Noise noise;
  Noise best;
  double best_score = 0;
  for (std::size_t order = 1; order <= std::min<std::size_t>(20, residuals.size() / 8); ++order) {
    if (!(covariances[0] * noise.new_share > 0)) break;
    const std::span<const double> later = residuals.subspan(order);
    covariances.push_back(std::inner_product(later.begin(), later.end(), residuals.begin(), 0.0));
    double unexplained = covariances[order];
    for (std::size_t lag = 1; lag < order; ++lag) unexplained -= noise.memory[lag - 1] * covariances[order - lag];
    const double reflection = unexplained / (covariances[0] * noise.new_share);
    const std::vector<double> before = noise.memory;
    for (std::size_t lag = 1; lag < order; ++lag) noise.memory[lag - 1] -= reflection * before[order - 1 - lag];
    noise.memory.push_back(reflection);
    noise.new_share *= 1 - reflection * reflection;
    const double score = count * std::log(noise.new_share) + static_cast<double>(order) * std::log(count);
    if (score < best_score) {
      best_score = score;
      best = noise;
    }
  }
  return best;
}

}  // namespace softsim
