#include "softsim/probe/free_decay.hpp"

#include <algorithm>
#include <cmath>

#include "softsim/probe/statistics.hpp"
#include "softsim/trace/recording.hpp"

namespace softsim {
namespace {

/// One past the last sample that moves. The zeros after a snap would read as more damping than there was.
std::size_t end_of_motion(std::span<const double> values) {
  std::size_t end = values.size();
  while (end > 0 && values[end - 1] == values.back()) --end;
  return values.size() - end < 3 ? values.size() : std::max(end, least_fit_samples);
}

/// The sample after each flat top or bottom. A smooth peak, coarsely rounded, is flat too, but it is entered
/// and left by one least step.
std::vector<std::size_t> ends_of_clipping(std::span<const double> values) {
  const auto [least, greatest] = std::ranges::minmax(values);
  double least_step = greatest - least;
  for (std::size_t index = 1; index < values.size(); ++index) {
    if (values[index] != values[index - 1])
      least_step = std::min(least_step, std::abs(values[index] - values[index - 1]));
  }
  std::vector<std::size_t> ends;
  for (std::size_t first = 0, end = 0; first < values.size(); first = end) {
    while (end < values.size() && values[end] == values[first]) ++end;
    if (end - first < 3 || first == 0 || end == values.size()) continue;
    const double sharpest =
        std::max(std::abs(values[first] - values[first - 1]), std::abs(values[end] - values[first]));
    if ((values[first] == least || values[first] == greatest) && sharpest > 3.5 * least_step) ends.push_back(end);
  }
  return ends;
}

struct FirstSwing {
  std::size_t peak = 0;
  std::size_t falling = 0;  ///< Its last sample at 80% of the greatest distance from the level.
};

/// Medians of three keep a lone spike from passing for the swing.
FirstSwing first_large_swing(std::span<const double> raw, double level) {
  std::vector<double> values(raw.begin(), raw.end());
  for (std::size_t index = 1; index + 1 < raw.size(); ++index) {
    const auto [least, greatest] = std::minmax(raw[index - 1], raw[index + 1]);
    values[index] = std::clamp(raw[index], least, greatest);
  }
  const auto distance = [&](double value) { return std::abs(value - level); };
  const double large = 0.8 * distance(std::ranges::max(values, {}, distance));
  std::size_t index = 0;
  while (distance(values[index]) < large) ++index;
  const bool is_above = values[index] > level;
  FirstSwing swing{index, index};
  for (; index < values.size() && (values[index] > level) == is_above; ++index) {
    if (distance(values[index]) >= distance(values[swing.peak])) swing.peak = index;
    if (distance(values[index]) >= large) swing.falling = index;
  }
  return swing;
}

/// The RMS of any white noise on a smooth signal, from its third differences. Coarse samples make it too great, unless
/// most of them are at rest.
double noise_of(const Samples& samples) {
  std::vector<double> differences;
  for (std::size_t index = 3; index < samples.size(); ++index) {
    const std::span<const double> four = samples.values.subspan(index - 3, 4);
    differences.push_back(four[3] - 3 * four[2] + 3 * four[1] - four[0]);
  }
  return robust_rms(std::move(differences)) / std::sqrt(20.0);
}

/// Without its constant end, a brief motion lets the offset float far from where the signal is seen to rest. Then the
/// fit is made again about that level.
std::optional<DecayFit> tied_to(double level, const Samples& samples, DecayFit fit, std::size_t modes,
                                const Progress& progress) {
  const std::vector<double> values = samples.about(level);
  if (std::abs(fit.offset - level) <= 0.02 * greatest_magnitude(values)) return fit;
  std::optional<DecayFit> tied = fit_decay(std::array{Samples{samples.time_s, values}}, {false, modes}, progress);
  if (tied) tied->offset += level;
  return tied;
}

/// An F test of whether the samples that only `whole` has cost more than noise would.
bool fits_as_well(const DecayFit& whole, const DecayFit& late) {
  if (whole.residual < 1e-8) return true;
  const double late_cost = sum_of_squares(late.residuals);
  const auto added = static_cast<double>(whole.residuals.size() - late.residuals.size());
  const auto spare = static_cast<double>(late.freedom);
  return f_tail(((sum_of_squares(whole.residuals) - late_cost) / added) / (late_cost / spare), added, spare) > 0.01;
}

}  // namespace

FreeDecay find_free_decay(const Signal& signal, std::size_t wanted_modes, const Progress& progress) {
  const Samples all = Samples{signal.time_s, signal.values}.slice(0, end_of_motion(signal.values));
  const std::span<const double> ending = std::span(signal.values).last(signal.values.size() / 4);
  FreeDecay decay{.samples = all, .with_lead = all, .noise = noise_of({signal.time_s, signal.values})};
  decay.final_level = all.size() < signal.values.size() ? signal.values.back() : median({ending.begin(), ending.end()});
  const auto fit_from = [&](std::size_t first, std::size_t modes) {
    if (first + least_fit_samples > all.size()) return std::optional<DecayFit>();
    const Samples samples = all.slice(first, all.size());
    std::optional<DecayFit> fit = fit_decay(std::array{samples}, {true, modes}, progress);
    if (!fit || signal.values.size() - all.size() < least_fit_samples) return fit;
    fit = tied_to(decay.final_level, samples, std::move(*fit), modes, progress);
    if (fit) fit->misfit = fit->residual;  // A signal that stands quite still has no noise to excuse what is left.
    return fit;
  };

  const FirstSwing swing = signal.starts_by_choice ? FirstSwing{} : first_large_swing(all.values, decay.final_level);
  const std::vector<std::size_t> flats = ends_of_clipping(all.values);
  const std::size_t unclipped = flats.empty() ? 0 : flats.back();
  const std::size_t start = std::max(swing.falling, unclipped);
  decay.is_clipped = flats.size() > 1 || unclipped > swing.falling;  // One in the first swing may be a hold.
  decay.with_lead = all.slice(std::max(swing.peak, unclipped), all.size());
  decay.fit = fit_from(start, wanted_modes);
  if (start > 0 && !decay.is_clipped) {
    // With no more modes than the late fit has, or they would imitate the lead-in.
    std::optional<DecayFit> whole = fit_from(0, decay.fit ? decay.fit->modes.size() : wanted_modes);
    if (!decay.fit || (whole && fits_as_well(*whole, *decay.fit))) {
      decay.fit = std::move(whole);
      return decay;
    }
  }
  decay.samples = all.slice(start, all.size());
  return decay;
}

}  // namespace softsim
