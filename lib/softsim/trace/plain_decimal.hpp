#pragma once

#include <fast_float/fast_float.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

/// The numbers that loggers write, read quickly. fast_float takes the digits that do not fill a group of eight one by
/// one, and that was over half the time that a large table took. The rounding of a long number is still its own.
namespace softsim::plain_decimal {

/// How many bytes may be read after the line's end.
inline constexpr std::size_t slack = 24;

inline constexpr auto powers = [] {
  std::array<std::uint64_t, 20> table{1};
  for (std::size_t index = 1; index < table.size(); ++index) table.at(index) = 10 * table.at(index - 1);
  return table;
}();

/// Eight letters, of which some at the start are digits.
class Group {
 public:
  explicit Group(const char* at) {
    std::memcpy(&digits_, at, sizeof digits_);
    digits_ ^= 0x3030303030303030U;
    others_ = ((digits_ + 0x7676767676767676U) | digits_) & 0x8080808080808080U;
  }

  [[nodiscard]] unsigned count() const { return static_cast<unsigned>(std::countr_zero(others_)) / 8; }
  [[nodiscard]] bool is_full() const { return others_ == 0; }

  /// Whether `count()` is that, which is under 8.
  [[nodiscard]] bool has(unsigned count) const { return others_ << (56 - 8 * count) == std::uint64_t{1} << 63U; }

  /// Of its first `count` digits. Neighbours are joined into pairs, fours and then all eight.
  [[nodiscard]] std::uint64_t value(unsigned count) const {
    std::uint64_t joined = digits_ << (32 - 4 * count) << (32 - 4 * count);
    joined = (joined * 10 + (joined >> 8U)) & 0x00FF00FF00FF00FFU;
    joined = (joined * 100 + (joined >> 16U)) & 0x0000FFFF0000FFFFU;
    return (joined * 10'000 + (joined >> 32U)) & 0xFFFFFFFFU;
  }

 private:
  std::uint64_t digits_ = 0;
  std::uint64_t others_ = 0;  ///< The top bit of each letter that is no digit, up to the first at least.
};

/// `digits` ends with the first eight decimals, and `at` is after them.
inline const char* read_long(const char* at, std::uint64_t digits, bool is_negative, double& value) {
  const Group second(at);
  const Group third(at + 8);
  const unsigned count = second.count();
  const unsigned more = third.count() * (count / 8);
  if (more == 8 || digits >= powers[19 - count - more]) return nullptr;
  digits = (digits * powers[count] + second.value(count)) * powers[more] + third.value(more);
  const auto rounded =
      fast_float::compute_float<fast_float::binary_format<double>>(-std::int64_t{8 + count + more}, digits);
  if (rounded.power2 < 0) return nullptr;
  fast_float::to_float(is_negative, rounded, value);
  return at + count + more;
}

/// Reads perhaps a minus, up to 8 digits, `mark` and decimals, with up to 19 digits that count, as the nearest real.
/// Returns where that ends, which may be at an exponent, or null for anything else.
/// `decimals` is from 1 to 7, and is kept from number to number. Guessing it lets the processor start on the next cell.
inline const char* read(const char* at, char mark, unsigned& decimals, double& value) {
  if constexpr (std::endian::native != std::endian::little) return nullptr;
  const bool is_negative = *at == '-';
  if (is_negative) ++at;
  std::uint64_t whole = 0;
  for (const char* const first = at; *at != mark; ++at) {
    const std::uint64_t digit = static_cast<unsigned char>(*at) - std::uint64_t{'0'};
    if (digit > 9 || at - first == 8) return nullptr;
    whole = 10 * whole + digit;
  }
  const Group group(++at);
  if (!group.has(decimals)) {
    if (group.is_full()) return read_long(at + 8, whole * powers[8] + group.value(8), is_negative, value);
    if (group.count() == 0) return nullptr;
    decimals = group.count();
  }
  // Both are exact in a real, so one division gives the nearest.
  const auto real = [](std::uint64_t exact) { return static_cast<double>(static_cast<std::int64_t>(exact)); };
  const double size = real(whole * powers[decimals] + group.value(decimals)) / real(powers[decimals]);
  value = is_negative ? -size : size;
  return at + decimals;
}

}  // namespace softsim::plain_decimal
