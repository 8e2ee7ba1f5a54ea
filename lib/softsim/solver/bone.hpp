#pragma once

#include "softsim/rig/pose.hpp"

/// The arithmetic of one bone, on plain numbers.
namespace softsim::rig {

#include "softsim/solver/bone_arithmetic.hpp"

/// The `load` for a `Bone`.
struct AsItIs {
  template <typename Value>
  const Value& operator()(const Value& value) const {
    return value;  // NOLINT(bugprone-return-const-ref-from-parameter): it is only given members of a bone.
  }
};

}  // namespace softsim::rig
