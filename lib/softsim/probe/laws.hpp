#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "softsim/probe/tick_walker.hpp"
#include "softsim/scene/plant.hpp"

/// What a solver must do to be physical, whatever its ledgers say. docs/conservation.md derives the bounds.
namespace softsim {

/// The step under test. It is the solver's own, except where a test shows that a law can fail.
using StepFunction = q8::Fault (*)(const q8::Spring& spring, q8::State& state, const q8::Q8Vec& anchor);

q8::Fault solver_step(const q8::Spring& spring, q8::State& state, const q8::Q8Vec& anchor);

/// With a still anchor, a damped axis gains no more in a tick than rounding can give. Energies are in (Q8/tick)^2.
struct Passivity {
  bool is_stable = true;      ///< If not, the energy has no least value, and bounding it bounds nothing.
  std::int64_t ticks = 0;     ///< Off the clamp, counted for each damped axis. With none, the law says nothing.
  double gain_q8 = 0;         ///< In the tick that came nearest to its bound.
  double bound_q8 = 0;        ///< That tick's.
  double clamp_gain_q8 = 0;   ///< The most that one clamped tick gained. No bound covers it.
  double branch_gain_q8 = 0;  ///< Likewise for a change of sides.

  [[nodiscard]] bool holds() const { return is_stable && gain_q8 <= bound_q8; }
};

Passivity check_passivity(const q8::Spring& spring, StepFunction step = solver_step);

/// Without its damper, each branch keeps its energy to within rounding, and the least kick never dies.
struct Persistence {
  double drift = 0;  ///< The greatest change in the root of the energy, as a share of that root.
  double bound = 0;
  bool stops = false;

  [[nodiscard]] bool holds() const { return !stops && drift <= bound; }
};

Persistence check_persistence(const q8::Spring& spring, StepFunction step = solver_step);

/// Each tick of a run gives the same motion 100 km away, and the mirror image of it in a mirror. The y axis is not
/// mirrored where its two sides differ.
class Invariance {
 public:
  void add(const q8::Spring& spring, const TickView& view, StepFunction step = solver_step);

  [[nodiscard]] std::optional<std::int64_t> first_moved_tick() const { return moved_; }
  [[nodiscard]] std::optional<std::int64_t> first_mirrored_tick() const { return mirrored_; }
  [[nodiscard]] bool holds() const { return !moved_ && !mirrored_; }

 private:
  std::optional<std::int64_t> moved_;     ///< The first tick that translation changes.
  std::optional<std::int64_t> mirrored_;  ///< Likewise for mirroring.
};

/// How far a point trails an anchor that moves steadily along an axis. Negative if it runs ahead.
struct Lag {
  std::size_t axis = 0;
  double speed_m_s = 0;
  std::optional<double> predicted_m;  ///< Without rounding or the clamp. None if there is no stable spring.
  std::optional<double> measured_m;   ///< None if the speed is too great for the arithmetic.
  double clamp_share = 0;
};

inline constexpr std::array<double, 2> usual_speeds_m_s{1.4, 3};  ///< A walk and a run.

Lag measure_lag(const Plant& plant, std::size_t axis, double speed_m_s);

Json to_json(const Lag& lag);
Json to_json(const Invariance& invariance);

/// From the first tick that each change alters.
Json invariance_to_json(std::optional<std::int64_t> moved_tick, std::optional<std::int64_t> mirrored_tick);

/// `holds`, `passivity`, `undamped` and `lag`.
Json laws_report(const Plant& plant, std::span<const double> speeds_m_s);

}  // namespace softsim
