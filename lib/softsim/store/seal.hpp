#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <istream>

/// A checksum over every byte of a stored file, in its last bytes (spec 6.6). HDF5 has none for its index of chunks.
namespace softsim {

inline constexpr std::size_t seal_bytes = 16;

/// Overwrites the last `seal_bytes`, which the file has kept free. On failure it leaves the reason in `errno`.
[[nodiscard]] bool write_seal(const std::filesystem::path& path);

enum class SealState : std::uint8_t { absent, whole, broken };

SealState seal_of(std::istream& file);

}  // namespace softsim
