#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

/// How a command describes itself. Only main.cpp includes the option parser, which is slow to compile.
namespace softsim::cli {

namespace exit_status {
inline constexpr int passed = 0;
inline constexpr int check_failed = 1;
inline constexpr int bad_input = 2;
inline constexpr int io_failure = 3;
}  // namespace exit_status

struct Option {
  /// Where the value goes. A `bool` makes the option a flag, and an optional list may be given with no value.
  using Target =
      std::variant<bool*, std::string*, std::optional<double>*, std::optional<std::int64_t>*,
                   std::vector<std::int64_t>*, std::optional<std::vector<std::int64_t>>*, std::vector<std::string>*>;

  std::string names;       ///< "-o,--output", or "SCENE" for a positional argument.
  std::string value_name;  ///< "FILE".
  std::string help;
  Target target;
  bool required = false;
};

using Options = std::vector<Option>;

struct Command {
  std::vector<std::string> path;  ///< {"trace", "info"}.
  std::string summary;
  std::string examples;
  Options options;
  std::function<int()> run;  ///< Owns the options' targets. Returns the exit status. None if Python does the work.
};

Command run_command();
Command ringdown_command();
Command deadzone_command();
Command conservation_command();
Command response_command();
Command check_command();
Command rates_command();
Command tune_command();
Command detail_command();
Command sweep_command();
Command report_command();
Command diff_command();
Command export_command();
Command info_command();
Command verify_command();
Command completion_command();
Command trace_info_command();
Command trace_convert_command();
Command trace_generate_command();

}  // namespace softsim::cli
