#include "softsim/store/write_run.hpp"

#include <nlohmann/json.hpp>

#include "softsim/store/checkpoint.hpp"
#include "softsim/store/run_file.hpp"
#include "softsim/store/write_file.hpp"

namespace softsim {
namespace {

FileKind kind_for(const Job& job) {
  FileKind kind = run_file_kind;
  kind.version = job.format_version();
  return kind;
}

}  // namespace

Json write_run(const Job& job, const RunOptions& options, const std::filesystem::path& path,
               const CheckpointOptions& checkpoints, const Progress& progress) {
  require_distinct(path, job.files);
  Checkpoint checkpoint(path, job, options.every, checkpoints);
  Json findings;
  const auto record = [&](FileSink& sink) {
    if (options.engine.threads > 1) sink.write_aside();
    findings = record_run(job, options, sink, progress,
                          {[&] { return checkpoint.start(sink, progress); },
                           [&](const Block& block, Midpoint& midpoint) { checkpoint.reach(block, midpoint, sink); }});
  };
  try {
    write_file(path, kind_for(job), job.ticks, options.every, record, progress);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::bad_input) checkpoint.abandon();
    throw;
  }
  checkpoint.discard();
  return findings;
}

Json draft_run(const Job& job, const RunOptions& options, const AtomicFile& file, const Progress& progress) {
  Json findings;
  write_draft(file, kind_for(job), job.ticks, options.every,
              [&](FileSink& sink) { findings = record_run(job, options, sink, progress); });
  return findings;
}

}  // namespace softsim
