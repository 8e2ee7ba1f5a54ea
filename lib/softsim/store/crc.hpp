#pragma once

#include <cstddef>
#include <cstdint>
#include <istream>
#include <optional>
#include <span>

namespace softsim {

/// The CRC-32 of what `so_far` covers, followed by `bytes`.
std::uint64_t crc_of(std::span<const std::byte> bytes, std::uint64_t so_far = 0);

/// Of the first `size` bytes of `file`, which is left just after them. Nothing if they cannot be read.
std::optional<std::uint64_t> crc_of_start(std::istream& file, std::uint64_t size);

}  // namespace softsim
