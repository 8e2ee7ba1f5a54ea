#pragma once

#include <string_view>

namespace softsim {

/// The release. The build and the Python package read it from this line.
inline constexpr std::string_view version = "0.1.0";

}  // namespace softsim
