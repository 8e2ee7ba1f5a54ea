#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "softsim/probe/axis.hpp"

/// Setting one axis in motion, and watching it ring down.
namespace softsim {

/// A swing smaller than this shows the rounding, not the spring.
inline constexpr q8::Q8 least_amplitude_q8 = 16;

enum class Protocol : std::uint8_t {
  release,  ///< From rest, off the anchor.
  kick,     ///< From the anchor, with a speed.
};

struct TrialPlan {
  Protocol protocol = Protocol::release;
  q8::Q8 sign = 1;                     ///< The side of the first swing.
  std::optional<q8::Q8> amplitude_q8;  ///< Of that swing. By default 90% of the clamp, lowered to stay off it.
  std::optional<q8::Q8> kick_q8;       ///< A speed, in place of an amplitude.
};

struct Trial {
  Protocol protocol = Protocol::release;
  AxisState start;
  std::vector<q8::Q8> offset_q8;  ///< From the start until it stands still, or should long since have faded.
  bool hit_clamp = false;

  /// The greatest distance that it reached on the side of `sign`, or 0.
  [[nodiscard]] q8::Q8 reach(q8::Q8 sign) const;

  [[nodiscard]] q8::Q8 sign() const { return start.offset + start.velocity < 0 ? -1 : 1; }
};

/// The tick from which the trial's own motion stays within 2% of its first swing. Nothing if it never does, or takes
/// over a million ticks to show it.
std::optional<std::int64_t> observed_settling_ticks(const Axis& axis, const Trial& trial);

/// Both sides of `axis` are stable springs.
Trial run_trial(const Axis& axis, const TrialPlan& plan);

}  // namespace softsim
