#include "softsim/sim/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>

#include "softsim/core/error.hpp"
#include "softsim/core/file.hpp"
#include "softsim/core/text.hpp"
#include "softsim/scene/vr_scene.hpp"
#include "softsim/sim/binding.hpp"
#include "softsim/sim/events.hpp"
#include "softsim/sim/job_size.hpp"
#include "softsim/sim/vr_binding.hpp"
#include "softsim/trace/report.hpp"
#include "softsim/trace/synthetic.hpp"

namespace softsim {
namespace {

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

bool lacks_drive(const InputOptions& options) {
  return !options.has_trace() && !options.ticks && options.reading == TraceOptions{};
}

std::shared_ptr<Trace> read_trace(const InputOptions& options) {
  const TraceParser parse = options.parse != nullptr ? options.parse : parse_trace;
  return std::make_shared<Trace>(parse(read_file(options.trace), options.trace, options.reading));
}

/// A kick or a grab that is given by its time comes before the frame that holds that time.
void place_kicks(Scene& scene, const Frames& frames) {
  const auto tick_at = [&](double time_s) {
    return std::ranges::upper_bound(frames.time_s(), time_s + 1e-9) - frames.time_s().begin();
  };
  const auto place = [&](std::optional<std::array<double, 2>>& span_s, std::int64_t& tick, std::int64_t& end_tick) {
    if (!span_s) return;
    tick = tick_at((*span_s)[0]);
    end_tick = std::max(tick + 1, tick_at((*span_s)[1]));
    span_s.reset();
  };
  for (rig::Grab& grab : scene.rig.grabs) place(grab.span_s, grab.tick, grab.release_tick);
  for_each_span(scene.vr, [&](vr::Span& when) { place(when.span_s, when.tick, when.end_tick); });
  for (KickSpec& kick : scene.kicks) {
    if (!kick.time_s) continue;
    kick.tick = tick_at(*kick.time_s);
    kick.time_s.reset();
  }
  for (LevelEvent& event : scene.detail ? std::span(scene.detail->events) : std::span<LevelEvent>()) {
    if (event.time_s) event.tick = tick_at(*event.time_s) - 1;
    event.time_s.reset();
  }
}

void add_frame_warnings(Job& job) {
  const Frames& frames = *job.frames;
  if (frames.is_variable() && !job.model.q8_points.empty()) {
    job.warnings.push_back(fmt::format(
        "q8 has no time step, so with --variable-step its springs run as fast as the frames do. Their frequencies are "
        "given for {:g} Hz, and in this run they are {:.3g} times those, on average",
        job.model.rate_hz, static_cast<double>(job.ticks) / job.time_s(job.ticks) / job.model.rate_hz));
  }
  if (frames.dropped_ticks() > 0) {
    job.warnings.push_back(fmt::format("{:.4g} s of the input was dropped, in frames that needed over {}",
                                       static_cast<double>(frames.dropped_ticks()) / job.model.rate_hz,
                                       counted(static_cast<std::size_t>(frames.max_steps()), "step")));
  }
}

/// `input_ticks` is the input's length, which with frames may be unknown. `trace` may be null.
Job start_job(Scene scene, std::optional<std::int64_t> input_ticks, const InputOptions& options, const Trace* trace,
              std::vector<std::string>& assumptions) {
  Job job;
  std::int64_t ticks = input_ticks.value_or(0);
  std::vector<std::string> of_frames;
  if (options.has_frames()) {
    double duration_s = trace != nullptr ? trace->to_s - trace->from_s : HUGE_VAL;
    if (options.ticks) duration_s = static_cast<double>(ticks) / scene.rate_hz;
    job.frames = std::make_shared<Frames>(make_frames(options.frames, trace, duration_s, scene.rate_hz, of_frames));
    ticks = require_ticks(job.frames->ticks(), most_ticks);
    if (job.frames->is_variable()) place_kicks(scene, *job.frames);
    if (options.frames.is_file()) job.files.emplace_back(options.frames.source);
  }
  if (trace != nullptr && !scene.vr.empty()) {
    assumptions = take_grips(scene.vr, *trace, {trace->from_s, scene.rate_hz, job.frames}, ticks);
  }
  job.model = compile(scene);
  job.ticks = ticks;
  if (job.has_variable_steps()) require_free_steps(job.model, "--variable-step");
  if (!options.is_stepped) require_bounded_work(job, scene);
  job.warnings = job.model.warnings;
  std::ranges::move(of_frames, std::back_inserter(job.warnings));
  if (job.frames) add_frame_warnings(job);
  for (const Point& point : job.model.points) {
    std::ranges::move(point_warnings(point, job.model.adaptive), std::back_inserter(job.warnings));
  }
  if (const std::size_t late = job.model.kicks.size() - job.model.kicks_in(1, ticks).size(); late > 0) {
    job.warnings.push_back(fmt::format("the run ends at tick {}, before {}", ticks, counted(late, "kick")));
  }
  if (const auto late =
          std::ranges::count_if(job.model.bulk.orders, [&](const auto& each) { return each.tick > ticks; })) {
    job.warnings.push_back(fmt::format("the run ends at tick {}, before {} of the detail levels", ticks,
                                       counted(static_cast<std::size_t>(late), "event")));
  }
  if (!scene.file.empty()) job.files.push_back(scene.file);
  if (scene.model) job.files.push_back(scene.model->path);
  job.scene = std::move(scene);
  return job;
}

/// `place` names the trace in messages.
Job drive_with(Scene scene, const std::shared_ptr<const Trace>& loaded, const std::string& place,
               const InputOptions& options) {
  const Trace& trace = *loaded;
  const auto animation =
      options.animation.empty() ? nullptr : read_trace({.trace = options.animation, .parse = options.parse});
  const std::shared_ptr<const Binding> binding = bind_to_trace(scene, loaded, animation.get(), place);
  std::vector<std::string> assumptions;
  const double rate_hz = scene.rate_hz;
  Job job = start_job(std::move(scene), ticks_of(trace, rate_hz, options.ticks, place), options, &trace, assumptions);
  assumptions.insert(assumptions.begin(), binding->assumptions.begin(), binding->assumptions.end());
  if (animation) job.files.push_back(options.animation);

  std::vector<std::string> used = job.model.trackers;
  std::ranges::copy(binding->fitted.sources, std::back_inserter(used));
  Json source = describe(trace, used);
  for (const std::string& line : assumptions) source["assumptions"].push_back(line);
  job.source = source.dump();
  for (const Json& warning : source["warnings"]) job.warnings.push_back(warning.get<std::string>());
  std::ranges::copy(binding->fitted.warnings, std::back_inserter(job.warnings));

  std::vector<const Tracker*> followed(job.model.trackers.size());
  std::ranges::transform(job.model.trackers, followed.begin(),
                         [&](const std::string& name) { return &binding->tracker(name); });
  for (const Point& point : job.model.points) {
    if (const Tracker& tracker = *followed[point.tracker];
        !tracker.has_rotation && point.offset_m.value_or(Vec3{}) != Vec3{}) {
      job.warnings.push_back(
          fmt::format("{}: {} has no rotation, so offset_m stays in world axes", point.name, tracker.name));
    }
  }
  const RowClock time_of{trace.from_s, rate_hz, job.frames};
  // A humanoid's bones all have the breaks of its hips, which are reported once.
  const Tracker unbroken;
  std::vector<const Tracker*> reported = followed;
  for (std::size_t node = 0; job.scene.model && node < job.scene.rig.nodes.size(); ++node) {
    const std::string& bone = job.scene.rig.nodes[node].bone;
    const std::size_t tracker = job.model.chains.layout.mounts[node].tracker;
    if (tracker != rig::none && !bone.empty() && bone != "hips") reported[tracker] = &unbroken;
  }
  set_events(job, events_of(trace, reported, time_of, job.ticks, place));
  job.read_input = [binding, followed, time_of](std::int64_t first, std::span<Pose> poses) {
    for (std::size_t index = 0; index < poses.size(); ++index) {
      const std::int64_t tick = first + static_cast<std::int64_t>(index / followed.size());
      poses[index] = pose_at(*followed[index % followed.size()], time_of(tick));
    }
  };
  return job;
}

Job prepare_on_trace(Scene scene, const InputOptions& options) {
  const auto read = options.loaded ? nullptr : read_trace(options);
  Job job = drive_with(std::move(scene), read ? read : options.loaded,
                       options.trace.empty() ? "trace" : options.trace.string(), options);
  if (!options.trace.empty()) job.files.push_back(options.trace);
  const std::vector<std::filesystem::path>& others = (read ? *read : *options.loaded).other_files;
  job.files.insert(job.files.end(), others.begin(), others.end());
  for (Tracker& tracker : read ? std::span(read->trackers) : std::span<Tracker>()) {
    if (std::ranges::count(job.model.trackers, tracker.name) == 0) tracker.samples = std::vector<Sample>();
  }
  return job;
}

}  // namespace

void require_free_steps(const Model& model, std::string_view place) {
  if (!model.bulk.has_levels() || model.bulk.particles.empty()) return;
  throw Error(place, "particles with detail levels need ticks of one length", "Use the scene's own step");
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
  if (options.has_trace()) return prepare_on_trace(std::move(scene), options);
  if (!options.ticks && !options.frames.time_s && !options.frames.is_file()) {
    throw Error("", "nothing drives the scene",
                "Give a recording with --trace FILE, or --ticks N for anchors that stay still");
  }
  if (options.reading != TraceOptions{}) {
    throw Error("", "--units, --axes and the other options for reading describe a recording",
                "Give one with --trace FILE");
  }
  if (!options.animation.empty())
    throw Error("--animation", "it plays under a headset's recording", "Give one with --trace FILE");
  bind_to_nothing(scene);
  if (options.ticks) require_ticks(*options.ticks, most_ticks);
  std::vector<std::string> assumptions;
  Job job = start_job(std::move(scene), options.ticks, options, nullptr, assumptions);
  job.source = "null";
  job.read_input = [row = idle_row(job.model)](std::int64_t /*first*/, std::span<Pose> poses) {
    for (std::size_t index = 0; index < poses.size(); ++index) poses[index] = row[index % row.size()];
  };
  return job;
}

InputOptions with_trace_loaded(InputOptions options) {
  if (lacks_drive(options)) options.loaded = std::make_shared<Trace>(synthetic_trace({}));
  if (options.has_trace() && !options.loaded) options.loaded = read_trace(options);
  return options;
}

Job prepare_or_make_up(Scene scene, const InputOptions& options) {
  if (!lacks_drive(options)) return prepare(std::move(scene), options);
  require_memory_for(scene);
  return drive_with(std::move(scene), std::make_shared<Trace>(synthetic_trace({})),
                    "the synthetic trace, used for want of --trace", options);
}

}  // namespace softsim
