#pragma once

#include <span>
#include <string>

#include "command.hpp"

namespace softsim::cli {

/// `softsim __complete WORD...`, which the shells' scripts call. The last word is the one being typed.
///
/// Prints each word that it could become, on a line of its own, and then ":files" if it could be a file's name.
void print_candidates(std::span<const Command> commands, std::span<const std::string> words);

}  // namespace softsim::cli
