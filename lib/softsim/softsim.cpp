#include "softsim/softsim.hpp"

#include <nlohmann/json.hpp>

#include "softsim/core/parallel.hpp"
#include "softsim/store/write_run.hpp"

namespace softsim {

std::string run(const std::string& scene, const std::filesystem::path& trace, const std::filesystem::path& output,
                const RunSettings& settings) {
  const RunOptions options{settings.every, {q8::find_kernel(settings.kernel), thread_count(settings.threads)}};
  Scene loaded = load_scene(scene);
  apply({.rate_hz = settings.rate_hz,
         .anchor = settings.anchor,
         .solver = settings.solver,
         .follow = settings.follow,
         .snap = settings.snap,
         .firmness = settings.firmness,
         .seed = settings.seed},
        loaded);
  const TraceOptions reading{.units = settings.units, .axes = settings.axes, .time_unit = settings.time_unit};
  const Job job = prepare(std::move(loaded), {.trace = trace, .reading = reading, .ticks = settings.ticks});
  const Progress progress = settings.progress ? settings.progress : no_progress;
  return (output.empty() ? probe_run(job, options, progress) : write_run(job, options, output, progress)).dump(2);
}

}  // namespace softsim
