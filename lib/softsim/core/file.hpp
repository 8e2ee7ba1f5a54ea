#pragma once

#include <filesystem>
#include <string>

namespace softsim {

/// The system's words for an `errno` value.
std::string system_message(int code);

/// Throws unless `path` names something that can be read as a file.
void require_readable(const std::filesystem::path& path);

/// Whether `path` is in the folder of `file` or below it, once links are followed. Neither need exist.
bool lies_beside(const std::filesystem::path& path, const std::filesystem::path& file);

/// All of a file's bytes. Throws if it is missing, unreadable, empty or over 4 GiB.
std::string read_file(const std::filesystem::path& path);

}  // namespace softsim
