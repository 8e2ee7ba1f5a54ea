#include "softsim/store/stored_conservation.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "softsim/core/error.hpp"
#include "softsim/store/stored_run.hpp"
#include "softsim/store/verify.hpp"

namespace softsim {
namespace {

/// Sends a sink the stored trajectory of a run that has whole rows. The blocks have no poses or hashes.
void feed_stored_rows(RunFile& file, const Job& job, const Sink& sink, const Progress& progress) {
  const auto all_rows = static_cast<std::size_t>(job.ticks) + 1;
  for (std::size_t first = 0; first < all_rows; first += block_rows(job.model)) {
    progress("reading", static_cast<double>(first) / static_cast<double>(all_rows));
    const std::size_t count = std::min(block_rows(job.model), all_rows - first);
    const StoredRows rows = read_rows(file, job, first, count);
    sink({static_cast<std::int64_t>(first), count, {}, rows.anchors, rows.states, {}});
  }
}

Json stored_conservation_report(const std::filesystem::path& path, const ConservationOptions& options,
                                const Progress& progress) {
  RunFile file(path);
  const Job job = stored_job(file);
  read_json(file, "/input/source");
  if (!has_whole_rows(file, job)) {
    require_verified(file, options.engine, progress);
    const auto replay = [&](const Sink& sink) { simulate(job, options.engine, sink, progress); };
    return conservation_report(job, "replayed", options, replay, progress);
  }
  const auto feed = [&](const Sink& sink) { feed_stored_rows(file, job, sink, progress); };
  Json report = conservation_report(job, "stored", options, feed, progress);
  // A ledger that does not close says more than a mismatch does. But ledgers that close do not show that the anchors
  // follow from the input, or the metres from the integers.
  if (report["closes"].get<bool>()) require_verified(file, options.engine, progress);
  return report;
}

}  // namespace

Json conservation_of(const std::string& target, const SceneOptions& settings, const InputOptions& input,
                     const ConservationOptions& options, const Progress& progress) {
  if (RunFile::looks_like_one(target)) {
    if (settings != SceneOptions{} || !input.is_empty()) {
      throw Error(target, "a stored run has its own scene and input", "Leave out the options that set them");
    }
    return stored_conservation_report(target, options, progress);
  }
  Scene scene = load_scene(target, settings.profile);
  apply(settings, scene);
  return conservation_report(std::move(scene), input, options, progress);
}

}  // namespace softsim
