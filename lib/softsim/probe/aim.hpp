#pragma once

#include <algorithm>
#include <cmath>

#include "softsim/probe/mode.hpp"
#include "softsim/scene/scene.hpp"

namespace softsim {

/// A value to come near, and the range that is near enough.
struct Goal {
  double value = 0;
  Range range{};

  [[nodiscard]] bool holds(double found) const { return found >= range.least && found <= range.most; }

  /// 1 at either end of the range.
  [[nodiscard]] double distance(double found) const {
    return std::abs(found - value) / std::max(found < value ? value - range.least : range.most - value, 1e-9);
  }
};

/// What one branch of a spring should deliver.
struct Aim {
  Goal frequency_hz;
  Goal zeta;

  [[nodiscard]] bool holds(const Mode& mode) const {
    return frequency_hz.holds(mode.natural_hz) && zeta.holds(mode.zeta);
  }

  /// A mode that `holds` comes first. Among the rest the frequency counts for more, so that the damping gives way.
  [[nodiscard]] double distance(const Mode& mode) const {
    const double pitch = frequency_hz.distance(mode.natural_hz);
    return holds(mode) ? std::hypot(pitch, zeta.distance(mode.zeta))
                       : 2 + std::hypot(8 * pitch, zeta.distance(mode.zeta));
  }
};

}  // namespace softsim
