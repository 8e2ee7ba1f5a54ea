#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "softsim/core/json.hpp"
#include "softsim/core/progress.hpp"
#include "softsim/trace/trace.hpp"

/// A made-up person with a head, a chest, hips and two hands, who starts from standing and travels along -Z.
/// It is for demonstrations and tests: it is smooth and periodic, as no real recording is.
namespace softsim {

struct SyntheticOptions {
  std::vector<std::string> motions{"walk", "run", "jump", "stop"};  ///< In order. Each blends in over half a second.
  double seconds = 6;                                               ///< Of each motion.
  double rate_hz = 90;
};

/// Writes the trace as CSV, atomically. A column of ones called `synthetic` labels it.
/// Returns the object that `trace generate --json` prints.
Json write_synthetic_trace(const SyntheticOptions& options, const std::filesystem::path& path,
                           const Progress& progress = no_progress);

/// What reading that file gives.
Trace synthetic_trace(const SyntheticOptions& options);

}  // namespace softsim
