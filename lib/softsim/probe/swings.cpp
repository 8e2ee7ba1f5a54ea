#include "softsim/probe/swings.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "softsim/trace/recording.hpp"

namespace softsim {
namespace {

class WeightedMean {
 public:
  void add(double value, double peak) {
    sum_ += value * peak * peak;
    weight_ += peak * peak;
  }
  [[nodiscard]] std::optional<double> value() const {
    return weight_ > 0 ? std::optional(sum_ / weight_) : std::nullopt;
  }

 private:
  double sum_ = 0;
  double weight_ = 0;
};

/// Between sample `after` and the one before it.
double crossing_time(const Samples& motion, std::size_t after) {
  const double before = motion.values[after - 1];
  return std::lerp(motion.time_s[after - 1], motion.time_s[after], before / (before - motion.values[after]));
}

/// From a parabola through three means about the greatest sample. They are wider in a longer swing, to tame noise.
void find_peak(const Samples& motion, Swing& swing) {
  const std::span<const double> values = motion.values.subspan(swing.first, swing.end - swing.first);
  const auto greatest = std::ranges::max_element(values, {}, [](double value) { return std::abs(value); });
  const bool starts_at_rest =
      swing.first == 0 && greatest == values.begin() && values.size() > 1 && values[0] == values[1];
  const std::size_t top = starts_at_rest ? 1 : swing.first + static_cast<std::size_t>(greatest - values.begin());
  const std::size_t half = starts_at_rest ? 0 : values.size() / 16;
  const std::size_t width = 2 * half + 1;
  swing.top = top;
  swing.peak = std::abs(*greatest);
  swing.turns = top >= width + half && top + width + half < motion.size();
  if (!swing.turns) return;
  const auto mean_about = [&](std::size_t middle) {
    double sum = 0;
    for (const double value : motion.values.subspan(middle - half, width)) sum += value;
    return (swing.is_above ? sum : -sum) / static_cast<double>(width);
  };
  const double slope = (mean_about(top + width) - mean_about(top - width)) / 2;
  const double bend = 2 * mean_about(top) - mean_about(top + width) - mean_about(top - width);
  if (std::abs(slope) < bend && mean_about(top) > 0) swing.peak = mean_about(top) + slope * slope / (2 * bend);
}

void add_decrements(std::span<const Swing> swings, std::size_t apart, WeightedMean& half_decrement) {
  // A motion that starts within a swing may have missed its peak. That swing is used only for want of others.
  if (swings.size() > apart + 1 && !swings.front().turns) swings = swings.subspan(1);
  for (std::size_t later = apart; later < swings.size(); ++later) {
    if (!swings[later].turns) continue;
    half_decrement.add(std::log(swings[later - apart].peak / swings[later].peak) / static_cast<double>(apart),
                       swings[later].peak);
  }
}

}  // namespace

std::vector<Swing> find_swings(const Samples& motion, double least_peak) {
  std::vector<Swing> swings;
  for (std::size_t index = 0; index < motion.size(); ++index) {
    if (!(std::abs(motion.values[index]) >= least_peak) || motion.values[index] == 0) continue;
    const bool is_above = motion.values[index] > 0;
    if (swings.empty() || swings.back().is_above != is_above) swings.push_back({is_above, index});
    swings.back().end = index + 1;
  }
  for (Swing& swing : swings) {
    const auto is_inside = [&](std::size_t index) { return (motion.values[index] >= 0) == swing.is_above; };
    while (swing.first > 0 && is_inside(swing.first - 1)) --swing.first;
    while (swing.end < motion.size() && is_inside(swing.end)) ++swing.end;
    if (swing.first > 0) swing.start_s = crossing_time(motion, swing.first);
    if (swing.end < motion.size()) swing.end_s = crossing_time(motion, swing.end);
    find_peak(motion, swing);
  }
  // Noise crosses several times. The first crossing comes early and the last one late.
  for (std::size_t next = 1; next < swings.size(); ++next) {
    swings[next].start_s = swings[next - 1].end_s =
        (swings[next].start_s.value_or(0) + swings[next - 1].end_s.value_or(0)) / 2;
  }
  return swings;
}

bool CrossChecks::agree_with(const Mode& mode) const {
  return std::abs(zero_crossing_hz.value_or(mode.damped_hz) - mode.damped_hz) <= 0.05 * mode.damped_hz &&
         std::abs(log_decrement_zeta.value_or(mode.zeta) - mode.zeta) <= std::max(0.25 * mode.zeta, 0.005);
}

CrossChecks cross_check(std::span<const Samples> motions, double least_peak, bool sides_differ) {
  WeightedMean above_s;
  WeightedMean below_s;
  WeightedMean half_decrement;
  for (const Samples& motion : motions) {
    const std::vector<Swing> swings = find_swings(motion, least_peak);
    for (const Swing& swing : swings) {
      if (!swing.start_s || !swing.end_s) continue;
      (swing.is_above ? above_s : below_s).add(*swing.end_s - *swing.start_s, swing.peak);
    }
    add_decrements(swings, sides_differ ? 2 : 1, half_decrement);
  }
  CrossChecks checks{.half_period_above_s = above_s.value(), .half_period_below_s = below_s.value()};
  const double sum_s = above_s.value().value_or(0) + below_s.value().value_or(0);
  if (above_s.value() && below_s.value()) {
    checks.zero_crossing_hz = 1 / sum_s;
  } else if (sum_s > 0 && !sides_differ) {
    checks.zero_crossing_hz = 1 / (2 * sum_s);
  }
  const double step_s = median_step({motions[0].time_s.begin(), motions[0].time_s.end()});
  if (checks.zero_crossing_hz.value_or(0) * step_s > 0.2) return {};
  if (const std::optional<double> decrement = half_decrement.value()) {
    checks.log_decrement_zeta = *decrement / std::hypot(std::numbers::pi, *decrement);
  }
  return checks;
}

Json to_json(const CrossChecks& checks, const std::optional<PoleEstimate>& measured) {
  const bool compares = measured && (checks.zero_crossing_hz || checks.log_decrement_zeta);
  return {{"zero_crossing_hz", or_null(checks.zero_crossing_hz)},
          {"log_decrement_zeta", or_null(checks.log_decrement_zeta)},
          {"half_period_above_s", or_null(checks.half_period_above_s)},
          {"half_period_below_s", or_null(checks.half_period_below_s)},
          {"agree", compares ? Json(checks.agree_with(mode_of(measured->pole))) : Json()}};
}

std::array<std::optional<DecayFit>, 2> fit_sides(std::span<const Samples> motions, double least_peak) {
  constexpr std::size_t most_swings = 12;  // Of each motion. Every swing adds two parameters.
  std::array<std::vector<Samples>, 2> sides;
  for (const Samples& motion : motions) {
    std::vector<Swing> swings = find_swings(motion, least_peak);
    swings.resize(std::min(swings.size(), most_swings));
    for (const Swing& swing : swings) {
      // A swing can hide a crossing too slight to count. The samples beyond that are not of this side alone.
      const auto is_inside = [&](std::size_t index) { return (motion.values[index] >= 0) == swing.is_above; };
      std::size_t first = swing.top;
      std::size_t last = swing.top;
      while (first > 0 && is_inside(first)) --first;
      while (last + 1 < motion.size() && is_inside(last)) ++last;
      const Samples piece = motion.slice(first, last + 1);
      if (piece.size() >= 3) sides[swing.is_above ? 0 : 1].push_back(piece);
    }
  }
  return {fit_decay(sides[0], {}), fit_decay(sides[1], {})};
}

}  // namespace softsim
