#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "softsim/core/output_file.hpp"
#include "softsim/store/file_sink.hpp"

namespace softsim {

/// Writes the fields that `record` sends. The file appears whole or not at all: on any error, or if `progress` throws,
/// an existing one is left as it was. `ticks` and `every` are 0 for a kind that has none.
void write_file(const std::filesystem::path& path, const FileKind& kind, std::int64_t ticks, std::int64_t every,
                const std::function<void(FileSink&)>& record, const Progress& progress);

/// The same into the draft of `output`, which is not published.
void write_draft(const AtomicFile& output, const FileKind& kind, std::int64_t ticks, std::int64_t every,
                 const std::function<void(FileSink&)>& record);

}  // namespace softsim
