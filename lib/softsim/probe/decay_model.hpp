#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

/// Least squares of a sum of damped modes, each
///
///     exp(-decay t) (a cos(w t) + b sin(w t) / w),   with w^2 = turn_squared.
///
/// That is smooth through critical damping, where `turn_squared` changes sign, so a fit can cross it either way.
namespace softsim {

struct Pole {
  double decay = 0;         ///< Negative if it grows.
  double turn_squared = 0;  ///< The square of the damped angular frequency. Negative if it is overdamped.

  /// The damped angular frequency, or 0 if it is overdamped.
  [[nodiscard]] double turn() const { return std::sqrt(std::max(0.0, turn_squared)); }

  /// The decay of its slower part, if it is overdamped.
  [[nodiscard]] double slowest_decay() const { return decay - std::sqrt(std::max(0.0, -turn_squared)); }
};

/// Samples of unbroken free motion. Time rises from 0, in steps of about 1.
struct Stretch {
  std::vector<double> time;
  std::vector<double> values;
};

/// Stretches that share their poles and their offset. Each has its own a and b.
struct DecayProblem {
  std::vector<Stretch> stretches;
  bool has_offset = false;

  [[nodiscard]] std::size_t sample_count() const;
  [[nodiscard]] std::size_t parameter_count(std::size_t modes) const;

  /// With each stretch cut off after `time`.
  [[nodiscard]] DecayProblem until(double time) const;
};

struct DecaySolution {
  std::vector<Pole> poles;
  std::vector<double> weights;    ///< a and b, for each stretch and then each mode; then the offset, if there is one.
  std::vector<double> residuals;  ///< The samples less the model, stretch after stretch.
};

/// The best weights for fixed poles, which may be none.
DecaySolution fit_weights(const DecayProblem& problem, std::span<const Pole> poles);

/// The nearest minimum over poles and weights alike. Nothing if there are too few samples, or if it diverges.
std::optional<DecaySolution> refine(const DecayProblem& problem, std::span<const Pole> poles);

/// One mode's part in each sample.
std::vector<double> mode_curve(const DecayProblem& problem, const DecaySolution& solution, std::size_t mode);

/// How much each sample moves the estimate of each pole's `decay`, and then its `turn_squared`. Huge for one that the
/// samples do not decide.
std::vector<std::vector<double>> pole_sensitivities(const DecayProblem& problem, const DecaySolution& solution);

}  // namespace softsim
