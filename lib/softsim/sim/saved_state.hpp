#pragma once

#include "softsim/core/json_node.hpp"
#include "softsim/sim/state.hpp"

/// A state as the JSON of a saved stepper has it.
namespace softsim {

/// Adds `state_q8`, and for a model with paths `state_m`, `paths` and `last_step_s`.
void save_state(const Model& model, const State& state, Json& saved);

/// Reads those and `tick` into a state that is seated on the saved poses. Throws for one that no run can reach.
void restore_state(const Model& model, const JsonNode& saved, State& state);

}  // namespace softsim
