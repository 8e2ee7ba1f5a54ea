#include "softsim/math/elementary.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "softsim/core/error.hpp"

namespace softsim::math {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

// ln 2 in two parts. The first has 32 bits, so that its product with an exponent is exact.
constexpr double ln2_high = 0x1.62e42feep-1;  // NOLINT(modernize-use-std-numbers)
constexpr double ln2_low = 0x1.a39ef35793c76p-33;

/// 1/n!. Factorials up to 18! are exact in a double.
constexpr double per_factorial(int n) {
  double factorial = 1;
  for (int factor = 2; factor <= n; ++factor) factorial *= factor;
  return 1 / factorial;
}

/// `count` terms of a Taylor series: 1/first!, 1/(first + step)!, ... With a step of 2 the signs go - + - +.
template <std::size_t count>
constexpr std::array<double, count> taylor(int first, int step) {
  std::array<double, count> terms{};
  for (std::size_t i = 0; i < count; ++i) {
    terms[i] = (step == 2 && i % 2 == 0 ? -1 : 1) * per_factorial(first + step * static_cast<int>(i));
  }
  return terms;
}

template <std::size_t count>
double horner(double z, const std::array<double, count>& terms) {
  double sum = terms.back();
  for (std::size_t i = count - 1; i > 0; --i) sum = terms[i - 1] + z * sum;
  return sum;
}

/// sin(x + quarter_turns * pi/2).
double shifted_sin(double x, std::int64_t quarter_turns) {
  static constexpr auto sin_terms = taylor<8>(3, 2);
  static constexpr auto cos_terms = taylor<8>(2, 2);
  if (!(std::abs(x) <= 0x1p20)) return not_a_number;
  const std::int64_t n = std::llround(x * 0x1.45f306dc9c883p-1);
  const auto m = static_cast<double>(n);
  // pi/2 in four parts. The first three have 32 bits, so their products with m are exact.
  const double r =
      (((x - m * 0x1.921fb544p+0) - m * 0x1.0b4611a6p-34) - m * 0x1.3198a2ep-69) - m * 0x1.b839a252049c1p-104;
  const double z = r * r;
  const std::uint64_t quadrant = static_cast<std::uint64_t>(n + quarter_turns) % 4;
  const double value = quadrant % 2 == 0 ? r + (r * z) * horner(z, sin_terms) : 1 + z * horner(z, cos_terms);
  return quadrant < 2 ? value : -value;
}

}  // namespace

double sin(double x) { return std::abs(x) < 0x1p-30 ? x : shifted_sin(x, 0); }

double cos(double x) { return std::abs(x) < 0x1p-30 ? 1 : shifted_sin(x, 1); }

double exp(double x) {
  static constexpr auto terms = taylor<12>(2, 1);
  if (std::isnan(x)) return not_a_number;
  if (x > 710) return infinity;
  if (x < -746) return 0;
  const auto n = static_cast<int>(std::llround(x * std::numbers::log2e));
  const auto m = static_cast<double>(n);
  const double r = (x - m * ln2_high) - m * ln2_low;
  return std::ldexp(1 + (r + (r * r) * horner(r, terms)), n);
}

double log(double x) {
  static constexpr std::array terms{1.0 / 3,  1.0 / 5,  1.0 / 7,  1.0 / 9,  1.0 / 11, 1.0 / 13,
                                    1.0 / 15, 1.0 / 17, 1.0 / 19, 1.0 / 21, 1.0 / 23};
  if (!(x >= 0)) return not_a_number;
  if (x == 0) return -infinity;
  if (x == infinity) return infinity;
  int exponent = 0;
  double m = std::frexp(x, &exponent);
  if (m < std::numbers::sqrt2 / 2) {
    m *= 2;
    --exponent;
  }
  const double f = m - 1;
  const double s = f / (2 + f);
  const double z = s * s;
  const double g = f - s * (f - (2 * z) * horner(z, terms));
  return exponent * ln2_high + (exponent * ln2_low + g);
}

double atan2(double y, double x) {
  static constexpr std::array terms{-1.0 / 3, 1.0 / 5,   -1.0 / 7, 1.0 / 9,  -1.0 / 11,
                                    1.0 / 13, -1.0 / 15, 1.0 / 17, -1.0 / 19};
  static constexpr std::array atan_of_eighths{0.0,
                                              0x1.fd5ba9aac2f6ep-4,
                                              0x1.f5b75f92c80ddp-3,
                                              0x1.6f61941e4def1p-2,
                                              0x1.dac670561bb4fp-2,
                                              0x1.1e00babdefeb4p-1,
                                              0x1.4978fa3269ee1p-1,
                                              0x1.700a7c5784634p-1,
                                              0x1.921fb54442d18p-1};
  if (!std::isfinite(x) || !std::isfinite(y)) return not_a_number;
  const double larger = std::max(std::abs(x), std::abs(y));
  const double t = larger == 0 ? 0 : std::min(std::abs(x), std::abs(y)) / larger;
  const auto j = static_cast<std::size_t>(t * 8);
  const double c = static_cast<double>(j) / 8;
  const double u = (t - c) / (1 + t * c);
  const double z = u * u;
  double angle = atan_of_eighths[j] + (u + (u * z) * horner(z, terms));
  if (std::abs(y) > std::abs(x)) angle = std::numbers::pi / 2 - angle;
  if (std::signbit(x)) angle = std::numbers::pi - angle;
  return std::copysign(angle, y);
}

void require_strict_arithmetic() {
  // Volatile, so that the processor does these sums now and the compiler does not.
  const volatile double one = 1;
  const volatile double least = std::numeric_limits<double>::denorm_min();
  const bool rounds_to_nearest = one + 0x1p-54 == 1 && one - 0x1p-55 == 1;
  const bool keeps_subnormals = (least + least) * 0x1p1000 > 0;
  if (!rounds_to_nearest || !keeps_subnormals) {
    throw Error("",
                rounds_to_nearest ? "the processor is set to flush subnormal numbers to zero"
                                  : "the processor is not set to round to nearest",
                "Results would not be reproducible. Look for a library built with -ffast-math in this process");
  }
}

}  // namespace softsim::math
