#include "softsim/store/crc.hpp"

#include <zlib.h>

#include <algorithm>
#include <string>

namespace softsim {

std::uint64_t crc_of(std::span<const std::byte> bytes, std::uint64_t so_far) {
  if (bytes.empty()) return so_far;  // zlib takes a null pointer as a request to start again.
  return crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::optional<std::uint64_t> crc_of_start(std::istream& file, std::uint64_t size) {
  std::uint64_t crc = 0;
  std::string piece;
  file.seekg(0);
  for (std::uint64_t left = size; left > 0; left -= piece.size()) {
    piece.resize(std::min<std::uint64_t>(left, 1U << 20U));
    if (!file.read(piece.data(), std::ssize(piece))) return std::nullopt;
    crc = crc_of(std::as_bytes(std::span(piece)), crc);
  }
  return crc;
}

}  // namespace softsim
