#pragma once

#include <filesystem>
#include <memory>

#include "softsim/probe/trajectory.hpp"
#include "softsim/store/stored_run.hpp"

namespace softsim {

/// Every tick of a run, a block in memory at a time. One that is thinned or has a matched point is verified and
/// replayed. Any other is read as it stands, intact or not. `file` and `job` outlive the result.
Trajectory run_trajectory(RunFile& file, const Job& job, const Progress& progress);

/// Of a run file, or else of a table. A run that has changed since it was written gets a warning, since where it has
/// changed may be the question.
Trajectory open_trajectory(const std::filesystem::path& path, const Progress& progress);

}  // namespace softsim
