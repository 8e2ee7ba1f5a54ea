#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "softsim/sim/job.hpp"
#include "softsim/trace/trace.hpp"

namespace softsim {

/// Where in the recording a row is (spec 4.6).
inline double time_of_row(const Trace& trace, double rate_hz, std::int64_t row) {
  return trace.from_s + static_cast<double>(row) / rate_hz;
}

/// The breaks of the `followed` trackers that a run of `ticks` meets (spec 4.7). Throws, naming `place`, if there is
/// one and the trace's policy is to refuse.
std::vector<Event> events_of(const Trace& trace, std::span<const Tracker* const> followed, double rate_hz,
                             std::int64_t ticks, const std::string& place);

}  // namespace softsim
