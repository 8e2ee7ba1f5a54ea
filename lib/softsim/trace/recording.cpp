#include "softsim/trace/recording.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "softsim/core/error.hpp"
#include "softsim/core/memory.hpp"
#include "softsim/core/text.hpp"

namespace softsim {

std::optional<JsonNode> TraceFile::mapped(const std::string& key) const {
  return mapping ? mapping->find(key) : std::nullopt;
}

void require_room(double samples, std::size_t bytes, const std::string& place) {
  // A joint that is not animated costs a file nothing for each frame, so a small file can ask for a great many.
  const double most = std::min<double>(most_samples, 1e7 + 2 * static_cast<double>(bytes));
  if (samples > most) {
    throw Error(place, fmt::format("its frames would make {:.0f} poses, over the limit of {:.0f}", samples, most),
                "Check its length, or export fewer frames or joints");
  }
}

std::string at_line(std::string_view place, std::size_t line) { return fmt::format("{}, line {}", place, line); }

void say_once(std::vector<std::string>& lines, const std::string& text) {
  if (std::ranges::count(lines, text) == 0) lines.push_back(text);
}

std::string listed(std::vector<std::string> parts) {
  constexpr std::size_t most_listed = 4;
  if (parts.size() > most_listed) {
    const std::size_t others = parts.size() - most_listed;
    parts.resize(most_listed);
    parts.push_back("and " + counted(others, "other tracker"));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

double quantile(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  const auto chosen = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, chosen);
  return *chosen;
}

double median_step(std::span<const double> times) {
  std::vector<double> steps;
  reserve_large(steps, times.size());
  for (std::size_t frame = 1; frame < times.size(); ++frame) {
    if (times[frame] > times[frame - 1]) steps.push_back(times[frame] - times[frame - 1]);
  }
  return median(std::move(steps));
}

}  // namespace softsim
