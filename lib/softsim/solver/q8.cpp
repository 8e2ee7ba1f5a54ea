#include "softsim/solver/q8.hpp"

#include <fmt/format.h>

#include "softsim/core/error.hpp"

namespace softsim::q8 {

Spring capped(const Params& params) {
  Spring spring{.limit = per_unit * params.clamp_units, .snap = params.snap, .rounding = params.rounding};
  for (std::size_t branch = 0; branch < spring.k.size(); ++branch) {
    spring.k[branch] = std::clamp<std::int64_t>(params.k[branch], 0, k_cap);
    spring.c[branch] = std::clamp<std::int64_t>(params.c[branch], 0, c_cap);
  }
  return spring;
}

Params carried(Params params, std::int64_t count) {
  if (count == 1) return params;
  const auto nearest = [](std::int64_t value, std::int64_t divisor) {
    return (std::clamp<std::int64_t>(value, 0, std::int64_t{1} << 40U) + divisor / 2) / divisor;
  };
  for (std::int64_t& k : params.k) k = nearest(k, count * count);
  for (std::int64_t& c : params.c) c = nearest(c, count);
  return params;
}

Spring compile(const Params& params, std::string_view place) {
  if (!is_clamp(params.clamp_units)) {
    throw Error(place, fmt::format("a clamp of {} units is out of range", params.clamp_units),
                fmt::format("Give 0 to {}", most_clamp_units));
  }
  return capped(params);
}

void refuse(Fault fault, std::int64_t tick, std::string_view part) {
  const std::string place = fmt::format("tick {}, point {}", tick, part);
  if (fault == Fault::anchor) {
    throw Error(place, "the anchor is more than 2^46 Q8 from the origin, too far for 64-bit arithmetic",
                "Check the input at that tick, and its units");
  }
  if (fault == Fault::kick) {
    throw Error(place, "the kick is too large for 64-bit arithmetic", "Keep kicks below 3e9 Q8 a tick");
  }
  throw Error(place, "a jump of the anchor or a kick is too large for 64-bit arithmetic",
              "Keep each below 1e9 Q8 a tick, and check the input's units");
}

}  // namespace softsim::q8
