#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

namespace softsim {

/// The hash over every dataset of a run file (spec 6.4). Datasets may be fed in pieces and in any order.
class ContentHash {
 public:
  struct Digest {
    std::int64_t bytes = 0;
    std::uint64_t crc = 0;
  };

  /// Of what a dataset has been fed so far.
  Digest& digest(const std::string& path) { return digests_[path]; }

  void add(const std::string& path, std::span<const std::byte> bytes);
  [[nodiscard]] std::string text(std::int64_t ticks, std::int64_t every, std::string_view softsim_version) const;

 private:
  std::map<std::string, Digest> digests_;
};

}  // namespace softsim
