#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "softsim/core/progress.hpp"
#include "softsim/scene/plant.hpp"
#include "softsim/sim/job.hpp"

namespace softsim {

/// In the middle of the band of walking and running.
inline constexpr double usual_drive_hz = 2.5;

struct ResponseOptions {
  std::string axis;              ///< x, y or z. By default y.
  std::optional<double> min_hz;  ///< By default the range spans the resonance and a person's strides.
  std::optional<double> max_hz;
  std::optional<std::int64_t> steps;         ///< How many frequencies, in equal ratios.
  std::optional<std::int64_t> amplitude_q8;  ///< Of the anchor. By default each frequency gets its own.
  std::optional<double> drive_hz;            ///< At which the axes' excursions are compared.
};

/// The object that `response --json` prints. With a trace in `input`, it compares the plant with that recording.
Json response_report(const PlantOptions& plant, const InputOptions& input, const ResponseOptions& options,
                     const Progress& progress);

}  // namespace softsim
