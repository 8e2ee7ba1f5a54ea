#pragma once

#include <string>
#include <vector>

#include "softsim/core/json.hpp"
#include "softsim/probe/bulk_tally.hpp"

namespace softsim {

/// Adds `particles`, `tissues` and `detail` to a report, each if the scene has it. Returns whether their ledgers close.
bool add_bulk_findings(const Job& job, const BulkTally& tally, Json& report);

/// Of a report that has had them added.
std::vector<std::string> bulk_findings_warnings(const Json& report);

/// Runs `job` for those findings alone, with `warnings`.
Json bulk_report(const Job& job, const q8::Engine& engine, const Progress& progress);

}  // namespace softsim
