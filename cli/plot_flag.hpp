#pragma once

#include <functional>
#include <string>
#include <vector>

#include "command.hpp"
#include "softsim/core/json.hpp"

namespace softsim::cli {

/// `--plot FILE`. Without it, each function does nothing.
struct PlotFlag {
  std::string file;

  Option option();

  /// Throws before the work for what would stop the plot after it. `others` are the command's files; some may be empty.
  void require_possible(const std::vector<std::string>& others) const;

  /// `result` names the Python class that the report makes. A signal's plot needs its `samples` too.
  void draw(const std::string& result, const Json& report, const std::function<Json()>& samples = {}) const;

  void draw_run(const std::string& run) const;
};

}  // namespace softsim::cli
