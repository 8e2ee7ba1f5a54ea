#pragma once

#include <array>
#include <cstdint>

#include "softsim/solver/matched.hpp"

namespace softsim::matched {

/// The regions of `q8::body`, in its order, with the values that were asked of them (spec 12.6).
std::array<Params, 6> body(std::int64_t chest_frequency_mhz, double unit_m);

}  // namespace softsim::matched
