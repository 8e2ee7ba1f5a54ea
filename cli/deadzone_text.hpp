#pragma once

#include "softsim/core/json.hpp"
#include "softsim/trace/signal.hpp"

/// The reports of `deadzone`, for a person.
namespace softsim::cli {

void print_deadzone(const Json& report);
void print_atlas(const Json& report);
void print_signal_deadzone(const Json& report, const Signal& signal);

}  // namespace softsim::cli
