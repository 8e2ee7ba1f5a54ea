#pragma once

#include "softsim/core/json.hpp"

/// Reports on chains, for a person.
namespace softsim::cli {

/// The key `rig` of a run's findings, or of a check.
void print_rig(const Json& rig, const Json& source);

/// What to try for each kind of miss in a check.
void print_chain_advice(const Json& report);

void print_chain_ringdown(const Json& report);
void print_chain_rates(const Json& report);
void print_model_tune(const Json& report);

}  // namespace softsim::cli
