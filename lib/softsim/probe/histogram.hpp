#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace softsim {

/// The percentiles of any number of values that are not negative, in constant space. It is saved as its bytes.
class Histogram {
 public:
  void add(double value) {
    ++counts_[std::clamp(bin_of(value), first_bin, first_bin + bins - 1) - first_bin];
    ++count_;
    most_ = std::max(most_, value);
  }

  /// A value that at least `share` of them do not exceed. It is at most 0.4% over the least such value, from 2^-20 to
  /// 2^12. Under that range it is 0.
  [[nodiscard]] double percentile(double share) const {
    const double wanted = std::ceil(share * static_cast<double>(count_) - 1e-9);
    std::int64_t seen = 0;
    for (std::uint64_t bin = 0; bin + 1 < bins; ++bin) {
      seen += counts_[bin];
      if (static_cast<double>(seen) < wanted) continue;
      return bin == 0 ? 0 : std::min(most_, std::bit_cast<double>((first_bin + bin + 1) << dropped_bits));
    }
    return most_;
  }

  [[nodiscard]] double most() const { return most_; }

 private:
  static constexpr unsigned dropped_bits = 44;  ///< Of a double's 52, which leaves 256 bins an octave.
  static constexpr std::uint64_t bins = std::uint64_t{32} * 256;
  static constexpr std::uint64_t first_bin = (std::bit_cast<std::uint64_t>(0x1p-20) >> dropped_bits) - 1;

  static std::uint64_t bin_of(double value) { return std::bit_cast<std::uint64_t>(value) >> dropped_bits; }

  std::array<std::int64_t, bins> counts_{};
  std::int64_t count_ = 0;
  double most_ = 0;
};

}  // namespace softsim
