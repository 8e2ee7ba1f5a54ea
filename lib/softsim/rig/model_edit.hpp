#pragma once

#include <map>
#include <string>

#include "softsim/rig/model_file.hpp"

namespace softsim::rig {

/// For the JSON pointer of an object, the numbers that some of its keys are to have.
using Edits = std::map<std::string, std::map<std::string, double>>;

/// The file's bytes with those numbers, added where a key was left out. All else stays as it was written.
std::string edited(const ModelFile& file, const Edits& edits);

}  // namespace softsim::rig
