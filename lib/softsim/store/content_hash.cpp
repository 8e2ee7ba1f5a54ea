#include "softsim/store/content_hash.hpp"

#include <zlib.h>

#include "softsim/core/hash.hpp"

namespace softsim {

void ContentHash::add(const std::string& path, std::span<const std::byte> bytes) {
  Digest& digest = digests_[path];
  if (bytes.empty()) return;  // zlib takes a null pointer as a request to start again.
  digest.bytes += std::ssize(bytes);
  digest.crc =
      static_cast<std::uint32_t>(crc32_z(digest.crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::string ContentHash::text(std::int64_t ticks, std::int64_t every, std::string_view softsim_version) const {
  Fnv1a hash;
  hash.add_word(ticks);
  hash.add_word(every);
  hash.add_text(softsim_version);
  for (const auto& [path, digest] : digests_) {
    hash.add_text(path);
    hash.add_word(digest.bytes);
    hash.add_word(digest.crc);
  }
  return hash_text(hash.value());
}

}  // namespace softsim
