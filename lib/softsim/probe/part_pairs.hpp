#pragma once

#include <array>
#include <string>
#include <vector>

#include "softsim/probe/trajectory.hpp"

namespace softsim {

/// A part that two trajectories both have, and the words that both have for it.
struct PartPair {
  std::string name;
  std::size_t a = 0;
  std::size_t b = 0;
  std::bitset<word_count> words;
};

struct Pairing {
  std::vector<PartPair> pairs;                       ///< At least one.
  std::array<std::vector<std::string>, 2> unpaired;  ///< None if only one part was asked for.
  std::vector<std::string> warnings;
};

/// By name; or else by name without case or punctuation; or, if one side numbers its parts from 0, by the other's
/// order. A part with no name goes with `only`, or with the other side's one part. `only` may be empty. Throws if no
/// part is on both sides, or if a pair shares no word but anchors.
Pairing pair_parts(const Trajectory& a, const Trajectory& b, const std::string& only);

}  // namespace softsim
