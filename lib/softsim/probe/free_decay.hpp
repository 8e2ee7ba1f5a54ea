#pragma once

#include <optional>

#include "softsim/probe/decay_fit.hpp"
#include "softsim/trace/signal.hpp"

namespace softsim {

/// The part of a signal in which nothing drives, holds or limits the motion. It points into the signal.
struct FreeDecay {
  Samples samples;
  Samples with_lead;  ///< The same, from the peak of the first large swing if `samples` starts after it.
  std::optional<DecayFit> fit;
  double noise = 0;         ///< A rough RMS, which needs no fit.
  double final_level = 0;   ///< Where the signal ends up.
  bool is_clipped = false;  ///< It starts late because the signal stuck at its greatest or least value.
};

/// A lead-in may be quiet, or a slow pull and a hold. Either is over once the first large swing is falling, so the
/// decay starts there. It starts at the first sample if the samples before fit just as well, or if the user chose that
/// one. It ends where the signal stops changing. `wanted_modes` is as in `FitOptions`.
FreeDecay find_free_decay(const Signal& signal, std::size_t wanted_modes, const Progress& progress);

}  // namespace softsim
