// The fields that are known before a run starts: its scene, its springs, its events and its frames.
#include <functional>
#include <nlohmann/json.hpp>

#include "softsim/store/layout.hpp"

namespace softsim {
namespace {

/// The numbers that `pick` gives for each of `points`, end to end.
template <typename Pick>
auto gathered(const Model& model, const std::vector<std::size_t>& points, const Pick& pick) {
  std::vector<typename decltype(pick(model.points[0]))::value_type> values;
  for (const std::size_t point : points) std::ranges::copy(pick(model.points[point]), std::back_inserter(values));
  return values;
}

void emit_scene(const Job& job, const RunDimensions& d, FieldEmitter& out) {
  out.set_role(Field::Role::given);
  out.put_text("/scene", {d.document}, std::array{to_json(job.scene).dump()});
  out.put_text("/input/source", {d.document}, std::array{job.source});

  const Model& model = job.model;
  out.set_role(Field::Role::replayed);
  out.put_text("/input/name", {d.tracker}, d.tracker->labels);
  out.put_text("/points/name", {d.point}, d.point->labels);
  std::vector<std::string> solvers(model.points.size());
  std::ranges::transform(model.points, solvers.begin(),
                         [](const Point& point) { return solver_name(point.method.solver); });
  out.put_text("/points/solver", {d.point}, solvers);
  out.put<std::int64_t>("/points/q8_index", {d.q8_point}, {model.q8_points.begin(), model.q8_points.end()});

  const auto branch = labelled("branch", q8::branch_names);
  const auto of_q8 = [&](const auto& pick) { return gathered(model, model.q8_points, pick); };
  out.put("/points/k", {d.q8_point, branch}, of_q8([&](const Point& point) { return model.springs[point.slot].k; }),
          "1/1024");
  out.put("/points/c", {d.q8_point, branch}, of_q8([&](const Point& point) { return model.springs[point.slot].c; }),
          "1/1024");
  out.put("/points/k_uncapped", {d.q8_point, branch}, of_q8([](const Point& point) { return point.params.k; }),
          "1/1024");
  out.put("/points/c_uncapped", {d.q8_point, branch}, of_q8([](const Point& point) { return point.params.c; }),
          "1/1024");
  out.put("/points/clamp_units", {d.q8_point},
          of_q8([](const Point& point) { return std::array{point.params.clamp_units}; }), "unit");
  if (model.matched_points.empty()) return;

  const auto of_matched = [&](const auto& pick) { return gathered(model, model.matched_points, pick); };
  out.put<std::int64_t>("/points/matched_index", {d.matched_point},
                        {model.matched_points.begin(), model.matched_points.end()});
  out.put("/points/frequency_hz", {d.matched_point, branch},
          of_matched([](const Point& point) { return point.matched.frequency_hz; }), "Hz");
  out.put("/points/zeta", {d.matched_point, branch}, of_matched([](const Point& point) { return point.matched.zeta; }),
          "1");
  out.put("/points/clamp_m", {d.matched_point},
          of_matched([](const Point& point) { return std::array{point.matched.clamp_m}; }), "m");
}

void emit_frames(const Frames& frames, const RunDimensions& d, FieldEmitter& out) {
  const Dimensions frame{numbered("frame", frames.time_s().size())};
  out.set_role(Field::Role::given);
  out.put("/frames/time_s", frame, frames.time_s(), "s");
  out.put_text("/frames/mode", {d.document}, std::array{frames.mode()});
  out.put<std::int64_t>("/frames/max_steps", {d.document}, {frames.max_steps()});
  out.set_role(Field::Role::replayed);
  out.put("/frames/steps", frame, frames.steps(), "tick");
  out.put("/frames/dropped_ticks", frame, frames.dropped(), "tick");
}

void emit_events(const Job& job, FieldEmitter& out) {
  if (job.events.empty()) return;
  const Dimensions event{numbered("event", job.events.size())};
  const auto column = [&](const auto& pick) {
    std::vector<std::remove_cvref_t<std::invoke_result_t<decltype(pick), const Event&>>> values(job.events.size());
    std::ranges::transform(job.events, values.begin(), pick);
    return values;
  };
  out.set_role(Field::Role::given);
  out.put("/events/start_tick", event, column(std::mem_fn(&Event::start_tick)), "tick");
  out.put("/events/tick", event, column(std::mem_fn(&Event::tick)), "tick");
  out.put_text("/events/tracker", event, column([&](const Event& each) { return job.model.trackers[each.tracker]; }));
  out.put_text("/events/kind", event, column(std::mem_fn(&Event::kind)));
  out.put_text("/events/action", event, column(std::mem_fn(&Event::action)));
  out.put("/events/distance_m", event, column(std::mem_fn(&Event::distance_m)), "m");
  out.set_role(Field::Role::replayed);
}

}  // namespace

void emit_job(const Job& job, const RunDimensions& dimensions, FieldEmitter& out) {
  emit_scene(job, dimensions, out);
  emit_events(job, out);
  if (job.frames) emit_frames(*job.frames, dimensions, out);
}

}  // namespace softsim
