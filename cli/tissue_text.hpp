#pragma once

#include <string>

#include "softsim/core/json.hpp"

namespace softsim::cli {

void print_tissue_ringdown(const Json& report);
void print_tissue_tune(const Json& report, const std::string& output);

}  // namespace softsim::cli
