#include "softsim/store/stored_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/trace.hpp"

namespace softsim {
namespace {

void read_scene(RunFile& file, Job& job) {
  const std::string text = file.document("/scene");
  try {
    job.scene = parse_scene(text, "/scene");
    job.model = compile(job.scene);
  } catch (const Error& error) {
    file.fail(fmt::format("its scene is not valid ({})", error.what()));
  }
  // Compared without regard to the order of keys.
  if (nlohmann::json::parse(text, nullptr, false) != nlohmann::json::parse(to_json(job.scene).dump())) {
    file.fail("its scene is not resolved");
  }
  job.scene.place = file.place();
}

void read_events(RunFile& file, Job& job) {
  if (!file.has_group("/events")) return;
  const std::size_t count = file.rows("/events/tick");
  const auto start_ticks = file.numbers<std::int64_t>("/events/start_tick", {count}, "tick");
  const auto ticks = file.numbers<std::int64_t>("/events/tick", {count}, "tick");
  const auto distances_m = file.numbers<double>("/events/distance_m", {count}, "m");
  const std::vector<std::string> trackers = file.texts("/events/tracker", count);
  const std::vector<std::string> kinds = file.texts("/events/kind", count);
  const std::vector<std::string> actions = file.texts("/events/action", count);
  const std::vector<std::string>& names = job.model.trackers;
  std::vector<Event> events;
  for (std::size_t index = 0; index < count; ++index) {
    const auto tracker = static_cast<std::size_t>(std::ranges::find(names, trackers[index]) - names.begin());
    const Event event{start_ticks[index], ticks[index], tracker, kinds[index], actions[index], distances_m[index]};
    if (tracker == names.size() || std::ranges::count(break_kinds, event.kind) == 0 ||
        (event.action != "hold" && event.action != "reseat") || event.start_tick < 0 || event.start_tick > event.tick ||
        event.tick < (events.empty() ? 1 : events.back().tick) || event.tick > job.ticks + 1) {
      file.fail(fmt::format("event {} is not one that a run can have", index));
    }
    events.push_back(event);
  }
  if (events.empty()) file.fail("/events holds no event");
  set_events(job, std::move(events));
}

void read_frames(RunFile& file, Job& job) {
  if (!file.has_group("/frames")) return;
  std::vector<double> time_s = file.numbers<double>("/frames/time_s", {file.rows("/frames/time_s")}, "s");
  const std::string mode = file.document("/frames/mode");
  const std::int64_t max_steps = file.numbers<std::int64_t>("/frames/max_steps", {1}, "")[0];
  if (mode != "fixed" && mode != "variable") file.fail("/frames/mode is " + in_quotes(mode));
  try {
    job.frames =
        std::make_shared<Frames>(std::move(time_s), mode == "variable", max_steps, job.model.rate_hz, "/frames");
  } catch (const Error& error) {
    file.fail(fmt::format("its frames are not valid ({})", error.what()));
  }
  if (job.frames->ticks() != job.ticks)
    file.fail(fmt::format("its frames give {} ticks, not {}", job.frames->ticks(), job.ticks));
}

void read_poses(RunFile& file, std::size_t trackers, std::int64_t first, std::span<Pose> poses) {
  std::vector<Vec3> positions(poses.size());
  std::vector<Quat> rotations(poses.size());
  file.read("/input/position_m", static_cast<std::size_t>(first), std::as_writable_bytes(std::span(positions)));
  file.read("/input/rotation", static_cast<std::size_t>(first), std::as_writable_bytes(std::span(rotations)));
  for (std::size_t index = 0; index < poses.size(); ++index) {
    const auto& [p, q] = poses[index] = {positions[index], rotations[index]};
    if (!std::ranges::all_of(std::array{p.x, p.y, p.z, q.x, q.y, q.z, q.w},
                             [](double value) { return std::isfinite(value); })) {
      file.fail(fmt::format("the input is not finite at tick {}", first + static_cast<std::int64_t>(index / trackers)));
    }
  }
}

}  // namespace

Json read_json(RunFile& file, const std::string& path) {
  Json json = Json::parse(file.document(path), nullptr, /*allow_exceptions=*/false);
  if (json.is_discarded()) file.fail(path + " is not JSON");
  return json;
}

Job stored_job(RunFile& file) {
  Job job;
  read_scene(file, job);
  job.ticks = file.attributes().ticks;
  job.source = file.document("/input/source");
  read_events(file, job);
  read_frames(file, job);
  if (const std::int64_t stated = file.attributes().format_version; stated != job.format_version()) {
    file.fail(fmt::format("its format version is {}, and what it holds is of {}", stated, job.format_version()));
  }
  const auto rows = static_cast<std::size_t>(job.ticks) + 1;
  const std::size_t trackers = job.model.trackers.size();
  file.require("/input/position_m", ElementType::float64, {rows, trackers, 3}, "m");
  file.require("/input/rotation", ElementType::float64, {rows, trackers, 4}, "1");
  job.read_input = [&file, trackers](std::int64_t first, std::span<Pose> poses) {
    read_poses(file, trackers, first, poses);
  };
  return job;
}

bool has_whole_rows(const RunFile& file, const Job& job) {
  return file.attributes().every == 1 && job.model.is_plain();
}

StoredRows read_rows(RunFile& file, const Job& job, std::size_t first, std::size_t count) {
  const std::size_t points = job.model.points.size();
  const auto read_vectors = [&](const std::string& path, std::string_view units) {
    file.require(path, ElementType::int64, {static_cast<std::size_t>(job.ticks) + 1, points, 3}, units);
    std::vector<q8::Q8Vec> vectors(count * points);
    file.read(path, first, std::as_writable_bytes(std::span(vectors)));
    if (!std::ranges::all_of(vectors, [](const q8::Q8Vec& v) { return q8::within(v, 2 * q8::most_magnitude); })) {
      file.fail(path + " holds a value that no run can reach");
    }
    return vectors;
  };
  StoredRows rows{read_vectors("/points/anchor_q8", "q8"), std::vector<q8::State>(count * points)};
  std::ranges::transform(
      read_vectors("/points/position_q8", "q8"), read_vectors("/points/velocity_q8", "q8/tick"), rows.states.begin(),
      [](const q8::Q8Vec& position, const q8::Q8Vec& velocity) { return q8::State{position, velocity}; });
  return rows;
}

Json describe(RunFile& file) {
  const RunFile::Attributes& attributes = file.attributes();
  Json json{{"file", printable(file.place())},
            {"format", run_file_kind.format},
            {"format_version", attributes.format_version},
            {"softsim_version", printable(attributes.softsim_version)},
            {"content_hash", attributes.content_hash}};
  const Json findings = read_json(file, "/probes/findings");
  if (!findings.is_object()) file.fail("/probes/findings is not a JSON object");
  json.update(findings);
  json.emplace("events", Json::array());
  json.emplace("frames", Json());
  json.emplace("adaptive", Json());
  json["resolved_scene"] = read_json(file, "/scene");
  return json;
}

Json info_report(const std::filesystem::path& path, const Progress& progress) {
  RunFile file(path);
  file.require_intact(progress);
  return describe(file);
}

}  // namespace softsim
