#include "softsim/trace/glb.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>

#include "softsim/core/error.hpp"

namespace softsim {
namespace {

std::uint32_t count_at(std::string_view bytes, std::size_t offset) {
  std::uint32_t count = 0;
  std::memcpy(&count, &bytes[offset], sizeof count);
  return count;
}

std::string count_bytes(std::size_t count) {
  if (count > UINT32_MAX) throw Error("", "a GLB file holds at most 4 GiB", "Export a shorter run");
  std::string bytes(4, '\0');
  std::memcpy(bytes.data(), &count, bytes.size());
  return bytes;
}

/// Nothing if it is cut short.
std::optional<std::string_view> take_chunk(std::string_view& rest) {
  if (rest.size() < 8 || count_at(rest, 0) > rest.size() - 8) return std::nullopt;
  const std::string_view chunk = rest.substr(8, count_at(rest, 0));
  rest.remove_prefix(8 + chunk.size());
  return chunk;
}

std::string chunk_of(std::string bytes, std::string_view kind, char padding) {
  bytes.resize((bytes.size() + 3) / 4 * 4, padding);
  return count_bytes(bytes.size()) + std::string(kind) + bytes;
}

}  // namespace

GlbChunks split_glb(std::string_view content, const std::string& place) {
  GlbChunks chunks{content};
  if (content.starts_with("glTF")) {
    if (content.size() >= 8 && count_at(content, 4) != 2) refuse_gltf(place, "its version is not 2");
    std::string_view rest = content.substr(std::min<std::size_t>(12, content.size()));
    const std::optional<std::string_view> text = take_chunk(rest);
    if (!text || count_at(content, 8) > content.size()) refuse_gltf(place, "it is truncated");
    chunks = {*text, {}, rest};
    chunks.binary = take_chunk(rest).value_or("");
  }
  chunks.json = chunks.json.substr(0, chunks.json.find_last_not_of('\0') + 1);
  return chunks;
}

std::string binary_chunk(std::string bytes) {
  return bytes.empty() ? "" : chunk_of(std::move(bytes), std::string_view("BIN\0", 4), '\0');
}

std::string join_glb(std::string json, std::string_view after) {
  const std::string first = chunk_of(std::move(json), "JSON", ' ');
  return "glTF" + count_bytes(2) + count_bytes(12 + first.size() + after.size()) + first + std::string(after);
}

void refuse_gltf(const std::string& place, std::string_view cause) {
  throw Error(place, fmt::format("this glTF file cannot be read: {}", cause), "Export it again");
}

}  // namespace softsim
