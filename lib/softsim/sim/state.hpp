#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "softsim/scene/model.hpp"

namespace softsim {

/// All that is needed to resume a run.
struct State {
  std::int64_t tick = 0;
  std::vector<q8::State> points;
};

/// Row 0: every point at rest on its anchor. `poses` has one pose for each of the model's trackers.
State seat(const Model& model, std::span<const Pose> poses);

/// Throws, naming the kick's tick, if it is too large.
void apply_kick(const Model& model, const Kick& kick, State& state);

/// Applies the reseats and the kicks that come before the next tick, whose poses these are.
void start_tick(const Model& model, State& state, std::span<const Pose> poses);

/// One tick, reseats and kicks included (spec 3.4). It reads no clock, does no I/O and allocates nothing.
/// Throws, naming the tick and the point, where the arithmetic would overflow.
void step(const Model& model, State& state, std::span<const Pose> poses);

/// Spec 3.5.
std::uint64_t state_hash(std::int64_t tick, std::span<const q8::State> points);

}  // namespace softsim
