#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/probe/swings.hpp"
#include "softsim/probe/trial.hpp"
#include "softsim/scene/plant.hpp"

/// The frequency and damping that a spring delivers. docs/ringdown.md gives the protocol.
namespace softsim {

/// What a motion shows of one mode.
struct Reading {
  /// "ok", or why nothing was measured: "no spring", "unstable", "overdamped", "alternates every tick", "hit the
  /// clamp", "too small to measure", "poor fit" or "above half the tick rate".
  std::string_view status;
  std::optional<Pole> predicted;
  std::optional<PoleEstimate> measured;  ///< Only if the status is "ok".
  std::optional<double> residual;        ///< RMS of what the fit leaves, as a share of the motion's RMS.
};

/// Of a fit to a plant's trials. It has no prediction.
Reading plant_reading(const std::optional<DecayFit>& fit);

/// The two sides' readings, above and then below, as one whole period. It has no prediction.
Reading join_sides(const Reading& above, const Reading& below);

/// What a plant's ringdown and a signal's have in common.
struct Readings {
  Reading whole;
  std::vector<Reading> sides;  ///< Above and below where they differ, or else none.
  CrossChecks checks;

  [[nodiscard]] std::string_view method() const { return sides.empty() ? "fit" : "joined sides"; }

  /// That the cross-checks disagree with the fit, if they do.
  [[nodiscard]] std::vector<std::string> warnings() const;
};

Json to_json(const Readings& readings);

/// A `Trial` of a matched plant.
struct MatchedTrial {
  Protocol protocol = Protocol::release;
  double start_m_s = 0;
  std::vector<double> offset_m;  ///< From the start.

  [[nodiscard]] double sign() const { return offset_m[0] + start_m_s < 0 ? -1 : 1; }

  /// The greatest distance on that side.
  [[nodiscard]] double reach_m() const;
};

struct Ringdown {
  std::size_t axis = 1;
  std::optional<Mode> requested;
  Readings readings;
  std::vector<Trial> trials;                 ///< None if the prediction says that it does not ring.
  std::vector<MatchedTrial> matched_trials;  ///< In their place, for a matched plant.
};

struct RingdownOptions {
  std::string axis;      ///< x, y or z. By default y.
  std::string protocol;  ///< release or kick. By default a release, and a kick too if a side needs more samples.
  std::string side;      ///< positive, negative or both. By default positive, or both where the sides differ.
  std::optional<std::int64_t> amplitude_q8;
  std::optional<std::int64_t> kick_q8;
  std::optional<std::vector<std::int64_t>> amplitudes_q8;  ///< Measure from each too. Empty means a halving series.
  std::optional<std::int64_t> modes;                       ///< For a signal only. By default, as many as stand out.

  bool operator==(const RingdownOptions&) const = default;
};

Ringdown ringdown(const Plant& plant, const RingdownOptions& options);

/// The longest that any trial took to stay within 2% of its first swing. Nothing if one never does, or there is none.
std::optional<double> observed_settling_s(const Plant& plant, const Ringdown& result);

/// Without the trials.
Json to_json(const Ringdown& result);

/// The object that `ringdown --json` prints.
Json ringdown_report(const Plant& plant, const RingdownOptions& options);

}  // namespace softsim
