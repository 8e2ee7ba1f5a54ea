// Files that hold motion, or that people take to, and that softsim does not read.
#include <array>
#include <cstdint>
#include <cstring>

#include "softsim/core/error.hpp"
#include "softsim/trace/recording.hpp"

namespace softsim {
namespace {

using namespace std::string_view_literals;

/// A BSON document starts with its own length and ends with a zero. One that is cut short still has XROR's first key.
bool is_xror(std::string_view bytes) {
  if (bytes.size() < 8) return false;
  std::uint32_t size = 0;
  std::memcpy(&size, bytes.data(), sizeof size);
  return (size == bytes.size() && bytes.back() == 0 && bytes[4] > 0 && bytes[4] < 0x14) ||
         bytes.substr(4).starts_with("\x02$schema\0"sv) || bytes.substr(4).starts_with("\x03info\0"sv);
}

/// The first byte is the block of 512 in which the parameters start, and their fourth byte names a processor.
bool is_c3d(std::string_view bytes) {
  if (bytes.size() < 2 || bytes[1] != 0x50 || bytes[0] < 2 || bytes[0] > 8) return false;
  const std::size_t processor = 512 * static_cast<std::size_t>(bytes[0] - 1) + 3;
  return processor >= bytes.size() || (bytes[processor] >= 84 && bytes[processor] <= 86);
}

bool is_fbx(std::string_view bytes) {
  return bytes.starts_with("Kaydara FBX Binary") || bytes.substr(0, 16).find("; FBX ") != std::string_view::npos ||
         bytes.starts_with("FBXHeaderExtension:");
}

struct Kind {
  bool (*recognises)(std::string_view bytes);
  std::string_view what;
  std::string_view remedy;
};

constexpr std::array kinds{
    Kind{is_xror, "an XROR recording", "Convert it to BSOR with MetaGuard's xror package for Python"},
    Kind{is_c3d, "a C3D recording",
         "Convert it to TRC or CSV: export it from your capture software, or use OpenSim or Mokka"},
    Kind{is_fbx, "an FBX file", "Convert it to BVH or glTF: import it into Blender, and export the animation"},
    Kind{
        [](std::string_view bytes) { return bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0"); },
        "a spreadsheet or a zip archive", "Save the sheet as CSV, or unpack the archive"},
    Kind{[](std::string_view bytes) { return bytes.starts_with("\x1F\x8B"); }, "a gzip archive", "Unpack it"},
};

}  // namespace

void refuse_other_kinds(std::string_view bytes, const std::string& place) {
  for (const Kind& kind : kinds) {
    if (kind.recognises(bytes)) {
      throw Error(place, "this is " + std::string(kind.what) + ", which softsim does not read", kind.remedy);
    }
  }
}

}  // namespace softsim
