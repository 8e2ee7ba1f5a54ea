#include "softsim/store/content_hash.hpp"

#include "softsim/core/hash.hpp"
#include "softsim/store/crc.hpp"

namespace softsim {

void ContentHash::add(const std::string& path, std::span<const std::byte> bytes) {
  Digest& digest = digests_[path];
  digest.bytes += std::ssize(bytes);
  digest.crc = crc_of(bytes, digest.crc);
}

std::string ContentHash::text(std::int64_t ticks, std::int64_t every, std::string_view softsim_version) const {
  Fnv1a hash;
  hash.add_word(ticks);
  hash.add_word(every);
  hash.add_text(softsim_version);
  for (const auto& [path, digest] : digests_) {
    hash.add_text(path);
    hash.add_word(digest.bytes);
    hash.add_word(static_cast<std::int64_t>(digest.crc));
  }
  return hash_text(hash.value());
}

}  // namespace softsim
