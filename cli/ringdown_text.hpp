#pragma once

#include "softsim/core/json.hpp"
#include "softsim/trace/signal.hpp"

/// The reports of `ringdown`, for a person.
namespace softsim::cli {

void print_ringdown(const Json& report);
void print_signal_ringdown(const Json& report, const Signal& signal);

}  // namespace softsim::cli
