#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "softsim/core/json.hpp"

namespace softsim {

/// One quantity against time, from a lab or from another engine, in whatever unit it was recorded.
struct Signal {
  std::string name;  ///< Of the file, without its folder.
  std::string column;
  std::vector<double> time_s;     ///< Rising, and maybe uneven. They are not shifted to start at 0.
  std::vector<double> values;     ///< Finite.
  bool starts_by_choice = false;  ///< The user said where it starts.
  std::vector<std::string> assumptions;
  std::vector<std::string> warnings;
};

struct SignalOptions {
  std::string column;             ///< Needed if there are several besides the time.
  std::string time_column;        ///< By default it is known by its name.
  std::string time_unit;          ///< s, ms, us or ns.
  std::optional<double> rate_hz;  ///< The time column counts ticks at this rate.
  std::optional<double> from_s;   ///< Keep only the samples between these times.
  std::optional<double> to_s;
  bool rate_may_be_unused = false;  ///< It is no fault if the column holds times.

  bool operator==(const SignalOptions&) const = default;
};

/// Reads a table of text. Throws unless at least eight samples are left.
Signal read_signal(const std::filesystem::path& path, const SignalOptions& options);

/// The same from samples that a program holds. Only `from_s` and `to_s` may be set.
Signal make_signal(std::vector<double> time_s, std::vector<double> values, const SignalOptions& options);

/// What it is, without its samples.
Json to_json(const Signal& signal);

/// Its samples, for a plot. `fitted` has a value for each, or is empty.
Json samples_to_json(const Signal& signal, const std::vector<double>& fitted = {});

}  // namespace softsim
