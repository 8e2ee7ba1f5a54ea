#pragma once

#include <filesystem>

#include "softsim/core/json.hpp"
#include "softsim/sim/job.hpp"
#include "softsim/store/run_file.hpp"

/// What a run file means.
namespace softsim {

/// The job that the file's scene and input describe. It reads from `file`, which must outlive it.
Job stored_job(RunFile& file);

/// The document at `path`. Throws if it is not JSON.
Json read_json(RunFile& file, const std::string& path);

/// Both are (row, point).
struct StoredRows {
  std::vector<q8::Q8Vec> anchors;
  std::vector<q8::State> states;
};

/// Whether each tick follows from the stored row before it: the run is not thinned, and its model is plain.
bool has_whole_rows(const RunFile& file, const Job& job);

/// `count` rows from row `first` on, of such a run.
StoredRows read_rows(RunFile& file, const Job& job, std::size_t first, std::size_t count);

/// The attributes, the resolved scene and the findings. It reads nothing else, so it takes no longer for a long run.
Json describe(RunFile& file);

/// The object that `info --json` prints, which is that one.
/// Throws if the content hash is wrong, since the findings could then be of another trajectory.
Json info_report(const std::filesystem::path& path, const Progress& progress);

}  // namespace softsim
