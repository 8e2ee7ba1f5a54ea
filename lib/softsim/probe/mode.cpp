#include "softsim/probe/mode.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <numbers>

namespace softsim {
namespace {

using std::numbers::pi;
using Gradient = std::array<double, 2>;  ///< By `decay` and by `turn_squared`.

constexpr double unbounded = std::numeric_limits<double>::infinity();

double covariance(const PoleEstimate& estimate, const Gradient& a, const Gradient& b) {
  const auto& [decay, turn, both] = estimate.reach;
  return a[0] * b[0] * decay + a[1] * b[1] * turn + (a[0] * b[1] + a[1] * b[0]) * both;
}

/// A value with the ends of its interval.
struct Figure {
  double value = 0;
  double least = 0;
  double most = 0;

  /// Under a function that only rises or only falls.
  template <typename Function>
  [[nodiscard]] Figure through(const Function& function) const {
    return {function(value), std::min(function(least), function(most)), std::max(function(least), function(most))};
  }
};

Figure figure(const PoleEstimate& estimate, double value, const Gradient& gradient) {
  const double half = std::sqrt(std::max(0.0, covariance(estimate, gradient, gradient)));
  return {value, value - half, value + half};
}

double overshoot_of(double zeta) {
  if (std::abs(zeta) >= 1) return zeta > 0 ? 0 : unbounded;
  return std::exp(-pi * zeta / std::sqrt(1 - zeta * zeta));
}

}  // namespace

Mode mode_of(const Pole& pole) {
  const double natural = std::sqrt(std::max(0.0, pole.decay * pole.decay + pole.turn_squared));
  return {natural / (2 * pi), pole.turn() / (2 * pi), pole.decay / natural};
}

bool PoleEstimate::rings() const { return pole.turn_squared > 0 && std::abs(mode_of(pole).zeta) < 0.999; }

double PoleEstimate::natural_reach() const {
  const Gradient gradient{pole.decay, 0.5};
  return std::sqrt(covariance(*this, gradient, gradient)) / (pole.decay * pole.decay + pole.turn_squared);
}

PoleEstimate whole_period(const PoleEstimate& above, const PoleEstimate& below) {
  const auto half_period = [](const PoleEstimate& side) { return pi / std::sqrt(side.pole.turn_squared); };
  const double period = half_period(above) + half_period(below);
  PoleEstimate whole{{(above.pole.decay * half_period(above) + below.pole.decay * half_period(below)) / period,
                      4 * pi * pi / (period * period)}};
  for (const PoleEstimate* side : {&above, &below}) {
    const double share = half_period(*side) / period;
    const double share_slope = -share / (2 * side->pole.turn_squared);
    const Gradient decay{share, (side->pole.decay - whole.pole.decay) * share_slope};
    const Gradient turn{0, -2 * whole.pole.turn_squared * share_slope};
    whole.reach[0] += covariance(*side, decay, decay);
    whole.reach[1] += covariance(*side, turn, turn);
    whole.reach[2] += covariance(*side, decay, turn);
  }
  return whole;
}

Prediction predict(const Side& side, double rate_hz) {
  if (side.k == 0) return {"no spring", std::nullopt};
  if (!q8::is_stable(side.k, side.c)) return {"unstable", std::nullopt};
  const auto in_seconds = [&](double decay, double turn_squared) {
    return Pole{decay * rate_hz, turn_squared * rate_hz * rate_hz};
  };
  // The roots of z^2 - (2 - k - c) z + (1 - c).
  const double c = static_cast<double>(side.c) / q8::coefficient_one;
  const double mean = 1 - (static_cast<double>(side.k) / q8::coefficient_one + c) / 2;
  const double discriminant = mean * mean - (1 - c);
  const double spread = std::sqrt(std::abs(discriminant));
  const double decay = side.c == 0 ? 0 : -std::log(1 - c) / 2;
  if (discriminant < 0) return {"ok", in_seconds(decay, std::pow(std::atan2(spread, mean), 2))};
  if (mean < 0) return {"alternates every tick", in_seconds(-std::log(spread - mean), pi * pi)};
  return {"overdamped", in_seconds(decay, -std::pow(decay + std::log(mean + spread), 2))};
}

Prediction predict(const Axis& axis, double rate_hz) {
  const Prediction above = predict(axis.above, rate_hz);
  if (axis.is_symmetric()) return above;
  const Prediction below = predict(axis.below, rate_hz);
  Prediction whole{above.status == "ok" || below.status == "unstable" ? below.status : above.status, std::nullopt};
  if (above.pole && below.pole && above.pole->turn_squared > 0 && below.pole->turn_squared > 0) {
    whole.pole = whole_period({*above.pole}, {*below.pole}).pole;
  }
  return whole;
}

Json to_json(const std::optional<Mode>& mode) {
  if (!mode) return nullptr;
  return {{"natural_hz", mode->natural_hz}, {"damped_hz", mode->damped_hz}, {"zeta", mode->zeta}};
}

Json to_json(const std::optional<Pole>& pole) { return pole ? to_json(std::optional(mode_of(*pole))) : Json(); }

Json to_json(const std::optional<PoleEstimate>& estimate) {
  if (!estimate) return nullptr;
  const auto [decay, turn_squared] = estimate->pole;
  const double natural_squared = decay * decay + turn_squared;
  const double natural = std::sqrt(natural_squared);
  const double cubed = natural * natural_squared;
  const Figure zeta = figure(*estimate, decay / natural, {turn_squared / cubed, -decay / (2 * cubed)});
  // The envelope of a release starts at natural / turn, and has settled at 1/50.
  const double fall = std::log(50 * std::sqrt(natural_squared / turn_squared));
  const double by_fall = decay / (fall * fall * natural_squared);
  const Figure settling_rate =
      figure(*estimate, decay / fall, {1 / fall - by_fall * decay, by_fall * decay * decay / (2 * turn_squared)});

  const auto over = [](double top) { return [top](double value) { return value > 0 ? top / value : unbounded; }; };
  const auto in_hz = [](double turn) { return std::max(0.0, turn) / (2 * pi); };
  const auto root = [](double square) { return std::sqrt(std::max(0.0, square)); };
  const std::array<std::pair<const char*, Figure>, 7> figures{
      {{"natural_hz", figure(*estimate, natural, {decay / natural, 1 / (2 * natural)}).through(in_hz)},
       {"damped_hz", figure(*estimate, turn_squared, {0, 1}).through(root).through(in_hz)},
       {"zeta", zeta},
       {"quality_factor", zeta.through(over(0.5))},
       {"half_life_s", figure(*estimate, decay, {1, 0}).through(over(std::numbers::ln2))},
       {"overshoot", zeta.through(overshoot_of)},
       {"settling_time_s", settling_rate.through(over(1))}}};
  const auto bounded = [](double value) { return std::isfinite(value) ? Json(value) : Json(); };
  Json json;
  Json intervals;
  for (const auto& [name, each] : figures) {
    json[name] = bounded(each.value);
    intervals[name] = Json::array({bounded(each.least), bounded(each.most)});
  }
  json["intervals"] = std::move(intervals);
  return json;
}

}  // namespace softsim
