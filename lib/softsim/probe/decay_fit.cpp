#include "softsim/probe/decay_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>

#include "softsim/probe/matrix_pencil.hpp"
#include "softsim/trace/recording.hpp"

namespace softsim {
namespace {

using std::numbers::pi;

/// Of the greatest value. A residual under this may be just the rounding of the times and values as printed.
constexpr double negligible = 3e-6;

double cost(const DecaySolution& solution) { return sum_of_squares(solution.residuals); }

class Fitter {
 public:
  /// The problem is in steps, and in shares of the greatest value.
  Fitter(std::span<const Samples> motions, bool has_offset, const Progress& progress) : progress_(&progress) {
    problem_.has_offset = has_offset;
    step_s_ = median_step({motions[0].time_s.begin(), motions[0].time_s.end()});
    level_ = has_offset ? motions[0].values.back() : 0;
    for (const Samples& motion : motions) {
      for (const double value : motion.values) scale_ = std::max(scale_, std::abs(value - level_));
    }
    for (const Samples& motion : motions) {
      Stretch& stretch = problem_.stretches.emplace_back();
      for (const double time_s : motion.time_s) stretch.time.push_back((time_s - motion.time_s[0]) / step_s_);
      for (const double value : motion.values) stretch.values.push_back((value - level_) / scale_);
      duration_ = std::max(duration_, stretch.time.back());
    }
  }

  [[nodiscard]] std::optional<DecayFit> fit(std::size_t modes) const {
    if (!(scale_ > 0) || !std::isfinite(scale_)) return std::nullopt;
    const DecaySolution flat = fit_weights(problem_, {});
    std::optional<DecaySolution> latest = from_pencil(problem_, 1);
    if (!latest) return std::nullopt;
    DecaySolution chosen = *latest;
    while (latest->poles.size() < (modes == 0 ? most_modes : modes)) {
      if (modes == 0 && rms(latest->residuals) < negligible) break;
      std::optional<DecaySolution> next = with_one_more(*latest, modes == 0);
      if (!next && modes != 0) return std::nullopt;
      if (!next || (modes == 0 && !is_better(*next, *latest))) break;
      if (modes == 0) next = pruned(*next, *latest);
      if (modes != 0 || is_credible(*next, flat)) chosen = *next;
      latest = std::move(next);
    }
    DecayFit result = describe(chosen);
    result.stands_out = is_better(chosen, flat);
    return result;
  }

 private:
  static void keep_best(std::optional<DecaySolution>& best, std::optional<DecaySolution> other) {
    // Samples cannot tell a mode above half their rate from its alias.
    const auto is_alias = [](const Pole& pole) { return pole.turn_squared > 1.001 * pi * pi; };
    if (!other || std::ranges::any_of(other->poles, is_alias)) return;
    if (!best || cost(*other) < cost(*best)) best = std::move(other);
  }

  /// Over many periods, a slightly wrong frequency settles on a wrong minimum. So the window grows by stages.
  [[nodiscard]] std::optional<DecaySolution> follow(const DecayProblem& problem, PoleGuess guess) const {
    for (; guess.until < duration_; guess.until *= 3) {
      (*progress_)("fitting", guess.until / duration_);
      if (const auto early = refine(problem.until(guess.until), guess.poles)) guess.poles = early->poles;
    }
    return refine(problem, guess.poles);
  }

  /// Refines the guesses that explain the most of their own windows.
  [[nodiscard]] std::optional<DecaySolution> from_pencil(const DecayProblem& problem, std::size_t modes) const {
    std::vector<std::pair<double, PoleGuess>> guesses;
    for (PoleGuess& guess : pencil_guesses(problem, modes)) {
      const DecayProblem window = problem.until(guess.until);
      const double explained = cost(fit_weights(window, {})) - cost(fit_weights(window, guess.poles));
      if (std::isfinite(explained)) guesses.emplace_back(explained, std::move(guess));
    }
    std::ranges::stable_sort(guesses, std::ranges::greater(), [](const auto& each) { return each.first; });
    std::optional<DecaySolution> best;
    for (std::size_t index = 0; index < std::min<std::size_t>(guesses.size(), 3); ++index) {
      keep_best(best, follow(problem, guesses[index].second));
    }
    return best;
  }

