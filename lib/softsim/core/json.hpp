#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>

namespace softsim {

/// Keeps keys in the order written, which is the order that a person should read them in.
using Json = nlohmann::ordered_json;

/// Null for nothing.
template <typename Value, typename Result = Json>
Result or_null(const std::optional<Value>& value) {
  return value ? Result(*value) : Result();
}

}  // namespace softsim
