#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "softsim/core/json.hpp"
#include "softsim/core/progress.hpp"

namespace softsim {

struct ExportOptions {
  /// csv, vectors (spec 9), glb or wav (spec 21). By default by the output's ending, and else csv.
  std::string format;
  std::string part;                            ///< Only this part.
  std::optional<std::int64_t> sample_rate_hz;  ///< For wav.
};

/// Writes every tick of a run, atomically, and returns the object that `export --json` prints. The run is verified
/// first: a port must not be held to numbers that the solver did not make.
Json export_run(const std::filesystem::path& run, const std::filesystem::path& output, const ExportOptions& options,
                const Progress& progress);

}  // namespace softsim
