#pragma once

#include <string>
#include <string_view>

/// The container of a GLB file, and so of a VRM file.
namespace softsim {

struct GlbChunks {
  std::string_view json;    ///< Without the zeros that some writers pad it with.
  std::string_view binary;  ///< Empty if there is none.
  std::string_view after;   ///< Every chunk after the JSON, with its header.
};

/// Content that is no GLB is all JSON. Throws, naming `place`, for one that is cut short or of another version.
GlbChunks split_glb(std::string_view content, const std::string& place);

/// With its header and padding. Nothing for no bytes.
std::string binary_chunk(std::string bytes);

/// `after` is whole chunks.
std::string join_glb(std::string json, std::string_view after);

[[noreturn]] void refuse_gltf(const std::string& place, std::string_view cause);

}  // namespace softsim
