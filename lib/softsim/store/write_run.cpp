#include "softsim/store/write_run.hpp"

#include <nlohmann/json.hpp>

#include "softsim/core/output_file.hpp"
#include "softsim/store/run_file.hpp"
#include "softsim/store/write_file.hpp"

namespace softsim {

Json write_run(const Job& job, const RunOptions& options, const std::filesystem::path& path, const Progress& progress) {
  require_distinct(path, job.files);
  Json findings;
  const auto record = [&](FieldSink& sink) { findings = record_run(job, options, sink, progress); };
  write_file(path, run_file_kind, job.ticks, options.every, record, progress);
  return findings;
}

}  // namespace softsim