  /// A weak mode shows best in what the others leave, and two close ones in a pencil of them all.
  [[nodiscard]] std::optional<DecaySolution> with_one_more(const DecaySolution& fewer, bool only_if_hinted) const {
    const std::size_t modes = fewer.poles.size() + 1;
    if (problem_.sample_count() < 4 * problem_.parameter_count(modes)) return std::nullopt;
    DecayProblem left = problem_;
    auto residual = fewer.residuals.begin();
    for (Stretch& stretch : left.stretches) {
      for (double& value : stretch.values) value = *residual++;
    }
    const std::optional<DecaySolution> extra = from_pencil(left, 1);
    const double gain = extra ? (cost(fewer) / cost(*extra) - 1) * static_cast<double>(freedom(fewer)) : 0;
    if (only_if_hinted && gain < 20) return std::nullopt;  // Well short of what `is_better` needs.
    std::optional<DecaySolution> best = from_pencil(problem_, modes);
    if (extra) {
      std::vector<Pole> poles = fewer.poles;
      poles.push_back(extra->poles[0]);
      keep_best(best, refine(problem_, poles));
    }
    return best;
  }

  /// A mode can gain a place just by leading the others out of a wrong minimum. Then they do as well without it.
  [[nodiscard]] DecaySolution pruned(const DecaySolution& more, const DecaySolution& fewer) const {
    std::vector<double> strengths;
    strengths.reserve(more.poles.size());
    for (std::size_t mode = 0; mode < more.poles.size(); ++mode)
      strengths.push_back(rms(mode_curve(problem_, more, mode)));
    std::vector<Pole> poles = more.poles;
    poles.erase(poles.begin() + (std::ranges::min_element(strengths) - strengths.begin()));
    const std::optional<DecaySolution> without = refine(problem_, poles);
    const bool is_enough = without && cost(*without) < 0.9 * cost(fewer) &&
                           (rms(without->residuals) < negligible || !is_better(more, *without));
    return is_enough ? *without : more;
  }

  [[nodiscard]] std::size_t freedom(const DecaySolution& solution) const {
    return problem_.sample_count() - problem_.parameter_count(solution.poles.size());
  }

  /// An F test on the whitened residuals. It allows for the search over frequencies, which is like one test a sample.
  [[nodiscard]] bool is_better(const DecaySolution& more, const DecaySolution& fewer) const {
    const Noise noise = fit_noise(more.residuals);
    const double left = sum_of_squares(noise.whiten(more.residuals));
    const double gained = sum_of_squares(noise.whiten(fewer.residuals)) - left;
    const auto added = static_cast<double>(freedom(fewer) - freedom(more));
    const auto spare = static_cast<double>(freedom(more));
    return f_tail((gained / added) / (left / spare), added, spare) * static_cast<double>(more.residuals.size()) < 1e-4;
  }

  /// Modes that overlap can imitate any one mode that is not quite linear. They count only if they leave just noise.
  [[nodiscard]] bool is_credible(const DecaySolution& solution, const DecaySolution& flat) const {
    // Two that nearly cancel imitate a decay that is not exponential, as under dry friction, and they do it exactly.
    const double whole = cost(flat);
    for (std::size_t mode = 0; mode < solution.poles.size(); ++mode) {
      const bool rings = solution.poles[mode].turn() * duration_ > pi;
      if (rings && sum_of_squares(mode_curve(problem_, solution, mode)) > 10 * whole) return false;
    }
    if (rms(solution.residuals) < negligible || fit_noise(solution.residuals).new_share > 0.9) return true;
    for (std::size_t second = 1; second < solution.poles.size(); ++second) {
      for (std::size_t first = 0; first < second; ++first) {
        const Pole& a = solution.poles[first];
        const Pole& b = solution.poles[second];
        if (std::abs(a.turn() - b.turn()) < 2 * (std::abs(a.decay) + std::abs(b.decay)) + 2 * pi / duration_)
          return false;
      }
    }
    return true;
  }

  /// The covariance allows for noise with a memory or of uneven size, but is never less than white noise would give.
  [[nodiscard]] std::array<double, 3> reach(const DecaySolution& solution, const Noise& noise,
                                            const std::vector<double>& decay, const std::vector<double>& turn) const {
    const double decay_variance = noise.variance_of_sum(decay);
    const double turn_variance = noise.variance_of_sum(turn);
    const double balance = std::sqrt(decay_variance / turn_variance);
    std::vector<double> sum(decay.size());
    std::ranges::transform(decay, turn, sum.begin(), [&](double a, double b) { return a + balance * b; });
    const double both = (noise.variance_of_sum(sum) - 2 * decay_variance) / (2 * balance);

    const auto spare = static_cast<double>(freedom(solution));
    const double scale =
        std::pow(errors_in_95(spare), 2) * cost(solution) / spare *
        std::max({1.0, sum_of_squares(decay) / decay_variance, sum_of_squares(turn) / turn_variance}) *
        std::max(excess_where_weighed(solution.residuals, decay), excess_where_weighed(solution.residuals, turn));
    return {scale * decay_variance / std::pow(step_s_, 2), scale * turn_variance / std::pow(step_s_, 4),
            scale * both / std::pow(step_s_, 3)};
  }

