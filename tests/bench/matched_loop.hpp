#pragma once

#include <span>
#include <vector>

#include "softsim/solver/matched.hpp"

/// The peer: the matched sub-step in a plain loop over an array of points, with no sleep, marks or range checks. It
/// shares the solver's arithmetic, so that both end on the same bits.
namespace softsim::bench {

struct LoopPoint {
  matched::Spring spring;
  matched::Responses responses{};
  matched::Motion motion;
};

void plain_matched_loop(std::span<LoopPoint> points, const matched::Moment& moment);

}  // namespace softsim::bench
