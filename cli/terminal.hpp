#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/core/error.hpp"
#include "softsim/core/json.hpp"
#include "softsim/trace/signal.hpp"

/// Text for a person at a terminal.
namespace softsim::cli {

enum class Tone : std::uint8_t { good, bad, caution, heading };

/// In colour, if standard output is a terminal and NO_COLOR is not set.
std::string paint(Tone tone, std::string_view text);

void print_line(std::string_view line = {});
void print_json(const Json& json);

/// Throws if standard output could not be written.
void finish_output();

/// On standard error.
void print_error(std::string_view message);
void print_warning(std::string_view message);
void print_note(std::string_view message);

/// A report's first warnings on standard error, and then the report: as JSON, or else by `print_text`.
void present(const Json& report, bool as_json, const std::function<void()>& print_text);

int status_of(const Error& error);

using Row = std::vector<std::string>;

/// The first row is the heading. `alignment` has an 'l' or an 'r' for each column.
void print_table(std::string_view alignment, std::span<const Row> rows);

/// A curve over evenly spaced samples, in braille dots, with its range beside it.
void print_curve(std::span<const double> values, std::string_view unit, std::string_view start_label,
                 std::string_view end_label);

/// The same for a signal between two of its times.
void print_signal(const Signal& signal, double from_s, double to_s);

}  // namespace softsim::cli
