#pragma once

#include <string>

#include "softsim/core/json.hpp"

namespace softsim {

/// "6.13 is outside 4 to 5.2", and any detail, for one of a check report's `checks` that did not pass.
std::string describe_miss(const Json& check);

/// A check report as JUnit XML, with one test case for each check. A waived miss and a stale waiver count as skipped.
std::string to_junit(const Json& report);

}  // namespace softsim
