#include "softsim/solver/q8_body.hpp"

#include <algorithm>
#include <cmath>

namespace softsim::q8 {
namespace {

constexpr std::int64_t tissue_zeta_milli = 480;
constexpr std::int64_t tissue_clamp_units = 2;
constexpr std::int64_t softest_mhz = 4000;
constexpr std::int64_t firmest_mhz = 5200;

// The tissue's stiffness below and above its rest position, in N/m. Only their ratio matters.
constexpr std::int64_t stiffness_below = 660;
constexpr std::int64_t stiffness_above = 74;

std::int64_t squared_rate_mhz(double rate_hz) { return std::llround((rate_hz * rate_hz) * 1000000); }

Params uniform(std::int64_t k, std::int64_t c, std::int64_t clamp_units) {
  return {.k = {k, k, k, k}, .c = {c, c, c, c}, .clamp_units = clamp_units};
}

Request tissue_request(std::int64_t frequency_mhz) {
  return {static_cast<double>(frequency_mhz) / 1000, static_cast<double>(tissue_zeta_milli) / 1000};
}

Region tissue(std::string_view name, std::int64_t frequency_mhz) {
  const Request request = tissue_request(frequency_mhz);
  return {name, derive(request, game_rate_hz, tissue_clamp_units), 7, request};
}

/// h ^ (h >> bits), shifting in copies of the sign bit.
std::uint64_t fold(std::uint64_t h, unsigned bits) {
  return h ^ static_cast<std::uint64_t>(static_cast<std::int64_t>(h) >> bits);
}

}  // namespace

std::int64_t k_symmetric(std::int64_t frequency_mhz, double rate_hz) {
  return 40426 * frequency_mhz * frequency_mhz / squared_rate_mhz(rate_hz);
}

std::int64_t c_for(std::int64_t k, std::int64_t zeta_milli) {
  return zeta_milli * 2 * isqrt(coefficient_one * k) / 1000;
}

Params derive(const Request& request, double rate_hz, std::int64_t clamp_units) {
  const std::int64_t k = k_symmetric(std::llround(request.frequency_hz * 1000), rate_hz);
  return uniform(k, c_for(k, std::llround(request.zeta * 1000)), clamp_units);
}

Params chest(std::int64_t frequency_mhz) {
  const std::int64_t b = 1000 + 100000 / isqrt(stiffness_below * 10000 / stiffness_above);
  const std::int64_t k_up =
      ((10106 * frequency_mhz * frequency_mhz * b / 1000) * b / 1000) / squared_rate_mhz(game_rate_hz);
  const std::int64_t k = k_symmetric(frequency_mhz);
  Params params{.k = {k * 1000 / 600, k_up, k_up * stiffness_below / stiffness_above, k * 1000 / 610},
                .clamp_units = tissue_clamp_units};
  std::ranges::transform(params.k, params.c.begin(), [](std::int64_t each) { return c_for(each, tissue_zeta_milli); });
  return params;
}

std::int64_t seed_hash(std::int64_t seed, std::int64_t salt) {
  const std::uint64_t h = static_cast<std::uint64_t>(seed) * 2654435761U +
                          static_cast<std::uint64_t>(salt) * 1013904223U + 1442695040888963407U;
  return static_cast<std::int64_t>(fold(fold(h, 15) * 2246822519U, 13) & ((std::uint64_t{1} << 58U) - 1));
}

std::int64_t fullness(std::int64_t seed) { return seed_hash(seed, 101) % 1001; }

std::int64_t frequency_mhz_from_seed(std::int64_t seed) {
  return firmest_mhz - fullness(seed) * (firmest_mhz - softest_mhz) / 1000;
}

std::int64_t frequency_mhz_from_firmness(std::int64_t firmness) {
  return softest_mhz +
         std::clamp<std::int64_t>(firmness, 0, most_firmness) * (firmest_mhz - softest_mhz) / most_firmness;
}

std::array<Region, 6> body(std::int64_t chest_frequency_mhz) {
  return {Region{"hair", uniform(200, 60, 6), 17, Request{4.221, 0.067}},
          Region{"chest", chest(chest_frequency_mhz), 12, tissue_request(chest_frequency_mhz)},
          Region{"skirt", uniform(300, 80, 5), 7, std::nullopt},
          tissue("belly", 4000),
          tissue("glute", 4000),
          tissue("thigh", 4600)};
}

std::int64_t checksum(std::span<const State> states) {
  std::int64_t sum = 5381;
  for (const State& state : states) {
    for (const Q8Vec& words : {state.position, state.velocity}) {
      for (const Q8 word : words) sum = (33 * sum + (word >= 0 ? 2 * word : 1 - 2 * word)) % 1000000007;
    }
  }
  return sum;
}

}  // namespace softsim::q8
