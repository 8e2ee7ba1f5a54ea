#pragma once

#include <string>

#include "softsim/core/json.hpp"

/// Reports on a VR body, for a person.
namespace softsim::cli {

/// The key `vr` of a run's findings, or of a check.
void print_vr_body(const Json& found);

/// What to try after a run.
void print_vr_advice(const Json& found);

/// Its key `ledger`, as tables or as one line.
void print_vr_ledger(const Json& ledger);
void print_vr_ledger_verdict(const Json& ledger);

void print_vr_tune(const Json& report, const std::string& output);

}  // namespace softsim::cli
