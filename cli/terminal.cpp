#include "terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <tuple>

#include "command.hpp"
#include "softsim/core/file.hpp"
#include "softsim/core/text.hpp"

namespace softsim::cli {
namespace {

std::string paint_for(int descriptor, Tone tone, std::string_view text) {
  static constexpr std::array codes{"32", "1;31", "33", "1"};
  const char* const no_colour = std::getenv("NO_COLOR");  // NOLINT(concurrency-mt-unsafe): nothing sets the environment
  if (isatty(descriptor) == 0 || (no_colour != nullptr && *no_colour != '\0')) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<std::size_t>(tone)], text);
}

void print_aside(Tone tone, std::string_view label, std::string_view message) {
  std::ignore = std::fflush(stdout);  // So that the two streams keep their order in one log.
  std::ignore = std::fputs(fmt::format("{} {}\n", paint_for(STDERR_FILENO, tone, label), message).c_str(), stderr);
}

void print_warnings(const Json& warnings) {
  constexpr std::size_t most = 20;
  for (std::size_t index = 0; index < std::min(warnings.size(), most); ++index) {
    print_warning(printable(warnings[index].get<std::string>()));
  }
  if (warnings.size() > most) {
    print_warning(fmt::format("and {} more, which --json lists", warnings.size() - most));
  }
}

/// In characters, without colour codes.
std::size_t shown_width(std::string_view text) {
  std::size_t width = 0;
  bool in_code = false;
  for (const char letter : text) {
    in_code = in_code || letter == '\x1b';
    if (!in_code && (static_cast<unsigned char>(letter) & 0xC0U) != 0x80U) ++width;
    in_code = in_code && letter != 'm';
  }
  return width;
}

/// The character with these of its eight dots raised, in UTF-8.
std::string braille(unsigned dots) {
  return {'\xE2', static_cast<char>(0xA0U | (dots >> 6U)), static_cast<char>(0x80U | (dots & 0x3FU))};
}

}  // namespace

std::string paint(Tone tone, std::string_view text) { return paint_for(STDOUT_FILENO, tone, text); }

void print_line(std::string_view line) {
  std::ignore = std::fwrite(line.data(), 1, line.size(), stdout);
  std::ignore = std::fputc('\n', stdout);
}

void print_json(const Json& json) { print_line(json.dump(2)); }

void finish_output() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    throw Error("standard output", "cannot write it: " + system_message(errno), "Send it somewhere else",
                Error::Kind::io);
  }
}

void print_error(std::string_view message) { print_aside(Tone::bad, "error:", message); }

void print_warning(std::string_view message) { print_aside(Tone::caution, "warning:", message); }

void print_note(std::string_view message) { print_aside(Tone::heading, "note:", message); }

void present(const Json& report, bool as_json, const std::function<void()>& print_text) {
  print_warnings(report.at("warnings"));
  if (as_json) {
    print_json(report);
  } else {
    print_text();
  }
}

int status_of(const Error& error) {
  if (error.kind() == Error::Kind::damaged) return exit_status::check_failed;
  return error.kind() == Error::Kind::io ? exit_status::io_failure : exit_status::bad_input;
}

void print_table(std::string_view alignment, std::span<const Row> rows) {
  std::vector<std::size_t> widths(alignment.size());
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], shown_width(row[column]));
  }
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - shown_width(row[column]), ' ');
      line += "  " + (alignment[column] == 'l' ? row[column] + padding : padding + row[column]);
    }
    line.resize(line.find_last_not_of(' ') + 1);
    print_line(&row == rows.data() ? paint(Tone::heading, line) : line);
  }
}

void print_curve(std::span<const double> values, std::string_view unit, std::string_view start_label,
                 std::string_view end_label) {
  constexpr std::size_t columns = 60;
  constexpr std::size_t rows = 7;
  constexpr std::array<std::array<unsigned, 2>, 4> dot_bits{{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}};
  if (values.size() < 2) return;
  const auto [least, greatest] = std::ranges::minmax(values);
  if (least == greatest || !std::isfinite(greatest - least)) return;

  std::array<std::array<unsigned, columns>, rows> cells{};
  constexpr std::size_t pen_steps = 4000;  // Enough to join the samples.
  for (std::size_t step = 0; step < pen_steps; ++step) {
    const double at = static_cast<double>(step * (values.size() - 1)) / pen_steps;
    const auto before = static_cast<std::size_t>(at);
    const double value = std::lerp(values[before], values[before + 1], at - std::floor(at));
    const std::size_t x = step * 2 * columns / pen_steps;
    const auto y = static_cast<std::size_t>(std::lround((greatest - value) / (greatest - least) * (4 * rows - 1)));
    cells[y / 4][x / 2] |= dot_bits[y % 4][x % 2];
  }
  for (std::size_t row = 0; row < rows; ++row) {
    const bool is_edge = row == 0 || row + 1 == rows;
    std::string line =
        fmt::format("{:>12} |", is_edge ? fmt::format("{:.3g} {}", row == 0 ? greatest : least, unit) : "");
    for (const unsigned dots : cells[row]) line += braille(dots);
    print_line(line);
  }
  print_line(fmt::format("{:14}{:<{}}{:>{}}", "", start_label, columns / 2, end_label, columns / 2));
}

void print_signal(const Signal& signal, double from_s, double to_s) {
  constexpr int steps = 2000;
  std::vector<double> even;
  for (int step = 0; step <= steps; ++step) {
    const double time_s = std::lerp(from_s, to_s, static_cast<double>(step) / steps);
    const auto next = std::lower_bound(signal.time_s.begin() + 1, signal.time_s.end() - 1, time_s);
    const auto after = signal.values.begin() + (next - signal.time_s.begin());
    even.push_back(std::lerp(after[-1], *after, (time_s - next[-1]) / (*next - next[-1])));
  }
  print_curve(even, "", fmt::format("{:g} s", from_s), fmt::format("{:g} s", to_s));
}

}  // namespace softsim::cli
