#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "softsim/probe/decay_fit.hpp"

/// A motion about 0, taken one swing at a time.
namespace softsim {

/// The samples between two crossings of 0. As in the solver, 0 itself is above.
struct Swing {
  bool is_above = true;
  std::size_t first = 0;
  std::size_t end = 0;
  std::size_t top = 0;            ///< The sample furthest from 0.
  double peak = 0;                ///< A magnitude, interpolated if `turns`.
  bool turns = false;             ///< The peak has samples on both sides of it.
  std::optional<double> start_s;  ///< None if the motion starts within this swing.
  std::optional<double> end_s;    ///< None if it never crosses again.
};

/// They alternate in side. A crossing counts only if the motion goes on to reach `least_peak`.
std::vector<Swing> find_swings(const Samples& motion, double least_peak);

/// The textbook estimates, which use no fit. Each is missing if there are too few swings for it.
struct CrossChecks {
  std::optional<double> zero_crossing_hz;
  std::optional<double> log_decrement_zeta;
  std::optional<double> half_period_above_s;
  std::optional<double> half_period_below_s;

  /// Whether those that there are lie within 5% of its damped frequency, and 25% or 0.005 of its damping ratio.
  [[nodiscard]] bool agree_with(const Mode& mode) const;
};

/// Large swings count for more, as they do in a fit. If the sides may differ, only whole periods are compared.
/// With under five samples a period the peaks and crossings are lost between them, and there are no estimates.
CrossChecks cross_check(std::span<const Samples> motions, double least_peak, bool sides_differ);

/// With `agree`, which is null if there is nothing to compare.
Json to_json(const CrossChecks& checks, const std::optional<PoleEstimate>& measured);

/// One mode for the swings above 0 and one for those below, in that order. A swing takes in one sample on each side of
/// it, since a step's pair of coefficients ties the sample that chose it to both of its neighbours.
std::array<std::optional<DecayFit>, 2> fit_sides(std::span<const Samples> motions, double least_peak);

}  // namespace softsim
