#include "softsim/store/seal.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <fstream>

#include "softsim/store/crc.hpp"

namespace softsim {
namespace {

struct Seal {
  std::array<char, 8> mark{'S', 'O', 'F', 'T', 'S', 'E', 'A', 'L'};
  std::uint64_t crc = 0;
};

using SealBytes = std::array<char, seal_bytes>;

/// The seal that `file` should end with. It is left where that starts.
std::optional<Seal> seal_for(std::istream& file) {
  const std::streamoff size = file.seekg(0, std::ios::end).tellg();
  if (size < std::streamoff{seal_bytes}) return std::nullopt;
  const std::optional<std::uint64_t> crc = crc_of_start(file, static_cast<std::uint64_t>(size) - seal_bytes);
  return crc ? std::optional(Seal{.crc = *crc}) : std::nullopt;
}

}  // namespace

bool write_seal(const std::filesystem::path& path) {
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  const std::optional<Seal> seal = seal_for(file);
  if (!seal) return false;
  file.seekp(-std::streamoff{seal_bytes}, std::ios::end).write(std::bit_cast<SealBytes>(*seal).data(), seal_bytes);
  file.close();
  return !file.fail();
}

// Either half shows that there is a seal, so damage to the other cannot hide it.
SealState seal_of(std::istream& file) {
  const std::optional<Seal> wanted = seal_for(file);
  SealBytes last{};
  if (!wanted || !file.read(last.data(), seal_bytes)) return SealState::absent;
  const auto found = std::bit_cast<Seal>(last);
  if ((found.mark == wanted->mark) != (found.crc == wanted->crc)) return SealState::broken;
  return found.mark == wanted->mark ? SealState::whole : SealState::absent;
}

}  // namespace softsim
