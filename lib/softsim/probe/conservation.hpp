#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "softsim/probe/ledger.hpp"

/// The `conservation` probe: a trajectory's ledgers, and the laws that its springs must obey.
namespace softsim {

struct ConservationOptions {
  q8::Engine engine;
  std::optional<double> speed_m_s;  ///< At which to measure the lag, in place of a walk and a run.
};

/// The object that `conservation --json` prints, for the trajectory that `feed` sends to a sink.
/// `trajectory` says where that comes from: "simulated", "stored" or "replayed".
Json conservation_report(const Job& job, std::string_view trajectory, const ConservationOptions& options,
                         const std::function<void(const Sink&)>& feed, const Progress& progress);

/// The same for a scene. With no trace and no count of ticks, the default synthetic trace drives it.
Json conservation_report(Scene scene, const InputOptions& input, const ConservationOptions& options,
                         const Progress& progress);

}  // namespace softsim
