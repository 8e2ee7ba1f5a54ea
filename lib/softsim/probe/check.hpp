#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "softsim/sim/simulate.hpp"

namespace softsim {

struct CheckOptions {
  q8::Engine engine;
  std::optional<std::int64_t> max_states;  ///< As for `deadzone`.
  std::optional<std::int64_t> search;      ///< Likewise.
  std::filesystem::path junit;             ///< Where to write the report as JUnit XML too, if anywhere.
};

/// The object that `check --json` prints: each limit of each point and chain against what the probes find. A metric
/// with no finite value fails, whatever the waivers say. With no trace and no count of ticks, the default synthetic
/// trace drives the scene. Throws for limits that match no point, or if no limit is left.
Json check_report(const Scene& scene, const InputOptions& input, const CheckOptions& options, const Progress& progress);

}  // namespace softsim
