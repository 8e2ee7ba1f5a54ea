#include "softsim/store/heap_check.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>

namespace softsim::hdf5 {
namespace {

constexpr std::string_view signature("GCOL\x01\0\0\0", 8);

/// A heap and each object in it start with 16 bytes, of which the last 8 are a size.
struct Header {
  std::uint16_t object_index;
  std::array<char, 6> other;
  std::uint64_t size;
};

Header header_at(std::istream& file, std::uint64_t offset) {
  std::array<char, sizeof(Header)> bytes{};
  file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), bytes.size());
  return std::bit_cast<Header>(bytes);
}

bool is_sound(std::istream& file, std::uint64_t start, std::uint64_t file_size) {
  const std::uint64_t size = header_at(file, start).size;
  if (size < sizeof(Header) || size > file_size - start) return false;
  std::set<std::uint16_t> indices;
  for (std::uint64_t left = size - sizeof(Header); left >= sizeof(Header);) {
    const Header object = header_at(file, start + size - left);
    if (object.object_index == 0) return object.size == left;  // The free space, which comes last.
    if (object.size > (left - sizeof(Header)) / 8 * 8 || !indices.insert(object.object_index).second) return false;
    left -= sizeof(Header) + (object.size + 7) / 8 * 8;
  }
  return true;
}

}  // namespace

bool heaps_are_sound(std::istream& file) {
  constexpr std::uint64_t stride = 1U << 20U;
  const auto file_size = static_cast<std::uint64_t>(std::max<std::streamoff>(0, file.seekg(0, std::ios::end).tellg()));
  std::string piece;
  for (std::uint64_t start = 0; start < file_size; start += stride) {
    piece.resize(std::min(stride + signature.size() - 1, file_size - start));
    file.seekg(static_cast<std::streamoff>(start)).read(piece.data(), std::ssize(piece));
    for (std::size_t at = piece.find(signature); at != std::string::npos; at = piece.find(signature, at + 1)) {
      if (!is_sound(file, start + at, file_size)) return false;
    }
  }
  return true;
}

}  // namespace softsim::hdf5
