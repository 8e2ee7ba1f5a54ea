#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "softsim/core/json.hpp"
#include "softsim/probe/axis.hpp"
#include "softsim/probe/decay_model.hpp"

/// A pole, in the terms that people use.
namespace softsim {

struct Mode {
  double natural_hz = 0;
  double damped_hz = 0;  ///< 0 if it is overdamped.
  double zeta = 0;
};

/// From a pole in seconds.
Mode mode_of(const Pole& pole);

/// A pole in seconds, and how well it is known.
struct PoleEstimate {
  Pole pole;

  /// The covariance of `decay` and `turn_squared` (each with itself, then one with the other), scaled so that a
  /// standard error is half of a 95% interval.
  std::array<double, 3> reach{};

  /// Whether it swings, with a damping ratio under 0.999.
  [[nodiscard]] bool rings() const;

  /// Half of the natural frequency's interval, as a share of that frequency.
  [[nodiscard]] double natural_reach() const;
};

/// Half a period of each of two poles that ring: their times add, and so do their logarithmic decrements.
PoleEstimate whole_period(const PoleEstimate& above, const PoleEstimate& below);

/// What the step would do without rounding.
struct Prediction {
  std::string_view status;   ///< "ok" if it rings; else "no spring", "unstable", "overdamped", "alternates every tick".
  std::optional<Pole> pole;  ///< None if it has no spring or is unstable.
};

Prediction predict(const Side& side, double rate_hz);

/// Of the whole period, where the sides differ. It then has a pole only if both turn.
Prediction predict(const Axis& axis, double rate_hz);

/// Each is null for nothing.
Json to_json(const std::optional<Mode>& mode);
Json to_json(const std::optional<Pole>& pole);

/// The mode, the figures that follow from it, and the 95% interval of each. The estimate rings.
Json to_json(const std::optional<PoleEstimate>& estimate);

}  // namespace softsim
