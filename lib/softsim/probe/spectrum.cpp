#include "softsim/probe/spectrum.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <numbers>
#include <unsupported/Eigen/FFT>

#include "softsim/trace/recording.hpp"

namespace softsim {
namespace {

using std::numbers::pi;

constexpr double least_line_hz = 0.75;
constexpr double most_line_hz = 10;
constexpr double least_line_m = 0.001;

/// The amplitude of the step from tick to tick, in each bin. Steps leave out the travel, which would swamp the rest.
std::vector<double> step_amplitudes(std::span<const double> path, std::size_t bins, Eigen::FFT<double>& fft) {
  const auto steps = static_cast<double>(path.size() - 1);
  std::vector<double> windowed(2 * bins);
  double mean = 0;
  for (std::size_t tick = 1; tick < path.size(); ++tick) {
    const double weight = 1 - std::cos(2 * pi * (static_cast<double>(tick) - 0.5) / steps);
    windowed[tick - 1] = weight;
    mean += weight * (path[tick] - path[tick - 1]) / steps;
  }
  for (std::size_t tick = 1; tick < path.size(); ++tick) windowed[tick - 1] *= path[tick] - path[tick - 1] - mean;
  std::vector<std::complex<double>> transform;
  fft.fwd(transform, windowed);
  std::vector<double> amplitudes(bins);
  for (std::size_t bin = 0; bin < bins; ++bin) amplitudes[bin] = 2 * std::abs(transform[bin]) / steps;
  return amplitudes;
}

/// A sine's amplitude over that of its steps.
double path_over_step(std::size_t bin, std::size_t bins) {
  return bin == 0 ? 0 : 0.5 / std::sin(pi * static_cast<double>(bin) / static_cast<double>(2 * bins));
}

void add_lines(const std::vector<double>& steps, Spectrum& spectrum) {
  const auto first = static_cast<std::size_t>(std::ceil(least_line_hz / spectrum.step_hz));
  const std::size_t end = std::min(static_cast<std::size_t>(most_line_hz / spectrum.step_hz), steps.size() - 1);
  if (first >= end) return;
  const std::span<const double> band = std::span(steps).subspan(first, end - first);
  const double least = std::max(std::ranges::max(band) / 2, 3 * median({band.begin(), band.end()}));
  for (std::size_t bin = first; bin + 1 < steps.size(); ++bin) {
    const double amplitude_m = steps[bin] * path_over_step(bin, steps.size());
    if (steps[bin] < least || steps[bin] <= steps[bin - 1] || steps[bin] < steps[bin + 1] ||
        amplitude_m < least_line_m) {
      continue;
    }
    const double shift = (steps[bin + 1] - steps[bin - 1]) / (2 * (2 * steps[bin] - steps[bin - 1] - steps[bin + 1]));
    spectrum.lines.push_back({spectrum.segments, (static_cast<double>(bin) + shift) * spectrum.step_hz, amplitude_m});
  }
}

}  // namespace

Spectrum spectrum_of(std::span<const double> path_m, double rate_hz) {
  const std::size_t steps = path_m.size() - 1;
  if (static_cast<double>(steps) < rate_hz || steps < 8) return {};
  const std::size_t length = std::min(steps, std::max<std::size_t>(8, static_cast<std::size_t>(4 * rate_hz)));
  const std::size_t bins = 2 * std::bit_ceil(length);
  const std::size_t segments = 1 + (2 * (steps - length) + length - 1) / length;
  Spectrum spectrum{rate_hz / static_cast<double>(2 * bins), static_cast<double>(length) / rate_hz, 0,
                    std::vector<double>(bins)};
  Eigen::FFT<double> fft;
  for (; spectrum.segments < segments; ++spectrum.segments) {
    const std::size_t first = spectrum.segments * (steps - length) / std::max<std::size_t>(1, segments - 1);
    const std::vector<double> amplitudes = step_amplitudes(path_m.subspan(first, length + 1), bins, fft);
    for (std::size_t bin = 0; bin < bins; ++bin) {
      spectrum.amplitude_m[bin] += std::pow(amplitudes[bin] * path_over_step(bin, bins), 2);
    }
    add_lines(amplitudes, spectrum);
  }
  for (double& amplitude : spectrum.amplitude_m) amplitude = std::sqrt(amplitude / static_cast<double>(segments));
  return spectrum;
}

}  // namespace softsim
