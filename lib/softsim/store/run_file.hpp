#pragma once

#include <filesystem>

#include "softsim/store/stored_file.hpp"

namespace softsim {

inline constexpr FileKind run_file_kind{"softsim-run", 5, "run", "softsim run -o", true, Error::Kind::damaged};

/// A run file open for reading.
class RunFile : public StoredFile {
 public:
  explicit RunFile(const std::filesystem::path& path) : StoredFile(path, run_file_kind) {}
};

}  // namespace softsim
