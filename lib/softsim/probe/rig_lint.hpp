#pragma once

#include <string>
#include <vector>

#include "softsim/rig/layout.hpp"

namespace softsim {

/// What is allowed in a rig and likely not meant, with what was noted when its model was read. docs/avatars.md lists
/// the kinds.
std::vector<rig::Lint> lint_rig(const rig::Layout& layout);

/// Those in words, and what the rig's solver or profile leaves out.
std::vector<std::string> rig_warnings(const rig::Layout& layout);

}  // namespace softsim
