#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "softsim/sim/job.hpp"
#include "softsim/trace/trace.hpp"

namespace softsim {

/// Where in the recording a row is (spec 4.6, 11.6 and 11.7).
struct RowClock {
  double from_s = 0;
  double rate_hz = 0;
  std::shared_ptr<const Frames> frames;

  double operator()(std::int64_t row) const {
    return from_s + (frames ? frames->input_time_s(row) : static_cast<double>(row) / rate_hz);
  }
};

/// The breaks of the `followed` trackers that a run of `ticks` meets (spec 4.7). Throws, naming `place`, if there is
/// one and the trace's policy is to refuse.
std::vector<Event> events_of(const Trace& trace, std::span<const Tracker* const> followed, const RowClock& time_of,
                             std::int64_t ticks, const std::string& place);

}  // namespace softsim
