#include "softsim/core/text.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <memory>
#include <numeric>
#include <vector>

#include "softsim/core/memory.hpp"

namespace softsim {
namespace {

bool is_ascii(char letter) { return static_cast<unsigned char>(letter) < 0x80; }

bool is_control(char letter) { return static_cast<unsigned char>(letter) < 0x20 || letter == 0x7f; }

/// Empty if `bytes` are not in `encoding`. A character cut off by the end of the bytes is dropped.
std::optional<std::string> to_utf8(std::string bytes, const char* encoding, bool allow_cut_end) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (std::bit_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  std::string text(3 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t from_left = bytes.size();
  std::size_t to_left = text.size();
  const bool converted = iconv(converter, &from, &from_left, &to, &to_left) != static_cast<std::size_t>(-1) ||
                         (allow_cut_end && errno == EINVAL);
  iconv_close(converter);
  if (!converted) return std::nullopt;
  text.resize(text.size() - to_left);
  return text;
}

/// By its byte-order mark, or else by the zero bytes that ASCII letters leave.
const char* utf16_encoding(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF")) return "UTF-16BE";
  if (bytes.size() < 4) return nullptr;
  if (bytes[0] != 0 && bytes[1] == 0 && bytes[2] != 0 && bytes[3] == 0) return "UTF-16LE";
  if (bytes[0] == 0 && bytes[1] != 0 && bytes[2] == 0 && bytes[3] != 0) return "UTF-16BE";
  return nullptr;
}

void unify_line_ends(std::string& text) {
  std::size_t kept = text.find('\r');
  if (kept == std::string::npos) return;
  for (std::size_t at = kept; at < text.size();) {
    at += text[at + 1] == '\n' ? 2U : 1U;
    text[kept++] = '\n';
    const std::size_t size = std::min(text.find('\r', at), text.size()) - at;
    std::memmove(&text[kept], &text[at], size);
    kept += size;
    at += size;
  }
  text.resize(kept);
}

/// A size past which every byte is ASCII. In a large table, that is just after the header.
std::size_t end_of_other_letters(std::string_view bytes) {
  std::size_t end = bytes.size();
  for (std::array<std::uint64_t, 4> words{}; end >= sizeof words; end -= sizeof words) {
    std::memcpy(words.data(), &bytes[end - sizeof words], sizeof words);
    if (((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080U) != 0) break;
  }
  while (end > 0 && is_ascii(bytes[end - 1])) --end;
  return end;
}

/// The fewest letters to add, drop, change or swap with a neighbour.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), std::size_t{0});
  for (std::size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      cost[i][j] =
          std::min({cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1), cost[i - 1][j] + 1, cost[i][j - 1] + 1});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost.back().back();
}

}  // namespace

bool is_plain_text(std::string_view bytes) {
  constexpr std::size_t piece_size = std::size_t{1} << 14U;  // Searched three times while it is in the cache.
  for (std::size_t at = 0; at < bytes.size(); at += piece_size) {
    const std::string_view piece = bytes.substr(at, piece_size);
    if (piece.find('\r') != std::string_view::npos || piece.find('\0') != std::string_view::npos ||
        end_of_other_letters(piece) > 0) {
      return false;
    }
  }
  return !bytes.ends_with('\x1A');
}

std::optional<std::string> decode_text(std::string_view bytes) {
  std::optional<std::string> text;
  if (const char* encoding = utf16_encoding(bytes)) {
    text = to_utf8(std::string(bytes), encoding, true);
  } else {
    const std::string start(bytes.substr(0, end_of_other_letters(bytes) + 1));
    text = to_utf8(start, "UTF-8", true);
    if (!text) text = to_utf8(start, "WINDOWS-1252", false);
    if (!text) return std::nullopt;
    reserve_large(*text, text->size() + bytes.size() - start.size());
    text->append(bytes.substr(start.size()));
  }
  if (!text) return std::nullopt;
  // A crashed logger leaves zero bytes at the end, and DOS leaves Ctrl-Z.
  while (text->ends_with('\0') || text->ends_with('\x1A')) text->pop_back();
  if (text->find('\0') != std::string::npos) return std::nullopt;
  while (text->starts_with("\xEF\xBB\xBF")) text->erase(0, 3);
  unify_line_ends(*text);
  return text;
}

std::string printable(std::string_view text) {
  const bool valid = std::ranges::all_of(text, is_ascii) || to_utf8(std::string(text), "UTF-8", false).has_value();
  std::string result;
  for (const char letter : text) {
    if (is_control(letter) || (!valid && !is_ascii(letter))) {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(letter));
    } else {
      result += letter;
    }
  }
  return result;
}

std::string in_quotes(std::string_view text) {
  std::size_t size = 60;
  if (text.size() <= size) return fmt::format("\"{}\"", printable(text));
  while (size > 0 && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80U) --size;  // inside a character
  return fmt::format("\"{}...\"", printable(text.substr(0, size)));
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  const auto is_space = [](char letter) { return letter == ' ' || letter == '\t' || letter == '\n'; };
  while (!text.empty() && (is_space(text.front()) || text.starts_with(no_break_space))) {
    text.remove_prefix(is_space(text.front()) ? 1 : 2);
  }
  while (!text.empty() && (is_space(text.back()) || text.ends_with(no_break_space))) {
    text.remove_suffix(is_space(text.back()) ? 1 : 2);
  }
  return text;
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::string squash(std::string_view text) {
  std::string result = lower(text);
  std::erase_if(result, [](char letter) {
    return is_ascii(letter) && (letter < 'a' || letter > 'z') && (letter < '0' || letter > '9');
  });
  return result;
}

std::optional<double> parse_number(std::string_view text, char decimal_point) {
  constexpr std::string_view typeset_minus = "\xE2\x88\x92";
  const bool negate = text.starts_with(typeset_minus);
  if (negate || text.starts_with('+')) {
    text.remove_prefix(negate ? typeset_minus.size() : 1);
    if (text.starts_with('-')) return std::nullopt;
  }
  double value = 0;
  const char* const start = std::to_address(text.begin());
  const char* const end = std::to_address(text.end());
  const auto result = fast_float::from_chars_advanced(
      start, end, value, fast_float::parse_options(fast_float::chars_format::general, decimal_point));
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return negate ? -value : value;
}

std::string suggest(std::string_view name, std::span<const std::string> allowed) {
  constexpr std::size_t most_listed = 30;
  const std::string typed = squash(name.substr(0, 100));
  std::string nearest;
  std::size_t least = std::max<std::size_t>(1, typed.size() / 3) + 1;
  for (const std::string& candidate : allowed) {
    const std::string known = squash(std::string_view(candidate).substr(0, 100));
    const bool shares_start =
        std::min(typed.size(), known.size()) >= 4 && (known.starts_with(typed) || typed.starts_with(known));
    const std::size_t distance = std::min(edit_distance(typed, known), shares_start ? 1 : SIZE_MAX);
    if (distance < least && distance < std::max(typed.size(), known.size())) {
      least = distance;
      nearest = candidate;
    }
  }
  return fmt::format("{}Choose from: {}{}", nearest.empty() ? "" : "Did you mean " + in_quotes(nearest) + "? ",
                     fmt::join(allowed.first(std::min(allowed.size(), most_listed)), ", "),
                     allowed.size() > most_listed ? fmt::format(" and {} more", allowed.size() - most_listed) : "");
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace softsim
