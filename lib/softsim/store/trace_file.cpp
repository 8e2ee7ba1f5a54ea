#include "softsim/store/trace_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "softsim/core/output_file.hpp"
#include "softsim/core/text.hpp"
#include "softsim/math/elementary.hpp"
#include "softsim/store/field_emitter.hpp"
#include "softsim/store/write_file.hpp"
#include "softsim/trace/recording.hpp"
#include "softsim/trace/report.hpp"

namespace softsim {
namespace {

constexpr FileKind trace_file_kind{"softsim-trace", 1, "trace", "softsim trace convert", false, Error::Kind::bad_input};

constexpr std::array<std::string_view, 6> mend_names{"missing_samples", "zero_frames",  "repeated_stamps",
                                                     "spike_samples",   "renormalised", "sign_flips"};
constexpr std::array mend_counts{&Mends::missing_samples, &Mends::zero_frames,  &Mends::repeated_stamps,
                                 &Mends::spike_samples,   &Mends::renormalised, &Mends::sign_flips};

/// Those in the span, and the three on each side that its ends and the leaps near them are judged by.
std::span<const Sample> kept_samples(const Trace& trace, const Tracker& tracker) {
  const std::vector<Sample>& all = tracker.samples;
  const auto first = std::ranges::lower_bound(all, trace.from_s, {}, &Sample::time_s);
  const auto end = std::ranges::upper_bound(all, trace.to_s, {}, &Sample::time_s);
  return {first - std::min<std::ptrdiff_t>(3, first - all.begin()), end + std::min<std::ptrdiff_t>(3, all.end() - end)};
}

Json source_of(const Trace& trace) {
  std::vector<std::string> warnings = trace.warnings;
  if (trace.low_pass_hz) {
    warnings.push_back(fmt::format("it was filtered at {:g} Hz when it was converted", *trace.low_pass_hz));
    for (const std::string& fault : faults_left_in(trace)) warnings.push_back("before the filter, " + fault);
  }
  Json skeleton = Json::array();
  for (const auto& [parent, rest] : trace.skeleton) {
    const auto& [p, q] = rest;
    skeleton.push_back({or_null(parent), p.x, p.y, p.z, q.x, q.y, q.z, q.w});
  }
  Json grips = Json::array();
  for (auto [tracker, column, changes_s] : trace.grips) {
    for (double& time_s : changes_s) time_s -= trace.from_s;
    grips.push_back({{"tracker", tracker}, {"column", column}, {"changes_s", changes_s}});
  }
  return {{"name", trace.name},
          {"format", trace.format},
          {"units", trace.units},
          {"axes", trace.axes},
          {"mapping", trace.mapping.empty() ? Json() : Json::parse(trace.mapping)},
          {"from_s", trace.from_s},
          {"low_pass_hz", or_null(trace.low_pass_hz)},
          {"breaks", trace.policy},
          {"max_gap_s", or_null(trace.max_gap_s)},
          {"synthetic", trace.synthetic},
          {"authored", trace.is_authored},
          {"rest_pose", trace.had_rest_pose && trace.from_s == 0},
          {"skeleton", std::move(skeleton)},
          {"grips", std::move(grips)},
          {"assumptions", trace.assumptions},
          {"warnings", warnings}};
}

void emit_trackers(const Trace& trace, FieldEmitter& out) {
  const auto tracker = labelled("tracker", tracker_names(trace));
  std::vector<std::string> names;
  std::vector<std::int64_t> has_rotation;
  std::vector<std::int64_t> samples;
  std::vector<std::int64_t> mended;
  std::vector<double> usual_step_s;
  std::vector<double> first_m;
  std::vector<double> norm_error;
  for (const Tracker& each : trace.trackers) {
    names.push_back(each.name_in_file);
    has_rotation.push_back(each.has_rotation ? 1 : 0);
    samples.push_back(std::ssize(kept_samples(trace, each)));
    for (const auto count : mend_counts) mended.push_back(static_cast<std::int64_t>(each.mends.*count));
    usual_step_s.push_back(each.usual_step_s);
    const Vec3 first = trace.from_s == 0 ? each.first_m : pose_at(each, trace.from_s).position_m;
    first_m.insert(first_m.end(), {first.x, first.y, first.z});
    norm_error.push_back(each.mends.worst_norm_error);
  }
  out.put_text("/trackers/name_in_file", {tracker}, names);
  out.put("/trackers/has_rotation", {tracker}, has_rotation);
  out.put("/trackers/samples", {tracker}, samples);
  out.put("/trackers/usual_step_s", {tracker}, usual_step_s, "s");
  out.put("/trackers/first_m", {tracker, labelled("xyz", axis_names)}, first_m, "m");
  out.put("/trackers/mended", {tracker, labelled("mend", mend_names)}, mended);
  out.put("/trackers/worst_norm_error", {tracker}, norm_error, "1");
}

void emit_samples(const Trace& trace, FieldEmitter& out, const Progress& progress) {
  std::size_t count = 0;
  for (const Tracker& each : trace.trackers) count += kept_samples(trace, each).size();
  const auto sample = numbered("sample", count);
  const auto times = out.declare<double>("/samples/time_s", {sample}, "s");
  const auto positions = out.declare<double>("/samples/position_m", {sample, labelled("xyz", axis_names)}, "m");
  const auto rotations =
      out.declare<double>("/samples/rotation", {sample, labelled("xyzw", std::array{"x", "y", "z", "w"})}, "1");
  double done = 0;
  for (const Tracker& each : trace.trackers) {
    for (std::span<const Sample> left = kept_samples(trace, each); !left.empty();) {
      progress("writing", done / static_cast<double>(count));
      const std::span<const Sample> lot = left.first(std::min<std::size_t>(left.size(), 65536));
      std::array<std::vector<double>, 3> values;
      for (const auto& [time_s, pose] : lot) {
        const auto& [p, q] = pose;
        values[0].push_back(time_s - trace.from_s);
        values[1].insert(values[1].end(), {p.x, p.y, p.z});
        values[2].insert(values[2].end(), {q.x, q.y, q.z, q.w});
      }
      out.append(times, values[0]);
      out.append(positions, values[1]);
      out.append(rotations, values[2]);
      left = left.subspan(lot.size());
      done += static_cast<double>(lot.size());
    }
  }
}

void read_skeleton(const JsonNode& list, Trace& trace) {
  if (list.list().empty()) return;
  for (const JsonNode& node : list.list(trace.trackers.size(), "one joint for each tracker")) {
    const std::vector<JsonNode> values = node.list(8, "a parent, a position and a quaternion");
    const auto value = [&](std::size_t index) { return values[index].number(); };
    RestJoint joint{.rest = {{value(1), value(2), value(3)}, {value(4), value(5), value(6), value(7)}}};
    if (!values[0].is_null()) joint.parent = static_cast<std::size_t>(values[0].integer());
    if (joint.parent >= trace.skeleton.size() ||
        !(std::abs(dot(joint.rest.rotation, joint.rest.rotation) - 1) < 0.01)) {
      node.reject("an earlier joint, and a rotation");
    }
    trace.skeleton.push_back(joint);
  }
}

void read_grips(const JsonNode& list, Trace& trace) {
  for (const JsonNode& node : list.list()) {
    const auto at = [&](const std::string& key) { return node.at(key, "Convert the recording again"); };
    GripButton& grip =
        trace.grips.emplace_back(GripButton{printable(at("tracker").text()), printable(at("column").text())});
    for (const JsonNode& time : at("changes_s").list()) grip.changes_s.push_back(time.number());
    if (!std::ranges::is_sorted(grip.changes_s)) at("changes_s").reject("times that never fall");
  }
}

void read_source(StoredFile& file, Trace& trace, TraceOptions& options) {
  const Json json = parse_json(file.document("/source"), file.place());
  const JsonNode source(json, file.place());
  const auto at = [&](const std::string& key) { return source.at(key, "Convert the recording again"); };
  trace.synthetic = at("synthetic").boolean();
  trace.is_authored = at("authored").boolean();
  trace.had_rest_pose = at("rest_pose").boolean();
  if (const auto skeleton = source.find("skeleton")) read_skeleton(*skeleton, trace);
  if (const auto grips = source.find("grips")) read_grips(*grips, trace);
  for (const JsonNode& line : at("assumptions").list())
    trace.assumptions.push_back("when it was converted, " + printable(line.text()));
  for (const JsonNode& line : at("warnings").list()) trace.warnings.push_back(printable(line.text()));
  if (options.breaks.empty()) options.breaks = at("breaks").text();
  if (!options.max_gap_s && !at("max_gap_s").is_null()) options.max_gap_s = at("max_gap_s").number();
}

void read_samples(StoredFile& file, std::size_t first, Tracker& tracker) {
  std::vector<double> times_s(tracker.samples.size());
  std::vector<Vec3> positions(times_s.size());
  std::vector<Quat> rotations(times_s.size());
  file.read("/samples/time_s", first, std::as_writable_bytes(std::span(times_s)));
  file.read("/samples/position_m", first, std::as_writable_bytes(std::span(positions)));
  file.read("/samples/rotation", first, std::as_writable_bytes(std::span(rotations)));
  for (std::size_t index = 0; index < times_s.size(); ++index) {
    const Quat& q = rotations[index];
    const bool follows = index == 0 || (times_s[index] > times_s[index - 1] && dot(q, rotations[index - 1]) >= 0);
    if (!follows ||
        !(std::abs(times_s[index]) <= most_duration_s && length(positions[index]) < 1e150 &&
          std::abs(dot(q, q) - 1) < 1e-9) ||
        !(tracker.has_rotation || q == Quat{})) {
      file.fail(fmt::format("sample {} is not a clean one", first + index));
    }
    tracker.samples[index] = {times_s[index], {positions[index], q}};
  }
}

std::vector<Tracker> read_trackers(StoredFile& file) {
  const std::size_t count = file.rows("/trackers/tracker");
  const std::size_t all = file.rows("/samples/time_s");
  if (count == 0 || count > most_trackers) file.fail("its number of trackers is out of range");
  require_room(static_cast<double>(all), 20 * file.bytes(), file.place());
  const std::vector<std::string> names = file.texts("/trackers/tracker", count);
  const std::vector<std::string> names_in_file = file.texts("/trackers/name_in_file", count);
  const auto has_rotation = file.numbers<std::int64_t>("/trackers/has_rotation", {count}, "");
  const auto samples = file.numbers<std::int64_t>("/trackers/samples", {count}, "");
  const auto usual_step_s = file.numbers<double>("/trackers/usual_step_s", {count}, "s");
  const auto first_m = file.numbers<double>("/trackers/first_m", {count, 3}, "m");
  const auto mended = file.numbers<std::int64_t>("/trackers/mended", {count, mend_names.size()}, "");
  const auto norm_error = file.numbers<double>("/trackers/worst_norm_error", {count}, "1");
  file.require("/samples/time_s", ElementType::float64, {all}, "s");
  file.require("/samples/position_m", ElementType::float64, {all, 3}, "m");
  file.require("/samples/rotation", ElementType::float64, {all, 4}, "1");
  if (std::set(names.begin(), names.end()).size() != count) file.fail("two trackers have one name");
  std::vector<Tracker> trackers;
  std::size_t first = 0;
  for (std::size_t index = 0; index < count; ++index) {
    const auto size = static_cast<std::size_t>(samples[index]);
    if (size == 0 || size > all - first || (index + 1 == count && size != all - first))
      file.fail("the trackers' samples do not add up");
    Tracker& tracker =
        trackers.emplace_back(Tracker{printable(names[index]),
                                      printable(names_in_file[index]),
                                      has_rotation[index] != 0,
                                      std::vector<Sample>(size),
                                      usual_step_s[index],
                                      {first_m[3 * index], first_m[3 * index + 1], first_m[3 * index + 2]}});
    for (std::size_t mend = 0; mend < mend_counts.size(); ++mend) {
      tracker.mends.*mend_counts.at(mend) = static_cast<std::size_t>(mended[index * mend_counts.size() + mend]);
    }
    tracker.mends.worst_norm_error = norm_error[index];
    read_samples(file, std::exchange(first, first + size), tracker);
  }
  return trackers;
}

Trace read_stored_trace(std::string bytes, const std::filesystem::path& path, TraceOptions options) {
  math::require_strict_arithmetic();
  StoredFile file(std::move(bytes), path.string(), trace_file_kind);
  const bool describes_file =
      options.frame_rate_hz || !(options.euler + options.angle_unit + options.map + options.map_json).empty();
  if (describes_file || !(options.units.empty() || options.units == "m") ||
      !(options.axes.empty() || options.axes == "openxr") || !(options.time_unit.empty() || options.time_unit == "s")) {
    throw Error(file.place(), "a converted trace is in seconds and metres, with openxr axes and its names settled",
                "Give those options to trace convert, with the original");
  }
  Trace trace{.name = printable(path.filename().string()),
              .format = std::string(trace_file_kind.format),
              .units = "m",
              .axes = "openxr"};
  trace.trackers = read_trackers(file);
  trace.frame_times_s = file.numbers<double>("/frames/time_s", {file.rows("/frames/time_s")}, "s");
  trace.duration_s = file.numbers<double>("/duration_s", {1}, "s")[0];
  file.require_intact(no_progress);
  const std::vector<double>& times_s = trace.frame_times_s;
  if (!(trace.duration_s > 0 && trace.duration_s <= most_duration_s) || !std::ranges::is_sorted(times_s) ||
      !std::ranges::all_of(times_s, [](double each) { return std::isfinite(each); }) || median_step(times_s) == 0) {
    file.fail("its times are out of range or out of order");
  }
  read_source(file, trace, options);
  condition(trace, options, file.place());
  return trace;
}

}  // namespace

void write_trace(const Trace& trace, const std::filesystem::path& path, const Progress& progress) {
  require_distinct(path, trace.other_files);
  if (std::ranges::count(std::array{".csv", ".tsv", ".txt", ".bvh", ".bsor", ".trc", ".json", ".glb", ".gltf", ".vrma"},
                         lower(path.extension().string())) > 0) {
    throw Error(path.string(), "a trace is written as HDF5", "Name it .h5");
  }
  std::vector<double> frames_s;
  for (const double time_s : trace.frame_times_s) {
    if (time_s >= trace.from_s && time_s <= trace.to_s) frames_s.push_back(time_s - trace.from_s);
  }
  if (median_step(frames_s) == 0) throw Error(trace.name, "the span holds under two frames", "Widen --from and --to");
  const auto record = [&](FieldSink& sink) {
    FieldEmitter out(sink, progress);
    const auto document = numbered("document", 1);
    out.put_text("/source", {document}, std::array{source_of(trace).dump()});
    out.put("/duration_s", {document}, std::vector{trace.to_s - trace.from_s}, "s");
    out.put("/frames/time_s", {numbered("frame", frames_s.size())}, frames_s, "s");
    emit_trackers(trace, out);
    emit_samples(trace, out, progress);
  };
  write_file(path, trace_file_kind, 0, 0, record, progress);
}

Trace parse_any_trace(std::string_view bytes, const std::filesystem::path& path, const TraceOptions& options) {
  return bytes.starts_with("\x89HDF") ? read_stored_trace(std::string(bytes), path, options)
                                      : parse_trace(bytes, path, options);
}

}  // namespace softsim
