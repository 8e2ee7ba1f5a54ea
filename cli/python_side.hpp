#pragma once

#include <filesystem>
#include <string>
#include <vector>

/// Sweeps, plots and reports are the Python package's work. It installs a program, `softsim-python`, which knows its
/// own interpreter.
namespace softsim::cli {

/// How this program was called, which says where to look first.
void set_program_name(const std::string& name);

/// Beside this program, or else on the PATH. Throws if it is not there.
std::filesystem::path find_python_side();

/// Becomes that program.
[[noreturn]] void hand_over(std::vector<std::string> arguments);

/// Runs it with `input` as its standard input, and returns its exit status.
int call_python_side(std::vector<std::string> arguments, const std::string& input);

}  // namespace softsim::cli
