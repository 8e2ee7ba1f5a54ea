// BSOR version 1, the open replay format for Beat Saber. Only the frames are read. The header names the player, and
// none of it is kept.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "softsim/core/error.hpp"
#include "softsim/trace/recording.hpp"

namespace softsim {
namespace {

constexpr std::string_view magic = "i=-D";  // 0x442D3D69, little-endian.
constexpr std::size_t frame_bytes = 92;
constexpr std::size_t pose_bytes = 28;
constexpr std::size_t first_pose_offset = 8;  // After the time and a noisy frame rate.

std::uint32_t word_at(std::string_view bytes, std::size_t offset) {
  std::uint32_t word = 0;
  for (std::size_t i = 4; i > 0; --i) word = (word << 8U) | static_cast<unsigned char>(bytes[offset + i - 1]);
  return word;
}

/// Where `units` UTF-16 code units of UTF-8 text end.
std::size_t skip_characters(std::string_view bytes, std::size_t offset, std::int64_t units) {
  while (units > 0 && offset < bytes.size()) {
    const int size = std::max(1, std::countl_one(static_cast<unsigned char>(bytes[offset])));
    offset += static_cast<std::size_t>(size);
    units -= size == 4 ? 2 : 1;
  }
  return offset;
}

/// The offset of the frame count, or nothing if the header does not lead to one.
/// Some writers give a string's length as C# counts it, not in bytes.
std::optional<std::size_t> skip_header(std::string_view bytes, bool lengths_count_characters) {
  std::size_t offset = magic.size() + 2;
  const auto skip_strings = [&](int count) {
    for (int left = count; left > 0 && offset + 4 <= bytes.size(); --left) {
      const std::uint32_t length = word_at(bytes, offset);
      offset = lengths_count_characters ? skip_characters(bytes, offset + 4, length) : offset + 4 + length;
    }
  };
  skip_strings(13);
  offset += 4;  // Score.
  skip_strings(3);
  offset += 4 + 1 + 4 * 4;  // Jump distance, handedness, height, start, failure, speed.
  const bool at_frames_tag = offset + 5 <= bytes.size() && bytes[offset] == 1;
  return at_frames_tag ? std::optional(offset + 1) : std::nullopt;
}

}  // namespace

bool is_bsor(std::string_view bytes) { return bytes.starts_with(magic); }

Recording read_bsor(const TraceFile& file) {
  const std::string_view bytes = file.content;
  constexpr std::string_view fetch_again = "Copy or download the replay again";
  if (bytes.size() > magic.size() && bytes[magic.size()] != 1) {
    throw Error(file.place, fmt::format("this is BSOR version {}", static_cast<unsigned char>(bytes[magic.size()])),
                "softsim reads version 1");
  }
  std::optional<std::size_t> count_offset = skip_header(bytes, false);
  if (!count_offset) count_offset = skip_header(bytes, true);
  if (!count_offset) throw Error(file.place, "the BSOR header is truncated or damaged", fetch_again);

  const std::size_t frames = word_at(bytes, *count_offset);
  const std::size_t start = *count_offset + 4;
  if (const std::size_t whole = (bytes.size() - start) / frame_bytes; whole < frames) {
    throw Error(fmt::format("{}, byte {}", file.place, bytes.size()),
                fmt::format("the file is truncated: it declares {} frames and holds {}", frames, whole), fetch_again);
  }

  Recording recording{.axes = "unity"};
  for (const char* name : {"head", "left_hand", "right_hand"}) recording.trackers.push_back({name, true, "m"});
  for (std::size_t frame = 0; frame < frames; ++frame) {
    const auto real_at = [&](std::size_t offset, std::string_view what) -> double {
      const auto value = std::bit_cast<float>(word_at(bytes, start + frame * frame_bytes + offset));
      if (!std::isfinite(value)) {
        throw Error(fmt::format("{}, frame {}", file.place, frame), fmt::format("{} is NaN or infinite", what),
                    "Use another recording, or repair that frame");
      }
      return value;
    };
    recording.time_s.push_back(real_at(0, "time"));
    std::size_t offset = first_pose_offset;
    for (RawTracker& tracker : recording.trackers) {
      std::array<double, 7> v{};
      for (std::size_t i = 0; i < v.size(); ++i) v[i] = real_at(offset + 4 * i, tracker.name_in_file);
      tracker.samples.push_back({recording.time_s.back(), {{v[0], v[1], v[2]}, {v[3], v[4], v[5], v[6]}}});
      offset += pose_bytes;
    }
  }
  return recording;
}

}  // namespace softsim
