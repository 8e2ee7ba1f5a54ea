#pragma once

#include <filesystem>
#include <string>

#include "softsim/core/json.hpp"
#include "softsim/core/progress.hpp"

namespace softsim {

struct ExportOptions {
  std::string format;  ///< csv or vectors (spec 9). By default vectors if the output ends in .json, and else csv.
  std::string part;    ///< Only this point.
};

/// Writes every tick of a run, atomically, and returns the object that `export --json` prints. The run is verified
/// first: a port must not be held to numbers that the solver did not make.
Json export_run(const std::filesystem::path& run, const std::filesystem::path& output, const ExportOptions& options,
                const Progress& progress);

}  // namespace softsim
