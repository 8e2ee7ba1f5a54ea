#pragma once

#include "softsim/solver/matched.hpp"

/// The matched solver's sub-step for one point.
namespace softsim::matched::scalar {

using Real = double;
using Mask = bool;

inline double splat(double value) { return value; }
inline double pick(bool where, double a, double b) { return where ? a : b; }
inline bool any(bool where) { return where; }
inline double root(double square) { return std::sqrt(square); }
inline double negated(double value) { return -value; }

/// The change on y over a sub-step that crosses 0, for each point whose `if_switched` is 2.
template <typename Held, typename Load>
Phase switch_sides(const SpringOf<Held>& spring, double /*if_switched*/, const Phase& start, const Drive& drive,
                   const Phase& unswitched, const Moment& moment, const Load& load) {
  const auto side = [&](bool is_below) {
    const BranchOf<Held>& branch = spring.branch[is_below ? 2 : 1];
    return Branch{load(branch.k), load(branch.c), load(branch.drag)};
  };
  return place_switch(side(start.offset < 0), side(!(start.offset < 0)), start, drive, unswitched.offset, moment.span_s)
      .whole;
}

#include "softsim/solver/matched_arithmetic.hpp"

[[gnu::always_inline]] inline Stages stages(const Spring& spring, const Responses& responses, const Motion& motion,
                                            const Moment& moment) {
  return stages<true, double>(spring, responses, motion, moment, splat);
}

}  // namespace softsim::matched::scalar
