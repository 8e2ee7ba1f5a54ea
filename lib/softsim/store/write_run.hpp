#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "softsim/core/output_file.hpp"
#include "softsim/store/layout.hpp"

namespace softsim {

/// None of these changes a byte of the file.
struct CheckpointOptions {
  std::optional<double> every_s;  ///< By the clock. Nothing for no checkpoints.
  bool resume = false;            ///< Go on from the output's checkpoint, if it has one.
  std::function<void(const std::string&)> warn;
  std::function<void(std::int64_t tick)> resumed;
};

/// Runs `job` into a run file, and returns the findings. The file appears whole or not at all: on any error, or if
/// `progress` throws, an existing one is left as it was. Memory does not grow with the run.
/// A checkpoint stays after anything but success or the refusal of its own run.
Json write_run(const Job& job, const RunOptions& options, const std::filesystem::path& path,
               const CheckpointOptions& checkpoints, const Progress& progress);

/// The same into the draft of `file`, for a run that is to be read and not kept.
Json draft_run(const Job& job, const RunOptions& options, const AtomicFile& file, const Progress& progress);

}  // namespace softsim
