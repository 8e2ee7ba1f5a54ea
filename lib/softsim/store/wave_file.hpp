#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "softsim/core/json.hpp"
#include "softsim/core/output_file.hpp"
#include "softsim/sim/job.hpp"

namespace softsim {

/// Writes a run's contacts as a WAV file (spec 21), and returns what `export --json` says of it.
Json write_wave(const Job& job, const std::string& part, std::optional<std::int64_t> rate_hz, const AtomicFile& output,
                const Progress& progress);

}  // namespace softsim
