#pragma once

#include <cstddef>
#include <vector>

#include "softsim/probe/decay_model.hpp"

namespace softsim {

struct PoleGuess {
  std::vector<Pole> poles;
  double until = 0;  ///< The time up to which the samples were looked at.
};

/// Estimates of `modes` poles by the matrix pencil, which needs no start of its own.
///
/// A pencil sees a mode well only if its window holds a few periods of it. So there is one guess for each time scale:
/// from the first hundred samples, from the first hundred means of two, of four, and so on. Uneven samples are put on
/// an even grid for this alone.
std::vector<PoleGuess> pencil_guesses(const DecayProblem& problem, std::size_t modes);

}  // namespace softsim
