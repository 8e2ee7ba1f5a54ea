#pragma once

#include "softsim/core/json.hpp"

namespace softsim::cli {

/// A run's findings, as `run` and `info` print them.
void print_findings(const Json& findings);

/// Whether the ledgers close, and if not, where they first fail.
void print_ledger_verdict(const Json& conservation);

}  // namespace softsim::cli
