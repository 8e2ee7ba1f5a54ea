#pragma once

#include <span>
#include <string>
#include <vector>

#include "softsim/core/json.hpp"
#include "softsim/trace/trace.hpp"

namespace softsim {

/// What was read and what was mended, for the named trackers only: the object that `trace info --json` prints.
/// Its `warnings` hold the file's, then a line for each kind of fault that those trackers have.
Json describe(const Trace& trace, std::span<const std::string> trackers);

/// The same for every tracker.
Json describe(const Trace& trace);

/// The warnings about faults that a filter would hide, and not take out.
std::vector<std::string> faults_left_in(const Trace& trace);

std::vector<std::string> tracker_names(const Trace& trace);

}  // namespace softsim
