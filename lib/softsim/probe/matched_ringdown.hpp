#pragma once

#include <optional>
#include <span>

#include "softsim/probe/ringdown.hpp"

/// The ringdown of a matched plant. It is linear, so it is measured with gravity, the clamp and sleep off.
namespace softsim {

/// The pole of one branch in seconds, as its parameters give it.
Pole pole_of(const matched::Params& params, std::size_t branch);

/// Fills in all but `result.axis`. `signs` are the sides of the trials' first swings.
void ring_matched(const Plant& plant, const TrialPlan& plan, std::span<const q8::Q8> signs, Ringdown& result);

/// The time from which a trial stays within 2% of its first swing. Nothing if that takes over a million ticks.
std::optional<double> observed_settling_s(const Plant& plant, std::size_t axis, const MatchedTrial& trial);

}  // namespace softsim
