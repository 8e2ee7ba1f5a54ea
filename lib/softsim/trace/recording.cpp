#include "softsim/trace/recording.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace softsim {

std::string at_line(std::string_view place, std::size_t line) { return fmt::format("{}, line {}", place, line); }

double median(std::vector<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

double median_step(const std::vector<double>& times) {
  std::vector<double> steps;
  for (std::size_t frame = 1; frame < times.size(); ++frame) {
    if (times[frame] > times[frame - 1]) steps.push_back(times[frame] - times[frame - 1]);
  }
  return median(std::move(steps));
}

}  // namespace softsim
