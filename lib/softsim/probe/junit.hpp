#pragma once

#include <filesystem>
#include <string>

#include "softsim/core/json.hpp"

namespace softsim {

/// "6.13 is outside 4 to 5.2", and any detail, for one of a check report's `checks` that did not pass.
std::string describe_miss(const Json& check);

/// A check report as JUnit XML, with one test case for each check. A waived miss and a stale waiver count as skipped.
std::string to_junit(const Json& report);

/// Call it before anything can fail. If `path` holds an earlier check's report, that becomes one error, so that a check
/// which never ends leaves no pass behind. Any other file may yet prove to be an input, and is left alone.
void withdraw_junit(const std::filesystem::path& path);

}  // namespace softsim
