#pragma once

#include <array>
#include <complex>
#include <optional>
#include <string_view>

#include "softsim/probe/axis.hpp"
#include "softsim/scene/plant.hpp"

/// One axis whose anchor moves as a sine. Frequencies here are in cycles a tick, and under a half.
namespace softsim {

/// The point's motion over the anchor's, without rounding or the clamp. An axis whose sides differ counts as the spring
/// of its whole period, or failing that as the side that magnifies more.
class LinearResponse {
 public:
  LinearResponse(const Plant& plant, std::size_t axis);

  [[nodiscard]] bool is_stable() const { return is_stable_; }

  /// The softer side's stiffness, for each tick squared.
  [[nodiscard]] double least_stiffness() const { return least_stiffness_; }

  /// Whether the axis is one stable linear spring, or rings as one.
  [[nodiscard]] bool predicts() const { return predicts_; }

  [[nodiscard]] std::complex<double> at(double frequency) const;

  /// Where the gain is greatest between two frequencies.
  [[nodiscard]] double peak_between(double least, double most) const;

  /// The gain from which a drive counts as resonant: half of the peak's, but from 1.5 to 3.
  [[nodiscard]] double resonant_gain() const;

  /// In which the slowest free motion falls by a factor of e. Infinite if it does not fall.
  [[nodiscard]] double settling_ticks() const;

 private:
  struct Coefficients {
    double k = 0;
    double c = 0;
    double drag = 0;  ///< The part of `c` that acts on the world velocity, if it is matched.
  };

  void take_q8(const Axis& axis);
  void take_matched(const Plant& plant, std::size_t axis);

  std::array<Coefficients, 2> sides_;
  bool is_matched_;
  bool is_stable_ = true;
  bool predicts_ = true;
  double least_stiffness_ = 0;
};

struct Driven {
  /// "ok", or why nothing was measured: "unstable", "never settles" or "too small to measure". With "hit the clamp"
  /// the figures stand, but they are not the spring's alone.
  std::string_view status;
  q8::Q8 amplitude_q8 = 0;                       ///< Of the anchor.
  std::optional<std::complex<double>> response;  ///< The point's motion at the drive's frequency, over the anchor's.
  double peak_to_peak_q8 = 0;                    ///< Of the offset.
  double clamp_share = 0;
};

/// With no amplitude, it takes one that should swing the point half way to the clamp, and halves it if that is hit.
Driven drive(const Plant& plant, std::size_t axis, double frequency, std::optional<q8::Q8> amplitude_q8);

/// The peak-to-peak offset on x and on z over that on y, each driven alone by the same sine. Nothing for y, or where
/// either of the two was not measured clear of the clamp.
std::array<std::optional<double>, 3> excursion_ratios(const Plant& plant, double frequency);

}  // namespace softsim
