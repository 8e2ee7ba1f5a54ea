#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "softsim/sim/simulate.hpp"

/// A run's contacts as sound (spec 21).
namespace softsim {

inline constexpr std::int64_t usual_sample_rate_hz = 65536;
inline constexpr Range sample_rate_range{8000, 192000};

struct Strike {
  std::int64_t tick = 0;
  std::size_t pitch = 0;  ///< In semitones above the lowest.
  double speed_m_s = 0;
};

/// Those of all the run's parts, or only of the one called `part`. Throws if no part that can strike has that name.
std::vector<Strike> strikes_of(const Job& job, const std::string& part, const Progress& progress);

std::int64_t sample_count(const Job& job, std::int64_t rate_hz);

/// Sends every sample to `take`, in order and a piece at a time.
void render(const Job& job, std::span<const Strike> strikes, std::int64_t rate_hz,
            const std::function<void(std::span<const std::int16_t>)>& take);

}  // namespace softsim
