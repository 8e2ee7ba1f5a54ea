#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

namespace softsim {

/// FNV-1a 64 (spec 1.5). Words are fed byte by byte: fed whole, two sign flips would cancel.
class Fnv1a {
 public:
  void add_byte(std::uint8_t byte) { value_ = (value_ ^ byte) * 1099511628211U; }

  void add_word(std::int64_t word) {
    const auto bits = std::bit_cast<std::uint64_t>(word);
    for (unsigned shift = 0; shift < 64; shift += 8) add_byte(static_cast<std::uint8_t>(bits >> shift));
  }

  /// The text's bytes and then one zero byte.
  void add_text(std::string_view text) {
    for (const char letter : text) add_byte(static_cast<std::uint8_t>(letter));
    add_byte(0);
  }

  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 14695981039346656037U;
};

/// 16 lower-case hexadecimal digits.
inline std::string hash_text(std::uint64_t hash) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text(16, '0');
  for (auto digit = text.rbegin(); digit != text.rend(); ++digit, hash >>= 4U) *digit = digits[hash & 15U];
  return text;
}

}  // namespace softsim
