#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/probe/axis.hpp"
#include "softsim/scene/plant.hpp"

/// The frequency and damping that a spring delivers. docs/probes.md gives the protocol.
namespace softsim {

struct Mode {
  double natural_hz = 0;
  double damped_hz = 0;  ///< 0 if it is overdamped.
  double zeta = 0;
};

/// One pair of coefficients, released from rest.
struct Release {
  /// "ok", or why nothing was measured: "no spring", "unstable", "overdamped", "alternates every tick", "hit the
  /// clamp", "too small to measure" or "poor fit".
  std::string_view status;
  std::optional<Mode>
      predicted;  ///< From the poles of the step without rounding. None if it has no spring or is unstable.
  std::optional<Mode> measured;  ///< Only if the status is "ok".
  q8::Q8 amplitude_q8 = 0;
  std::optional<double> residual;  ///< RMS of what the fit leaves, as a share of the motion's RMS.
  std::vector<double> offset_q8;   ///< The motion, tick by tick.
};

struct Ringdown {
  std::size_t axis = 1;
  std::optional<Mode> requested;
  std::string_view status;        ///< "ok" if every branch is.
  std::optional<Mode> predicted;  ///< Of the whole period.
  std::optional<Mode> measured;   ///< Of the whole period.
  std::vector<Release> branches;  ///< One, or above and below where they differ. Each is then measured alone.

  /// "fit" where one motion was fitted; "joined sides" where two one-sided springs stand in for a two-sided one.
  [[nodiscard]] std::string_view method() const { return branches.size() == 1 ? "fit" : "joined sides"; }
};

struct RingdownOptions {
  std::string axis = "y";
  std::optional<std::int64_t> amplitude_q8;  ///< By default 90% of the clamp, halved until the motion stays off it.
};

Ringdown ringdown(const Plant& plant, const RingdownOptions& options);

/// The motion is left out unless `with_motion`.
Json to_json(const Ringdown& result, bool with_motion);

/// The object that `ringdown --json` prints.
Json ringdown_report(const Plant& plant, const RingdownOptions& options);

}  // namespace softsim
