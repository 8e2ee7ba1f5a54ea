#include "softsim/sim/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>

#include "softsim/core/error.hpp"
#include "softsim/core/file.hpp"
#include "softsim/core/memory.hpp"
#include "softsim/core/text.hpp"
#include "softsim/sim/events.hpp"
#include "softsim/trace/report.hpp"
#include "softsim/trace/synthetic.hpp"

namespace softsim {
namespace {

template <typename Resolve>
void resolve_trackers(Scene& scene, const Resolve& resolve) {
  for (PointSpec& point : scene.points) point.follow = resolve(point.follow);
  for (BodySpec& body : scene.bodies) body.follow = resolve(body.follow);
}

const Tracker& tracker_for(const std::string& wanted, const Trace& trace, const std::string& place) {
  if (!wanted.empty()) {
    if (const Tracker* tracker = trace.find(wanted)) return *tracker;
    throw Error(place, "there is no tracker " + in_quotes(wanted), suggest(wanted, tracker_names(trace)));
  }
  for (const char* usual : {"hips", "head"}) {
    if (const Tracker* tracker = trace.find(usual)) return *tracker;
  }
  if (trace.trackers.size() == 1) return trace.trackers.front();
  if (std::ranges::count(trace.trackers, true, &Tracker::has_rotation) == 1) {
    return *std::ranges::find(trace.trackers, true, &Tracker::has_rotation);
  }
  throw Error(place, "there is no hips or head tracker to follow",
              "Name one with --follow. " + suggest("", tracker_names(trace)));
}

std::int64_t require_ticks(std::int64_t ticks, std::int64_t most) {
  if (ticks >= 1 && ticks <= most) return ticks;
  throw Error("--ticks", fmt::format("{} is out of range", ticks), fmt::format("Give 1 to {}", most));
}

std::int64_t ticks_of(const Trace& trace, double rate_hz, std::optional<std::int64_t> wanted,
                      const std::string& place) {
  const double duration_s = trace.to_s - trace.from_s;
  const double ticks = std::floor(duration_s * rate_hz + 0.001);
  if (ticks < 1) {
    throw Error(place, fmt::format("the recording lasts {:.3g} s, less than one tick at {} Hz", duration_s, rate_hz),
                "Check the unit of its time, or raise --rate");
  }
  if (wanted) return require_ticks(*wanted, static_cast<std::int64_t>(std::min<double>(ticks, most_ticks)));
  if (ticks > most_ticks) {
    throw Error(place, fmt::format("the recording lasts {:.3g} s, over {} ticks", duration_s, most_ticks),
                "Check the unit of its time, or give --ticks");
  }
  return static_cast<std::int64_t>(ticks);
}

void require_memory_for(const Scene& scene) {
  const std::size_t points = scene.points.size() + 6 * scene.bodies.size();
  require_memory(memory_for_points(scene), scene.place, counted(points, "point"), "Use fewer");
}

Job start_job(Scene scene, std::int64_t ticks) {
  Job job;
  job.model = compile(scene);
  if (const auto points = static_cast<double>(job.model.points.size());
      points * static_cast<double>(ticks + std::ssize(job.model.kicks)) > most_point_ticks) {
    throw Error(scene.place,
                fmt::format("{} points for {} ticks and {} is too much for one run", points, ticks,
                            counted(job.model.kicks.size(), "kick")),
                fmt::format("Keep points times ticks to {:.0e}: use fewer points, or give --ticks", most_point_ticks));
  }
  job.ticks = ticks;
  job.warnings = job.model.warnings;
  for (std::size_t point = 0; point < job.model.points.size(); ++point) {
    std::ranges::move(point_warnings(job.model.points[point], job.model.springs[point]),
                      std::back_inserter(job.warnings));
  }
  if (const std::size_t late = job.model.kicks.size() - job.model.kicks_in(1, ticks).size(); late > 0) {
    job.warnings.push_back(fmt::format("the run ends at tick {}, before {}", ticks, counted(late, "kick")));
  }
  if (!scene.file.empty()) job.files.push_back(scene.file);
  job.scene = std::move(scene);
  return job;
}

/// `place` names the trace in messages.
Job drive_with(Scene scene, const std::shared_ptr<const Trace>& loaded, const std::string& place,
               std::optional<std::int64_t> ticks) {
  const Trace& trace = *loaded;
  resolve_trackers(scene, [&](const std::string& wanted) { return tracker_for(wanted, trace, place).name; });
  const double rate_hz = scene.rate_hz;
  Job job = start_job(std::move(scene), ticks_of(trace, rate_hz, ticks, place));

  const Json source = describe(trace, job.model.trackers);
  job.source = source.dump();
  for (const Json& warning : source["warnings"]) job.warnings.push_back(warning.get<std::string>());

  std::vector<const Tracker*> followed(job.model.trackers.size());
  std::ranges::transform(job.model.trackers, followed.begin(),
                         [&](const std::string& name) { return trace.find(name); });
  for (const Point& point : job.model.points) {
    if (const Tracker& tracker = *followed[point.tracker];
        !tracker.has_rotation && point.offset_m.value_or(Vec3{}) != Vec3{}) {
      job.warnings.push_back(
          fmt::format("{}: {} has no rotation, so offset_m stays in world axes", point.name, tracker.name));
    }
  }
  set_events(job, events_of(trace, followed, rate_hz, job.ticks, place));
  job.read_input = [loaded, followed, rate_hz](std::int64_t first, std::span<Pose> poses) {
    for (std::size_t index = 0; index < poses.size(); ++index) {
      const std::int64_t tick = first + static_cast<std::int64_t>(index / followed.size());
      poses[index] = pose_at(*followed[index % followed.size()], time_of_row(*loaded, rate_hz, tick));
    }
  };
  return job;
}

}  // namespace

double memory_for_points(const Scene& scene) {
  const auto of_point = [](const std::string& name) { return 11000 + 36 * static_cast<double>(name.size()); };
  double bytes = 0;
  for (const PointSpec& point : scene.points) bytes += of_point(point.name);
  for (const BodySpec& body : scene.bodies) bytes += 6 * of_point(body.name);
  return bytes;
}

void set_events(Job& job, std::vector<Event> events) {
  job.events = std::move(events);
  std::vector<Reseat>& reseats = job.model.reseats;
  for (const Event& event : job.events) {
    if (event.action == "reseat") reseats.push_back({event.tick, event.tracker});
  }
  std::ranges::sort(reseats);
  reseats.erase(std::ranges::unique(reseats).begin(), reseats.end());
}

Job prepare(Scene scene, const InputOptions& options) {
  require_memory_for(scene);
  if (options.has_trace()) {
    const TraceParser parse = options.parse != nullptr ? options.parse : parse_trace;
    const auto read = options.loaded
                          ? nullptr
                          : std::make_shared<Trace>(parse(read_file(options.trace), options.trace, options.reading));
    Job job = drive_with(std::move(scene), read ? read : options.loaded,
                         options.trace.empty() ? "trace" : options.trace.string(), options.ticks);
    if (!options.trace.empty()) job.files.push_back(options.trace);
    const std::vector<std::filesystem::path>& others = (read ? *read : *options.loaded).other_files;
    job.files.insert(job.files.end(), others.begin(), others.end());
    for (Tracker& tracker : read ? std::span(read->trackers) : std::span<Tracker>()) {
      if (std::ranges::count(job.model.trackers, tracker.name) == 0) tracker.samples = std::vector<Sample>();
    }
    return job;
  }
  if (!options.ticks) {
    throw Error("", "nothing drives the scene",
                "Give a recording with --trace FILE, or --ticks N for anchors that stay still");
  }
  if (options.reading != TraceOptions{}) {
    throw Error("", "--units, --axes and the other options for reading describe a recording",
                "Give one with --trace FILE");
  }
  resolve_trackers(scene, [](const std::string& wanted) { return wanted.empty() ? "root" : wanted; });
  Job job = start_job(std::move(scene), require_ticks(*options.ticks, most_ticks));
  job.source = "null";
  job.read_input = [](std::int64_t /*first*/, std::span<Pose> poses) { std::ranges::fill(poses, Pose{}); };
  return job;
}

Job prepare_or_make_up(Scene scene, const InputOptions& options) {
  if (!options.is_empty()) return prepare(std::move(scene), options);
  require_memory_for(scene);
  return drive_with(std::move(scene), std::make_shared<Trace>(synthetic_trace({})),
                    "the synthetic trace, used for want of --trace", {});
}

}  // namespace softsim
