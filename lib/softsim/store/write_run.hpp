#pragma once

#include <filesystem>

#include "softsim/store/layout.hpp"

namespace softsim {

/// Runs `job` into a run file, and returns the findings. The file appears whole or not at all: on any error, or if
/// `progress` throws, an existing one is left as it was. Memory does not grow with the run.
Json write_run(const Job& job, const RunOptions& options, const std::filesystem::path& path, const Progress& progress);

}  // namespace softsim
