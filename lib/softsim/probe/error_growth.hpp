#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "softsim/core/json.hpp"

namespace softsim {

/// How the difference between two trajectories develops, from the first tick at which there is any.
class ErrorGrowth {
 public:
  /// The greatest error of a tick: infinite for a value that is no number, and then null in the report. Ticks rise.
  void add(std::int64_t tick, double error_q8);

  /// `trend`, `windows` and `curve_q8`; or null if there never was an error.
  [[nodiscard]] Json report() const;

 private:
  /// Over the samples from `first` up to `end`.
  [[nodiscard]] double greatest(std::size_t first, std::size_t end) const;

  std::vector<std::pair<std::int64_t, double>> errors_;
};

}  // namespace softsim
