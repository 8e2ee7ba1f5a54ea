#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "softsim/core/progress.hpp"
#include "softsim/probe/spectrum.hpp"
#include "softsim/scene/plant.hpp"
#include "softsim/sim/job.hpp"

/// Whether a recording shakes a spring at the frequencies that it magnifies.
namespace softsim {

/// The spectrum of one point's anchor on each axis.
std::array<Spectrum, 3> anchor_spectra(const Job& job, std::size_t point, const Progress& progress);

struct Resonance {
  std::size_t axis = 0;
  Line line;         ///< Of those that resonate, the one that moves the point furthest.
  double gain = 0;   ///< Predicted, at that line.
  double share = 0;  ///< Of the segments, those with a line that resonates.
};

/// One for each axis on which at least 5% of the segments, or five of them, have a line at a resonant gain.
std::vector<Resonance> find_resonances(const Plant& plant, const std::array<Spectrum, 3>& spectra);

/// "resonates on y: ...".
std::string describe(const Resonance& resonance);

}  // namespace softsim
