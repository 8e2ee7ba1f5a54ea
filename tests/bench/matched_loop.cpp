#include "matched_loop.hpp"

#include "softsim/solver/matched_scalar.hpp"

namespace softsim::bench {

void plain_matched_loop(std::span<LoopPoint> points, const matched::Moment& moment) {
  for (LoopPoint& point : points)
    point.motion = matched::scalar::stages(point.spring, point.responses, point.motion, moment).capped;
}

}  // namespace softsim::bench
