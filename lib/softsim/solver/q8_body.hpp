#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "softsim/solver/q8.hpp"

/// The game's way from frequencies to coefficients, its six-region body and its checksum (spec 2.5 to 2.7).
namespace softsim::q8 {

inline constexpr double game_rate_hz = 60;
inline constexpr std::int64_t most_firmness = 3;

/// What an author asked a spring to do. The solver delivers something else: see `ringdown`.
struct Request {
  double frequency_hz = 0;  ///< Undamped.
  double zeta = 0;
};

/// K for a frequency of at most 10 kHz.
std::int64_t k_symmetric(std::int64_t frequency_mhz, double rate_hz = game_rate_hz);

/// C for a stiffness before its cap, and a damping ratio in thousandths.
std::int64_t c_for(std::int64_t k, std::int64_t zeta_milli);

/// The same K and C on all four branches. The frequency is at most 10 kHz, and zeta at most 1000.
Params derive(const Request& request, double rate_hz, std::int64_t clamp_units);

/// The chest, which is softer above its anchor than below.
Params chest(std::int64_t frequency_mhz);

/// 58 bits that depend on both arguments.
std::int64_t seed_hash(std::int64_t seed, std::int64_t salt);

/// 0..1000. A fuller body has a slower chest.
std::int64_t fullness(std::int64_t seed);

std::int64_t frequency_mhz_from_seed(std::int64_t seed);

/// Firmness is capped to 0..3.
std::int64_t frequency_mhz_from_firmness(std::int64_t firmness);

struct Region {
  std::string_view name;
  Params params;
  std::int64_t height_units = 0;  ///< Of its anchor, straight above the root.
  std::optional<Request> requested;
};

/// Hair, chest, skirt, belly, glute and thigh, with the coefficients that the game ships for 60 Hz.
std::array<Region, 6> body(std::int64_t chest_frequency_mhz);

std::int64_t checksum(std::span<const State> states);

}  // namespace softsim::q8
