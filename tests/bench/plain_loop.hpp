#pragma once

#include <cstdint>
#include <span>

#include "softsim/solver/q8_step_batch.hpp"

/// The peer: the q8 tick as an engine programmer would write it, in 64-bit integers with no range checks.
/// Either order of its loops may be the faster one. Both return the number of clamped ticks.
namespace softsim::bench {

std::int64_t plain_point_by_point(const q8::Batch& batch, std::span<q8::State> states);
std::int64_t plain_tick_by_tick(const q8::Batch& batch, std::span<q8::State> states);

}  // namespace softsim::bench