  /// Whether a mode is a drift of the level: it neither completes half a swing nor dies away.
  [[nodiscard]] bool is_drift(const FittedMode& mode) const {
    const Pole& pole = mode.estimate.pole;
    const double duration_s = duration_ * step_s_;
    return pole.turn_squared * duration_s * duration_s < pi * pi && !mode.settles();
  }

  /// The samples less their level: the offset and any drift, or for a motion that does not ring, where it ends.
  [[nodiscard]] std::vector<double> motion_of(const DecayFit& fit) const {
    std::vector<double> motion = fit.residuals;
    for (const FittedMode& mode : fit.modes) {
      if (&mode != fit.modes.data() && is_drift(mode)) continue;
      const double end = problem_.has_offset && !mode.estimate.rings() ? mode.curve.back() : 0;
      std::ranges::transform(motion, mode.curve, motion.begin(),
                             [&](double sum, double part) { return sum + part - end; });
    }
    return motion;
  }

  void judge_residuals(const Noise& noise, DecayFit& fit) const {
    const double slowest = fit.modes[0].estimate.pole.slowest_decay() * step_s_;
    const std::vector<double> motion = motion_of(fit);
    std::vector<double> early_motion;
    std::vector<double> early;
    std::size_t row = 0;
    for (const Stretch& stretch : problem_.stretches) {
      for (std::size_t index = 0; index < stretch.time.size(); ++index, ++row) {
        if (slowest * stretch.time[index] > 3 && index >= least_fit_samples) continue;
        early_motion.push_back(motion[row]);
        early.push_back(fit.residuals[row]);
      }
    }
    const double white = sum_of_squares(fit.residuals) * noise.new_share / static_cast<double>(fit.freedom);
    fit.noise = std::sqrt(white);
    fit.residual = rms(fit.residuals) / rms(motion);
    // Three standard errors of a sum of squares keep a few unlucky samples from counting as misfit.
    const auto count = static_cast<double>(early.size());
    const double expected = white * (count + 3 * std::sqrt(2 * count));
    fit.misfit = std::sqrt(std::max(0.0, sum_of_squares(early) - expected) / sum_of_squares(early_motion));
  }

  [[nodiscard]] DecayFit describe(const DecaySolution& solution) const {
    const auto rescaled = [&](std::vector<double> values) {
      for (double& value : values) value *= scale_;
      return values;
    };
    const Noise noise = fit_noise(solution.residuals);
    const std::vector<std::vector<double>> sensitivities = pole_sensitivities(problem_, solution);
    DecayFit fit{.residuals = rescaled(solution.residuals), .freedom = freedom(solution)};
    for (std::size_t mode = 0; mode < solution.poles.size(); ++mode) {
      const Pole& pole = solution.poles[mode];
      const double sine = pole.turn_squared > 0 ? solution.weights[2 * mode + 1] / std::sqrt(pole.turn_squared) : 0;
      fit.modes.push_back({{{pole.decay / step_s_, pole.turn_squared / (step_s_ * step_s_)},
                            reach(solution, noise, sensitivities[2 * mode], sensitivities[2 * mode + 1])},
                           scale_ * std::hypot(solution.weights[2 * mode], sine),
                           rescaled(mode_curve(problem_, solution, mode))});
    }
    double greatest = 0;
    for (const FittedMode& mode : fit.modes) greatest = std::max(greatest, is_drift(mode) ? 0 : mode.peak());
    std::ranges::stable_sort(fit.modes, std::ranges::greater(), [&](const FittedMode& mode) {
      // Given a long enough record, any hum outweighs the decay that it rides on.
      const bool is_hum = std::abs(mode.estimate.pole.decay) * duration_ * step_s_ < 0.1 && mode.peak() < greatest;
      return std::tuple(!is_drift(mode), !is_hum, sum_of_squares(mode.curve));
    });
    fit.offset = level_ + (problem_.has_offset ? scale_ * solution.weights.back() : 0);
    for (const FittedMode& mode : std::span(fit.modes).subspan(1))
      fit.offset += is_drift(mode) ? mode.curve.front() : 0;
    judge_residuals(noise, fit);
    return fit;
  }

  const Progress* progress_;
  DecayProblem problem_;
  double step_s_ = 0;
  double level_ = 0;
  double scale_ = 0;
  double duration_ = 0;
};

}  // namespace

std::vector<double> Samples::about(double level) const {
  std::vector<double> shifted(values.begin(), values.end());
  for (double& value : shifted) value -= level;
  return shifted;
}

bool FittedMode::settles() const {
  return half_range(std::span(curve).last(curve.size() / 4 + 1)) < 0.1 * half_range(curve);
}

std::optional<DecayFit> fit_decay(std::span<const Samples> motions, const FitOptions& options,
                                  const Progress& progress) {
  if (motions.empty()) return std::nullopt;
  return Fitter(motions, options.has_offset, progress).fit(options.modes);
}

}  // namespace softsim
