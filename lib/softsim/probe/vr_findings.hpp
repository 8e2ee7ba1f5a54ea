#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "softsim/probe/evidence.hpp"
#include "softsim/probe/vr_tally.hpp"

/// The probes of a VR body. docs/vr-probes.md lists their keys.
namespace softsim {

/// The key `vr` of a run's findings.
Json vr_findings(const Job& job, const VrTally& tally);

/// Of what makes those figures doubtful.
std::vector<std::string> vr_warnings(const Job& job, const VrTally& tally);

/// Simulates `job` for its VR body alone: `ticks`, `rate_hz`, `source`, `vr` and `warnings`.
Json vr_report(const Job& job, const q8::Engine& engine, const Progress& progress);

/// Of the part of that name in `vr_findings`, which may be the whole `vr_body`.
Finding vr_finding(const Json& found, const std::string& part, std::string_view metric);

}  // namespace softsim
