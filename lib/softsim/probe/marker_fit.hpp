#pragma once

#include <string>

#include "softsim/core/progress.hpp"
#include "softsim/probe/mode.hpp"
#include "softsim/trace/trace.hpp"

namespace softsim {

/// The spring that best accounts for how a recorded marker moves against the tracker that it hangs from.
struct MarkerFit {
  Mode mode;
  Vec3 offset_m;                ///< Of its anchor, in the tracker's frame.
  double explained_share = 0;   ///< Of the marker's quick motion against a rigid mount, by sum of squares.
  double frequency_spread = 0;  ///< How far the recording's two halves disagree, as a share of the whole's value.
  double zeta_spread = 0;
};

/// Throws, naming `place`, if either has a break in the span, or if the marker does not move as one spring's mass.
MarkerFit fit_marker(const Trace& trace, const Tracker& anchor, const Tracker& marker, const std::string& place,
                     const Progress& progress);

Json to_json(const MarkerFit& fit);

}  // namespace softsim
