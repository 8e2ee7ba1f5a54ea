#pragma once

#include <string>

#include "softsim/core/json.hpp"

namespace softsim::cli {

/// `target` is the scene or the run that was named.
void print_conservation(const Json& report, const std::string& target);

}  // namespace softsim::cli
