#pragma once

#include <string>

#include "softsim/core/json.hpp"

/// What a report has of particles, tissues and changes of level. Each does nothing for a report that has none.
namespace softsim::cli {

/// A run's findings.
void print_bulk(const Json& report);

void print_bulk_ledgers(const Json& report);
void print_bulk_verdict(const Json& report);

/// `detail` is a report's object of that name.
void print_changes(const Json& detail);

/// "0.35%".
std::string percent_figure(const Json& share);

}  // namespace softsim::cli
