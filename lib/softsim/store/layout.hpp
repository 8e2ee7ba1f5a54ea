#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "softsim/core/json.hpp"
#include "softsim/probe/findings.hpp"
#include "softsim/store/field_emitter.hpp"

/// Which fields a run has (spec 6.2).
namespace softsim {

struct RunOptions {
  std::int64_t every = 1;  ///< Keep the trajectory at ticks 0, every, 2 every, ... The probes still see every tick.
  q8::Engine engine;
  bool keeps_model = true;  ///< In the run, meshes and images too, for `export` to bake the motion onto.
};

/// What the fields that grow with a run hold, before compression.
double run_bytes(const Job& job, std::int64_t every);

/// Runs `job` and sends all of its fields to `sink`, block by block. Returns the findings.
Json record_run(const Job& job, const RunOptions& options, FieldSink& sink, const Progress& progress,
                const Relay& relay = {});

/// Runs `job` and keeps nothing but the findings.
Json probe_run(const Job& job, const RunOptions& options, const Progress& progress);

/// Sends only the given and the replayed fields.
Measurements record_replay(const Job& job, const RunOptions& options, FieldSink& sink, const Progress& progress);

/// The dimensions that several groups share.
struct RunDimensions {
  RunDimensions(const Job& job, std::int64_t every);

  std::shared_ptr<const Dimension> document;
  std::shared_ptr<const Dimension> tick;
  std::shared_ptr<const Dimension> input_tick;
  std::shared_ptr<const Dimension> tracker;
  std::shared_ptr<const Dimension> point;
  std::shared_ptr<const Dimension> q8_point;
  std::shared_ptr<const Dimension> matched_point;
  std::shared_ptr<const Dimension> xyz;
};

void emit_job(const Job& job, const RunDimensions& dimensions, FieldEmitter& out);
void emit_measurements(const Model& model, const Measurements& measurements, const RunDimensions& dimensions,
                       FieldEmitter& out);
void emit_analysis(const Model& model, const Analysis& analysis, const RunDimensions& dimensions, FieldEmitter& out);

}  // namespace softsim
