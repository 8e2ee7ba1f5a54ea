#include "softsim/sim/frames.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <nlohmann/json.hpp>
#include <numeric>
#include <span>

#include "softsim/core/error.hpp"

namespace softsim {

namespace {

double due_at(double time_s, double rate_hz) { return std::floor(time_s * rate_hz + 0.001); }

void require_sound_frames(const std::vector<double>& time_s, bool is_variable, std::int64_t max_steps, double rate_hz,
                          const std::string& place) {
  require_in(is_variable ? Range{1, 1} : max_steps_range, static_cast<double>(max_steps), "--max-steps");
  if (time_s.size() < 2 || std::signbit(time_s[0]) || time_s[0] != 0) {
    throw Error(place, "there is no whole frame", "Give at least two frame times, within the input");
  }
  for (std::size_t frame = 1; frame < time_s.size(); ++frame) {
    const double step_s = time_s[frame] - time_s[frame - 1];
    const bool fits = is_variable ? std::clamp(step_s, variable_step_range.least, variable_step_range.most) == step_s
                                  : step_s > 0 && due_at(time_s[frame], rate_hz) <= 0x1p53;
    if (fits) continue;
    throw Error(place, fmt::format("frame {} lasts {:g} s", frame, step_s),
                "Frame times must rise, and a variable step is from 1e-6 to 60 s. Check their unit");
  }
  if (!is_variable && due_at(time_s.back(), rate_hz) == 0) {
    throw Error(place, fmt::format("the frames last {:.3g} s, less than one tick at {} Hz", time_s.back(), rate_hz),
                "Check their unit, or raise --rate");
  }
}

}  // namespace

Frames::Frames(std::vector<double> time_s, bool is_variable, std::int64_t max_steps, double rate_hz,
               const std::string& place)
    : time_s_(std::move(time_s)),
      is_variable_(is_variable),
      max_steps_(max_steps),
      rate_hz_(rate_hz),
      due_{0},
      taken_{0} {
  require_sound_frames(time_s_, is_variable, max_steps, rate_hz, place);
  for (const double each : std::span(time_s_).subspan(1)) {
    const std::int64_t due = is_variable ? due_.back() + 1 : static_cast<std::int64_t>(due_at(each, rate_hz));
    taken_.push_back(taken_.back() + std::min(due - due_.back(), max_steps));
    due_.push_back(due);
  }
}

std::vector<std::int64_t> Frames::steps() const {
  std::vector<std::int64_t> steps(taken_.size());
  std::adjacent_difference(taken_.begin(), taken_.end(), steps.begin());
  return steps;
}

std::vector<std::int64_t> Frames::dropped() const {
  std::vector<std::int64_t> dropped(due_.size());
  std::ranges::transform(due_, taken_, dropped.begin(), std::minus());
  std::adjacent_difference(dropped.begin(), dropped.end(), dropped.begin());
  return dropped;
}

double Frames::input_time_s(std::int64_t row) const {
  const auto frame = static_cast<std::size_t>(std::ranges::lower_bound(taken_, row) - taken_.begin());
  return is_variable_ ? time_s_[frame] : static_cast<double>(due_[frame] - (taken_[frame] - row)) / rate_hz_;
}

Json Frames::account() const {
  const double input_s = time_s_.back();
  const auto seconds = [&](std::int64_t ticks) { return static_cast<double>(ticks) / rate_hz_; };
  const std::vector<std::int64_t> lost = dropped();
  double longest_s = 0;
  for (std::size_t frame = 1; frame < time_s_.size(); ++frame) {
    longest_s = std::max(longest_s, time_s_[frame] - time_s_[frame - 1]);
  }
  return {{"mode", mode()},
          {"count", time_s_.size() - 1},
          {"longest_s", longest_s},
          {"max_steps", max_steps_},
          {"input_s", input_s},
          {"simulated_s", is_variable_ ? input_s : seconds(ticks())},
          {"dropped_s", seconds(dropped_ticks())},
          {"unspent_s", is_variable_ ? 0 : input_s - seconds(due_.back())},
          {"dropped_ticks", dropped_ticks()},
          {"overlong_frames", std::ranges::count_if(lost, [](std::int64_t ticks) { return ticks > 0; })}};
}

}  // namespace softsim
