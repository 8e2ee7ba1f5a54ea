#include "softsim/softsim.hpp"

#include <nlohmann/json.hpp>

#include "softsim/core/parallel.hpp"
#include "softsim/store/trace_file.hpp"
#include "softsim/store/write_run.hpp"

namespace softsim {

std::string run(const std::string& scene, const std::filesystem::path& trace, const std::filesystem::path& output,
                const RunSettings& settings) {
  const RunOptions options{settings.every, {q8::find_kernel(settings.kernel), thread_count(settings.threads)}};
  if (settings.resume && output.empty()) throw Error("resume", "there is no output to resume", "Name the run file");
  Scene loaded = load_scene(scene);
  apply({.rate_hz = settings.rate_hz,
         .anchor = settings.anchor,
         .solver = settings.solver,
         .follow = settings.follow,
         .snap = settings.snap,
         .firmness = settings.firmness,
         .seed = settings.seed},
        loaded);
  const TraceOptions reading{.units = settings.units,
                             .axes = settings.axes,
                             .time_unit = settings.time_unit,
                             .frame_rate_hz = settings.frame_rate_hz,
                             .euler = settings.euler,
                             .angle_unit = settings.angle_unit,
                             .map = settings.map.string(),
                             .from_s = settings.from_s,
                             .to_s = settings.to_s,
                             .breaks = settings.breaks,
                             .max_gap_s = settings.max_gap_s,
                             .low_pass_hz = settings.low_pass_hz};
  const Job job = prepare(std::move(loaded),
                          {.trace = trace, .reading = reading, .ticks = settings.ticks, .parse = parse_any_trace});
  const Progress progress = settings.progress ? settings.progress : no_progress;
  if (output.empty()) return probe_run(job, options, progress).dump(2);
  return write_run(job, options, output, {settings.checkpoint_every_s, settings.resume}, progress).dump(2);
}

}  // namespace softsim
