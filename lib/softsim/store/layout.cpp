#include "softsim/store/layout.hpp"

#include <fmt/format.h>

#include <functional>
#include <nlohmann/json.hpp>
#include <numeric>

#include "softsim/core/error.hpp"

namespace softsim {
namespace {

template <typename Number>
using Handle = FieldEmitter::Handle<Number>;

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

std::vector<std::string> point_names(const Model& model) {
  std::vector<std::string> names;
  names.reserve(model.points.size());
  for (const Point& point : model.points) names.push_back(point.name);
  return names;
}

void emit_scene(const Job& job, const RunDimensions& d, FieldEmitter& out) {
  out.set_role(Field::Role::given);
  out.put_text("/scene", {d.document}, std::array{to_json(job.scene).dump()});
  out.put_text("/input/source", {d.document}, std::array{job.source});
  out.set_role(Field::Role::replayed);
  out.put_text("/input/name", {d.tracker}, d.tracker->labels);
  out.put_text("/points/name", {d.point}, d.point->labels);
  out.put_text("/points/solver", {d.point}, std::vector<std::string>(d.point->size, "q8"));

  std::vector<std::int64_t> index(d.point->size);
  std::iota(index.begin(), index.end(), 0);
  out.put("/points/q8_index", {d.q8_point}, index);

  const auto branch = labelled("branch", q8::branch_names);
  const auto put_branches = [&](const std::string& path, const auto& pick) {
    std::vector<std::int64_t> values;
    for (std::size_t point = 0; point < d.point->size; ++point)
      std::ranges::copy(pick(point), std::back_inserter(values));
    out.put(path, {d.q8_point, branch}, values, "1/1024");
  };
  const Model& model = job.model;
  put_branches("/points/k", [&](std::size_t point) { return model.springs[point].k; });
  put_branches("/points/c", [&](std::size_t point) { return model.springs[point].c; });
  put_branches("/points/k_uncapped", [&](std::size_t point) { return model.points[point].params.k; });
  put_branches("/points/c_uncapped", [&](std::size_t point) { return model.points[point].params.c; });
  std::vector<std::int64_t> clamp_units(d.point->size);
  std::ranges::transform(model.points, clamp_units.begin(),
                         [](const Point& point) { return point.params.clamp_units; });
  out.put("/points/clamp_units", {d.q8_point}, clamp_units, "unit");
}

void emit_events(const Job& job, FieldEmitter& out) {
  if (job.events.empty()) return;
  const Dimensions event{std::make_shared<Dimension>(Dimension{"event", job.events.size(), {}})};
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

/// The fields that grow with a run. They are declared in the order in which a verifier prefers differences (spec 6.5).
class RowFields {
 public:
  RowFields(const Model& model, std::int64_t every, const RunDimensions& d, FieldEmitter& out)
      : model_(&model),
        every_(every),
        out_(&out),
        anchor_q8_(out.declare<std::int64_t>("/points/anchor_q8", {d.tick, d.q8_point, d.xyz}, "q8")),
        position_q8_(out.declare<std::int64_t>("/points/position_q8", {d.tick, d.q8_point, d.xyz}, "q8")),
        velocity_q8_(out.declare<std::int64_t>("/points/velocity_q8", {d.tick, d.q8_point, d.xyz}, "q8/tick")),
        anchor_m_(out.declare<double>("/points/anchor_m", {d.tick, d.point, d.xyz}, "m")),
        position_m_(out.declare<double>("/points/position_m", {d.tick, d.point, d.xyz}, "m")),
        checksum_(out.declare<std::int64_t>("/points/checksum", {d.tick})),
        time_(out.declare<double>("/time", {d.tick}, "s")),
        hash_(out.declare<std::uint64_t>("/hash", {d.tick})),
        state_hash_(out.declare<std::uint64_t>("/input/state_hash", {d.input_tick})) {
    out.set_role(Field::Role::given);
    input_position_ = out.declare<double>("/input/position_m", {d.input_tick, d.tracker, d.xyz}, "m");
    input_rotation_ = out.declare<double>(
        "/input/rotation", {d.input_tick, d.tracker, labelled("xyzw", std::array{"x", "y", "z", "w"})}, "1");
    out.set_role(Field::Role::replayed);
  }

  void add(const Block& block) {
    add_input(block);
    kept_.clear();
    for (std::size_t row = 0; row < block.rows; ++row) {
      if (block.tick_of(row) % every_ == 0) kept_.push_back(row);
    }
    add_vectors(anchor_q8_, [&](std::size_t index) { return block.anchors[index]; });
    add_metres(anchor_m_);
    add_vectors(position_q8_, [&](std::size_t index) { return block.states[index].position; });
    add_metres(position_m_);
    add_vectors(velocity_q8_, [&](std::size_t index) { return block.states[index].velocity; });
    const std::size_t points = model_->points.size();
    add_scalars(checksum_, [&](std::size_t row) { return q8::checksum(block.states.subspan(row * points, points)); });
    add_scalars(time_, [&](std::size_t row) { return static_cast<double>(block.tick_of(row)) / model_->rate_hz; });
    add_scalars(hash_, [&](std::size_t row) { return block.hashes[row]; });
  }

 private:
  void add_input(const Block& block) {
    reals_.clear();
    for (const auto& [p, q] : block.poses) reals_.insert(reals_.end(), {p.x, p.y, p.z});
    out_->append(input_position_, reals_);
    reals_.clear();
    for (const auto& [p, q] : block.poses) reals_.insert(reals_.end(), {q.x, q.y, q.z, q.w});
    out_->append(input_rotation_, reals_);
    out_->append(state_hash_, {block.hashes.begin(), block.hashes.end()});
  }

  template <typename Pick>
  void add_vectors(Handle<std::int64_t> field, const Pick& pick) {
    const std::size_t points = model_->points.size();
    words_.clear();
    for (const std::size_t row : kept_) {
      for (std::size_t index = row * points; index < (row + 1) * points; ++index) {
        for (const q8::Q8 word : pick(index)) words_.push_back(word);
      }
    }
    out_->append(field, words_);
  }

  /// The vectors just added, in metres.
  void add_metres(Handle<double> field) {
    reals_.clear();
    for (const q8::Q8 word : words_) reals_.push_back(to_m(word, model_->unit_m));
    out_->append(field, reals_);
  }

  template <typename Number, typename Pick>
  void add_scalars(Handle<Number> field, const Pick& pick) {
    std::vector<Number> values(kept_.size());
    std::ranges::transform(kept_, values.begin(), pick);
    out_->append(field, values);
  }

  const Model* model_;
  std::int64_t every_;
  FieldEmitter* out_;
  Handle<std::int64_t> anchor_q8_;
  Handle<std::int64_t> position_q8_;
  Handle<std::int64_t> velocity_q8_;
  Handle<double> anchor_m_;
  Handle<double> position_m_;
  Handle<std::int64_t> checksum_;
  Handle<double> time_;
  Handle<std::uint64_t> hash_;
  Handle<std::uint64_t> state_hash_;
  Handle<double> input_position_;
  Handle<double> input_rotation_;
  std::vector<std::size_t> kept_;  ///< The rows of the block that are stored.
  std::vector<std::int64_t> words_;
  std::vector<double> reals_;
};

Measurements emit_replay(const Job& job, const RunOptions& options, const RunDimensions& dimensions, FieldEmitter& out,
                         const Progress& progress, const Relay& relay = {}) {
  emit_scene(job, dimensions, out);
  emit_events(job, out);
  RowFields rows(job.model, options.every, dimensions, out);
  Measurements measurements =
      simulate_and_measure(job, options.engine, [&](const Block& block) { rows.add(block); }, progress, relay);
  emit_measurements(measurements, dimensions, out);
  return measurements;
}

}  // namespace

double run_bytes(const Job& job, std::int64_t every) {
  require_every(every);
  const std::int64_t rows = job.ticks / every + 1;
  return 8 * (static_cast<double>(rows) * static_cast<double>(15 * job.model.points.size() + 5) +
              static_cast<double>(job.ticks + 1) * static_cast<double>(7 * job.model.trackers.size() + 2));
}

RunDimensions::RunDimensions(const Job& job, std::int64_t every)
    : document(std::make_shared<Dimension>(Dimension{"document", 1, {}})),
      tracker(labelled("tracker", job.model.trackers)),
      point(labelled("point", point_names(job.model))),
      q8_point(labelled("q8_point", point->labels)),
      xyz(labelled("xyz", axis_names)) {
  require_every(every);
  tick =
      std::make_shared<Dimension>(Dimension{"tick", static_cast<std::size_t>(job.ticks / every) + 1, {}, every, true});
  input_tick =
      std::make_shared<Dimension>(Dimension{"input_tick", static_cast<std::size_t>(job.ticks) + 1, {}, 1, true});
}

Measurements record_replay(const Job& job, const RunOptions& options, FieldSink& sink, const Progress& progress) {
  FieldEmitter out(sink, progress);
  return emit_replay(job, options, RunDimensions(job, options.every), out, progress);
}

Json record_run(const Job& job, const RunOptions& options, FieldSink& sink, const Progress& progress,
                const Relay& relay) {
  require_memory_for_findings(job);
  require_storable(job, options.every);
  const RunDimensions dimensions(job, options.every);
  FieldEmitter out(sink, progress);
  const Measurements measurements = emit_replay(job, options, dimensions, out, progress, relay);
  const Analysis analysis = analyse(job.model, options.engine.threads, progress);
  Json result = findings(job, options.every, measurements, analysis);
  out.set_role(Field::Role::analysis);
  emit_analysis(analysis, dimensions, out);
  out.put_text("/probes/findings", {dimensions.document}, std::array{result.dump()});
  return result;
}

Json probe_run(const Job& job, const RunOptions& options, const Progress& progress) {
  require_every(options.every);
  require_memory_for_findings(job);
  const Measurements measurements = simulate_and_measure(job, options.engine, [](const Block& /*block*/) {}, progress);
  return findings(job, options.every, measurements, analyse(job.model, options.engine.threads, progress));
}

}  // namespace softsim
