#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "softsim/scene/model.hpp"
#include "softsim/vr/step.hpp"

namespace softsim {

/// All that is needed to resume a run.
struct State {
  std::int64_t tick = 0;
  std::vector<q8::State> points;  ///< For each q8 slot.
  matched::CrowdState crowd;
  std::vector<Path> paths;  ///< For each tracker, if the model has paths.
  double last_step_s = 0;
  chains::State chains;
  vr::State vr;
  bulk::State bulk;

  // What the last tick found. No later tick's result depends on these.
  std::vector<Marks> marks;  ///< For each q8 slot.
  std::vector<Arc> arcs;     ///< One for each path.
  std::int64_t adaptive_count = 0;
  Waypoints waypoints;
  vr::Scratch vr_scratch;
};

/// They never change a result. Null stands for the scalar step.
struct Kernels {
  Kernels() = default;

  /// Those for the instruction set of a q8 kernel.
  explicit Kernels(q8::Kernel beside) : matched(matched::kernel_beside(beside)), vrm(vrm::kernel_beside(beside)) {}

  matched::Kernel matched = nullptr;
  vrm::Kernel vrm = nullptr;
};

/// How to take a tick.
struct Pace {
  double step_s = 0;  ///< 0 for the model's own.
  Kernels kernels;
  bool keeps_books = true;  ///< Of each change of level. They change no result.
};

/// Row 0: every point at rest on its anchor. `input` has one pose for each of the model's trackers.
State seat(const Model& model, std::span<const Pose> input);

/// The poses that points and chains follow in the state's row: its `input`, as a VR body has changed it (spec 16.9).
inline std::span<const Pose> poses_in(const Model& model, const State& state, std::span<const Pose> input) {
  return model.has_vr_body() ? state.vr.row : input;
}

/// What a change of level acts on, in the state's row.
bulk::Setting setting_of(const Model& model, State& state, bool keeps_books = true);

/// Takes the next tick of the VR body, if there is one. Returns the poses for the rest of that tick.
std::span<const Pose> step_vr_body(const Model& model, State& state, std::span<const Pose> input, const Pace& pace);

/// Throws, naming the kick's tick, if it is too large.
void apply_kick(const Model& model, const Kick& kick, State& state, std::span<const Pose> poses);

/// Applies the reseats and the kicks that come before the next tick, whose poses these are.
void start_tick(const Model& model, State& state, std::span<const Pose> poses);

/// The rest of that tick.
void finish_tick(const Model& model, State& state, std::span<const Pose> poses, const Pace& pace);

/// One tick, reseats and kicks included (spec 3.4). It reads no clock, does no I/O, and allocates only for a change of
/// level, a coarse group's window, and a q8 count or a number of contacts that is greater than any before. Throws,
/// naming the tick and the point, where the arithmetic would overflow.
void step(const Model& model, State& state, std::span<const Pose> input, const Pace& pace = {});

/// One point in metres, whichever its solver.
struct Place {
  Vec3 anchor_m;
  Vec3 position_m;
  Marks marks = 0;
};

/// `poses` are those of the state's row.
Place place_in(const Model& model, const State& state, std::size_t point, std::span<const Pose> poses);

/// What a row's hash covers (spec 3.5). With no paths and no chains, that is the tick and the q8 points.
struct Hashed {
  std::int64_t tick = 0;
  std::span<const q8::State> points;
  std::span<const matched::State> matched;
  std::span<const Path> paths;
  double last_step_s = 0;
  std::span<const double> chains;
  const vr::Model* vr_model = nullptr;
  const vr::State* vr = nullptr;  ///< Null for none.
  const bulk::Model* bulk_model = nullptr;
  const bulk::Row* bulk = nullptr;  ///< Likewise.
};

std::uint64_t state_hash(const Hashed& row);
std::uint64_t state_hash(const Model& model, const State& state);

}  // namespace softsim
