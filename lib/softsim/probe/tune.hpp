#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "softsim/probe/deadzone.hpp"
#include "softsim/sim/job.hpp"

namespace softsim {

struct TuneOptions {
  /// It may name a plant, whose own behaviour is then the target. Its rate, firmness and seed are that plant's. Its
  /// other settings, and its clamp, are for the result. Its `frequency_hz` and `zeta` are not used.
  PlantOptions plant;
  std::optional<Signal> signal;  ///< A decay to match, in the place of a plant.
  InputOptions input;            ///< Or a recording, with `marker` and the settings' `follow`.
  std::string marker;
  std::vector<double> frequency_hz;  ///< One value, or the ends of a range. This and the next outrank all others.
  std::vector<double> zeta;
  std::string band;
  std::optional<double> to_rate_hz;
  std::optional<double> to_scale;        ///< For a model.
  std::optional<double> tolerance;       ///< Of a frequency that is one value, as a share. By default 0.03.
  std::optional<double> zeta_tolerance;  ///< Likewise. By default 0.1.
  std::optional<std::int64_t> max_states;
  std::filesystem::path output;              ///< Where to write the scene, if the result is within the target.
  std::vector<std::filesystem::path> files;  ///< That it may not replace.
  std::optional<double> max_lag_m;           ///< For a VR body.
  std::optional<double> percentile;          ///< Of the ticks, that must keep to it. By default 100.
  std::filesystem::path test;                ///< For a tissue: a recording that its spring is not fitted to.

  /// Whether it says anything that is only for tuning a spring or a model to a target.
  [[nodiscard]] bool has_spring_target() const {
    return signal || !marker.empty() || !frequency_hz.empty() || !zeta.empty() || !band.empty() || to_rate_hz ||
           to_scale || tolerance || zeta_tolerance || max_states;
  }
};

/// `reading`, with the span and the unit of time that `options.input` has, which loses them. The rate of the result is
/// also that of a signal that counts ticks.
SignalOptions take_signal_options(SignalOptions reading, TuneOptions& options);

/// The object that `tune --json` prints. docs/tune.md gives the method. For a scene of chains alone, it is
/// `model_tune_report`, for a VR body `vr_tune_report`, and for a tissue `tissue_tune_report`.
Json tune_report(const TuneOptions& options, const Progress& progress);

}  // namespace softsim
