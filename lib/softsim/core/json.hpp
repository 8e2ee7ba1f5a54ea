#pragma once

#include <nlohmann/json_fwd.hpp>

namespace softsim {

/// Keeps keys in the order written, which is the order that a person should read them in.
using Json = nlohmann::ordered_json;

}  // namespace softsim
