#pragma once

#include <filesystem>

#include "softsim/core/json.hpp"
#include "softsim/sim/simulate.hpp"
#include "softsim/store/run_file.hpp"

/// What a run file means.
namespace softsim {

/// The job that the file's scene and input describe. It reads from `file`, which must outlive it.
Job stored_job(RunFile& file);

/// The object that `info --json` prints: the attributes, the resolved scene and the findings.
/// Throws if the content hash is wrong, since the findings could then be of another trajectory.
Json info_report(const std::filesystem::path& path, const Progress& progress);

/// The object that `conservation --json` prints. `target` is a run file, a scene file or a preset.
/// A run's ledgers come from its stored trajectory. A thinned run lacks the rows for that, so it is verified and
/// replayed.
Json conservation_of(const std::string& target, const SceneOptions& settings, const InputOptions& input,
                     const q8::Engine& engine, const Progress& progress);

}  // namespace softsim
