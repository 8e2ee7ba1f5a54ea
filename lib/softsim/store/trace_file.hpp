#pragma once

#include <filesystem>
#include <string>

#include "softsim/core/progress.hpp"
#include "softsim/trace/options.hpp"

/// softsim's own format for a recording (spec 10).
namespace softsim {

/// Stores the span of `trace`, with its time starting at 0. The file appears whole or not at all.
void write_trace(const Trace& trace, const std::filesystem::path& path, const Progress& progress);

/// A `TraceParser` for that format and all the others.
Trace parse_any_trace(std::string_view bytes, const std::filesystem::path& path, const TraceOptions& options);

}  // namespace softsim
