#pragma once

#include <cstddef>
#include <cstdint>

#include "softsim/solver/strands.hpp"

/// How the matched chain solver corrects its masses (spec 15.5 and 15.6).
namespace softsim::strands {

/// Four rounds, for one wave.
void take_rounds(const rig::Layout& layout, const Model& model, State& state, std::size_t wave, std::int64_t tick,
                 bool is_pushing_out);

/// Sets a chain's tails and bends from its masses' places, with exact lengths and limits.
void fit(const rig::Layout& layout, State& state, std::size_t chain);

}  // namespace softsim::strands
