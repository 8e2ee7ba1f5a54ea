#include "softsim/solver/matched_body.hpp"

#include "softsim/solver/q8_body.hpp"

namespace softsim::matched {

std::array<Params, 6> body(std::int64_t chest_frequency_mhz, double unit_m) {
  constexpr q8::Request skirt{5.169, 0.072};
  constexpr std::size_t chest = 1;
  const std::array<q8::Region, 6> regions = q8::body(chest_frequency_mhz);
  std::array<Params, 6> all;
  for (std::size_t region = 0; region < all.size(); ++region) {
    const q8::Request request = regions[region].requested.value_or(skirt);
    all[region] = {.frequency_hz = on_all(request.frequency_hz),
                   .zeta = on_all(request.zeta),
                   .clamp_m = static_cast<double>(regions[region].params.clamp_units) * unit_m};
  }
  // The two half periods add up to the whole one that was asked for.
  const double whole_hz = all[chest].frequency_hz[0];
  const double above_hz = (whole_hz * (1 + std::sqrt(74.0 / 660))) * 0.5;
  all[chest].frequency_hz = {whole_hz / std::sqrt(0.6), above_hz, above_hz * std::sqrt(660.0 / 74),
                             whole_hz / std::sqrt(0.61)};
  return all;
}

}  // namespace softsim::matched
