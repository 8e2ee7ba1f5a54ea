#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "softsim/core/progress.hpp"
#include "softsim/probe/mode.hpp"
#include "softsim/probe/statistics.hpp"

/// Damped modes, with error bars, from samples alone. A fit never starts from a prediction.
namespace softsim {

inline constexpr std::size_t least_fit_samples = 8;
inline constexpr std::size_t most_modes = 4;

/// Finite values at rising times, which may be uneven.
struct Samples {
  std::span<const double> time_s;
  std::span<const double> values;

  [[nodiscard]] std::size_t size() const { return values.size(); }
  [[nodiscard]] double duration_s() const { return time_s.back() - time_s.front(); }

  /// The values less `level`.
  [[nodiscard]] std::vector<double> about(double level) const;

  [[nodiscard]] Samples slice(std::size_t first, std::size_t end) const {
    return {time_s.subspan(first, end - first), values.subspan(first, end - first)};
  }
};

struct FittedMode {
  PoleEstimate estimate;
  double amplitude = 0;       ///< Its envelope at the first sample, if it rings.
  std::vector<double> curve;  ///< Its part in each sample.

  [[nodiscard]] double peak() const { return greatest_magnitude(curve); }

  /// Whether, in the last quarter of the samples, it covers under a tenth of its range.
  [[nodiscard]] bool settles() const;
};

struct DecayFit {
  std::vector<FittedMode> modes;  ///< At least one. Strongest first, by sum of squares, but hum and drift are last.
  double offset = 0;              ///< At the first sample, if it drifts.
  std::vector<double> residuals;
  std::size_t freedom = 0;  ///< Samples less parameters.
  double residual = 0;      ///< The residuals' RMS, as a share of the motion's about the offset.
  double misfit = 0;        ///< The same without white noise, and only until the first mode has fallen to 5%.
  double noise = 0;         ///< The RMS of the white part of the residuals.
  bool stands_out = false;  ///< Noise alone would not give so good a fit.
};

struct FitOptions {
  bool has_offset = false;
  std::size_t modes = 1;  ///< Up to `most_modes`. 0 means as many as stand out from the noise and from each other.
};

/// `motions` share their modes, and each has at least three samples. Nothing if the samples are too few or all alike,
/// or if no fit converges below half the sample rate.
std::optional<DecayFit> fit_decay(std::span<const Samples> motions, const FitOptions& options,
                                  const Progress& progress = no_progress);

}  // namespace softsim
