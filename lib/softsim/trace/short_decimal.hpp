#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace softsim {

/// Reads what most loggers write: perhaps a minus, up to 8 digits, `mark`, and 1 to 7 digits. Returns where that ends,
/// or null for anything else. There must be a letter that is no digit after it, and 8 more bytes that may be read.
///
/// fast_float takes decimals eight at a time or else one by one, which is most of the time that a large table takes.
/// The digits and the power of ten are both exact in a real, so one division gives the nearest, as it does.
inline const char* read_short_decimal(const char* at, char mark, double& value) {
  static constexpr std::array<std::uint64_t, 8> powers{1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000};
  if constexpr (std::endian::native != std::endian::little) return nullptr;
  const bool is_negative = *at == '-';
  if (is_negative) ++at;
  const char* const first = at;
  std::uint64_t whole = 0;
  for (; *at >= '0' && *at <= '9'; ++at) whole = 10 * whole + static_cast<std::uint64_t>(*at - '0');
  if (*at != mark || at - first > 8) return nullptr;
  std::uint64_t digits = 0;
  std::memcpy(&digits, ++at, sizeof digits);
  digits ^= 0x3030303030303030U;
  const std::uint64_t over_nine = ((digits + 0x7676767676767676U) | digits) & 0x8080808080808080U;
  const auto count = static_cast<unsigned>(std::countr_zero(over_nine)) / 8;
  if (count == 0 || count == 8 || at[count] == 'e' || at[count] == 'E') return nullptr;
  // Joins neighbours: into pairs, fours and then all eight.
  digits <<= 64 - 8 * count;
  digits = (digits * 10 + (digits >> 8U)) & 0x00FF00FF00FF00FFU;
  digits = (digits * 100 + (digits >> 16U)) & 0x0000FFFF0000FFFFU;
  digits = (digits * 10'000 + (digits >> 32U)) & 0xFFFFFFFFU;
  const auto real = [](std::uint64_t exact) { return static_cast<double>(static_cast<std::int64_t>(exact)); };
  const double size = real(whole * powers[count] + digits) / real(powers[count]);
  value = is_negative ? -size : size;
  return at + count;
}

}  // namespace softsim
