#include "softsim/store/layout.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "softsim/core/error.hpp"
#include "softsim/store/row_fields.hpp"

namespace softsim {
namespace {

void require_every(std::int64_t every) {
  if (every < 1) throw Error("--every", fmt::format("{} is out of range", every), "Give 1 or more");
}

void require_storable(const Job& job, std::int64_t every) {
  if (const double bytes = run_bytes(job, every); bytes > 1e12) {
    throw Error(job.scene.place,
                fmt::format("the run would hold {:.1f} TB before compression, and the limit is 1", bytes / 1e12),
                "Store less with --every or --ticks");
  }
}

std::vector<std::string> names_of(const Model& model, const std::vector<std::size_t>& points) {
  std::vector<std::string> names(points.size());
  std::ranges::transform(points, names.begin(), [&](std::size_t point) { return model.points[point].name; });
  return names;
}

std::vector<std::string> point_names(const Model& model) {
  std::vector<std::string> names(model.points.size());
  std::ranges::transform(model.points, names.begin(), &Point::name);
  return names;
}

Measurements emit_replay(const Job& job, const RunOptions& options, const RunDimensions& dimensions, FieldEmitter& out,
                         bool has_analysis, const Progress& progress, const Relay& relay = {}) {
  emit_job(job, dimensions, out);
  RowFields rows(job, options.every, dimensions, has_analysis, out);
  Measurements measurements =
      simulate_and_measure(job, options.engine, [&](const Block& block) { rows.add(block); }, progress, relay);
  emit_vr_events(job.model.vr, measurements.vr.events, dimensions, out);
  emit_bulk_events(job.model.bulk, measurements.bulk, out);
  emit_measurements(job.model, measurements, dimensions, out);
  return measurements;
}

}  // namespace

double run_bytes(const Job& job, std::int64_t every) {
  require_every(every);
  const std::int64_t rows = job.ticks / every + 1;
  const rig::Rig& rig = job.scene.rig;
  std::size_t of_others = 10 * rig.nodes.size() + 6 * rig.colliders.size() + 45 * job.model.vr.bodies.size() +
                          6 * job.model.bulk.particles.masses_kg.size() + job.model.bulk.parts.size();
  for (const bulk::tissue::Model& tissue : job.model.bulk.tissues) of_others += 6 + 3 * tissue.homes_m.size();
  return 8 * (static_cast<double>(rows) * static_cast<double>(15 * job.model.q8_points.size() +
                                                              13 * job.model.matched_points.size() + 5 + of_others) +
              static_cast<double>(job.ticks + 1) * static_cast<double>(7 * job.model.trackers.size() + 2));
}

RunDimensions::RunDimensions(const Job& job, std::int64_t every)
    : document(numbered("document", 1)),
      tracker(labelled("tracker", job.model.trackers)),
      point(labelled("point", point_names(job.model))),
      q8_point(labelled("q8_point", names_of(job.model, job.model.q8_points))),
      matched_point(labelled("matched_point", names_of(job.model, job.model.matched_points))),
      xyz(labelled("xyz", axis_names)) {
  require_every(every);
  tick =
      std::make_shared<Dimension>(Dimension{"tick", static_cast<std::size_t>(job.ticks / every) + 1, {}, every, true});
  input_tick =
      std::make_shared<Dimension>(Dimension{"input_tick", static_cast<std::size_t>(job.ticks) + 1, {}, 1, true});
}

Measurements record_replay(const Job& job, const RunOptions& options, FieldSink& sink, const Progress& progress) {
  FieldEmitter out(sink, progress);
  return emit_replay(job, options, RunDimensions(job, options.every), out, false, progress);
}

Json record_run(const Job& job, const RunOptions& options, FieldSink& sink, const Progress& progress,
                const Relay& relay) {
  require_memory_for_findings(job);
  require_storable(job, options.every);
  const RunDimensions dimensions(job, options.every);
  FieldEmitter out(sink, progress);
  const Measurements measurements = emit_replay(job, options, dimensions, out, true, progress, relay);
  const Analysis analysis = analyse(job.model, options.engine.threads, progress);
  Json result = findings(job, options.every, measurements, analysis, options.engine, progress);
  out.set_role(Field::Role::analysis);
  if (job.scene.model && options.keeps_model) {
    if (const std::string obstacle = emit_model(job, out); !obstacle.empty()) result["warnings"].push_back(obstacle);
  }
  emit_analysis(job.model, analysis, dimensions, out);
  out.put_text("/probes/findings", {dimensions.document}, std::array{result.dump()});
  return result;
}

Json probe_run(const Job& job, const RunOptions& options, const Progress& progress) {
  require_every(options.every);
  require_memory_for_findings(job);
  const Measurements measurements = simulate_and_measure(job, options.engine, [](const Block& /*block*/) {}, progress);
  return findings(job, options.every, measurements, analyse(job.model, options.engine.threads, progress),
                  options.engine, progress);
}

}  // namespace softsim
