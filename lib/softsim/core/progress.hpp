#pragma once

#include <functional>
#include <string_view>

namespace softsim {

/// Hears how far long work has come, as a share from 0 to 1, many times a second and only on the calling thread.
/// It may throw to stop the work.
using Progress = std::function<void(std::string_view stage, double share)>;

/// The `Progress` of a caller who does not want to hear.
inline void no_progress(std::string_view /*stage*/, double /*share*/) {}

}  // namespace softsim
