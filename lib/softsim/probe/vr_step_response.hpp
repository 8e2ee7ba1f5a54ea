#pragma once

#include <cstddef>

#include "softsim/core/json.hpp"
#include "softsim/scene/model.hpp"

namespace softsim {

/// How a hand or the torso answers a jump of its target along X. It is alone, with its snap off.
Json step_response(const Model& model, std::size_t chaser);

}  // namespace softsim
