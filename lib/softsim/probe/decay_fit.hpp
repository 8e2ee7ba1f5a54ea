#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace softsim {

inline constexpr std::size_t least_fit_samples = 8;

/// x(t) = exp(-decay t) (a cos(turn t) + b sin(turn t)), with t in samples.
struct DecayFit {
  double decay = 0;  ///< Per sample.
  double turn = 0;   ///< Radians per sample, between 0 and pi.
  double residual_rms = 0;
  double signal_rms = 0;
};

/// The least-squares fit of one damped sinusoid to evenly spaced samples. It starts from the samples alone, never from
/// a prediction. Nothing if they do not oscillate, or are too few.
std::optional<DecayFit> fit_decay(std::span<const double> samples);

}  // namespace softsim
