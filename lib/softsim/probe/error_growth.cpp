#include "softsim/probe/error_growth.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace softsim {

void ErrorGrowth::add(std::int64_t tick, double error_q8) {
  if (error_q8 > 0 || !errors_.empty()) errors_.emplace_back(tick, error_q8);
}

double ErrorGrowth::greatest(std::size_t first, std::size_t end) const {
  double most = 0;
  for (; first < end; ++first) most = std::max(most, errors_[first].second);
  return most;
}

Json ErrorGrowth::report() const {
  const std::size_t count = errors_.size();
  if (count == 0) return nullptr;
  std::string_view trend = "stays bounded";
  if (std::isinf(errors_.back().second)) {
    trend = "blows up";
  } else if (count < 10) {
    trend = "too short to tell";
  } else if (greatest(count - count / 10, count) == 0) {
    trend = "dies out";
  } else if (greatest(count / 2, count) > 1.5 * greatest(0, count / 2)) {
    trend = "grows";
  }
  Json windows = Json::array();
  for (std::size_t first = 0; first < count; first = std::max<std::size_t>(1, 4 * first)) {
    const std::size_t end = std::clamp<std::size_t>(4 * first, 1, count);
    windows.push_back({{"first_tick", errors_[first].first},
                       {"last_tick", errors_[end - 1].first},
                       {"max_error_q8", greatest(first, end)}});
  }
  std::vector<double> curve(std::min<std::size_t>(count, 120));
  for (std::size_t bin = 0; bin < curve.size(); ++bin) {
    curve[bin] = greatest(bin * count / curve.size(), (bin + 1) * count / curve.size());
  }
  return {{"trend", trend}, {"windows", std::move(windows)}, {"curve_q8", curve}};
}

}  // namespace softsim
