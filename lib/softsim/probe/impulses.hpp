#pragma once

#include "softsim/solver/matched.hpp"

/// What each force does to a matched point on one axis, found without the solver's own coefficients.
namespace softsim {

/// One value for each force.
struct ByForce {
  double gravity = 0;
  double anchor = 0;  ///< The anchor's acceleration, which the point feels as a force the other way.
  double damper = 0;
  double drag = 0;
};

struct Impulses {
  ByForce momentum;
  ByForce work;
  double spring = 0;  ///< Momentum. Its work is in the energy.
  double travel = 0;  ///< The integral of the velocity.
};

/// Whether `integrate` takes so long a span: at most 256 of the branch's shortest time.
bool can_integrate(const matched::Branch& branch, double span_s);

/// By Gauss's rule over a Taylor series of the motion, in pieces. It adds to `sums`.
void integrate(const matched::Branch& branch, matched::Phase start, matched::Drive drive, double span_s,
               Impulses& sums);

}  // namespace softsim
