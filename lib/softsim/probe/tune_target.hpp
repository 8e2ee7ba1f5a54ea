#pragma once

#include <array>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "softsim/probe/aim.hpp"
#include "softsim/probe/tune.hpp"

namespace softsim {

/// What `tune` is to come near, and what it starts from.
struct TuneTarget {
  std::array<Aim, 4> aims;     ///< For each branch.
  Scene scene;                 ///< Of one point, which has all of the result but its spring.
  std::optional<Plant> plant;  ///< The one that was given.
  Json origin;                 ///< `kind`, and what a signal or a marker showed.
  std::vector<std::string> warnings;
};

/// What air drag adds to the damping ratio of a branch.
double zeta_of_drag(const matched::Params& params, std::size_t branch);

/// Throws unless the options give a frequency and a damping ratio for each branch.
TuneTarget tune_target(const TuneOptions& options, const Progress& progress);

}  // namespace softsim
