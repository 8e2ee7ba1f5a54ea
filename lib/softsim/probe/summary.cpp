#include "softsim/probe/summary.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace softsim {

void Excursion::add(const q8::Motion& after, Marks marks) {
  const q8::Readout now = q8::read_out({after.offset, after.velocity}, {});
  const std::int64_t square = q8::squared_length(now.offset);
  ++ticks_;
  clamp_ticks_ += has(marks, mark::clamped) ? 1 : 0;
  sum_of_squares_ += square;
  peak_square_ = std::max(peak_square_, square);
  peak_.length = std::max(peak_.length, now.length);
  peak_.energy_proxy = std::max(peak_.energy_proxy, now.energy_proxy);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    least_[axis] = std::min(least_[axis], now.offset[axis]);
    greatest_[axis] = std::max(greatest_[axis], now.offset[axis]);
  }
}

Summary summary_of(Int128 sum_of_squares, std::int64_t peak_square, std::int64_t clamp_ticks, std::int64_t ticks,
                   double unit_m) {
  return {.rms_offset_m = to_m(std::sqrt(static_cast<double>(sum_of_squares) / static_cast<double>(ticks)), unit_m),
          .peak_offset_m = to_m(std::sqrt(static_cast<double>(peak_square)), unit_m),
          .clamp_ticks = clamp_ticks,
          .clamp_share = static_cast<double>(clamp_ticks) / static_cast<double>(ticks)};
}

Summary Excursion::summary(double unit_m) const {
  Summary summary = summary_of(sum_of_squares_, peak_square_, clamp_ticks_, ticks_, unit_m);
  const q8::Q8Vec span = q8::difference(greatest_, least_);
  summary.peak_to_peak_m = {to_m(span[0], unit_m), to_m(span[1], unit_m), to_m(span[2], unit_m)};
  summary.peak_length_q8 = peak_.length;
  summary.peak_energy_proxy = peak_.energy_proxy;
  return summary;
}

void MatchedExcursion::add(const matched::State& after) {
  const Vec3 offset = matched::to_vec(after.motion.offset_m);
  ++ticks_;
  clamp_ticks_ += has(after.marks, mark::clamped) ? 1 : 0;
  cap_ticks_ += has(after.marks, mark::capped) ? 1 : 0;
  sleep_ticks_ += has(after.marks, mark::asleep) ? 1 : 0;
  sum_of_squares_ += dot(offset, offset);
  peak_square_ = std::max(peak_square_, dot(offset, offset));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    least_[axis] = std::min(least_[axis], offset[axis]);
    greatest_[axis] = std::max(greatest_[axis], offset[axis]);
  }
}

Summary MatchedExcursion::summary() const {
  const auto ticks = static_cast<double>(ticks_);
  return {.rms_offset_m = std::sqrt(sum_of_squares_ / ticks),
          .peak_offset_m = std::sqrt(peak_square_),
          .peak_to_peak_m = greatest_ - least_,
          .clamp_ticks = clamp_ticks_,
          .clamp_share = static_cast<double>(clamp_ticks_) / ticks,
          .cap_ticks = cap_ticks_,
          .sleep_ticks = sleep_ticks_};
}

Json to_json(const Summary& summary) {
  const auto of_q8 = [&](std::int64_t value) { return summary.sleep_ticks ? Json() : Json(value); };
  return {{"rms_offset_m", summary.rms_offset_m},
          {"peak_offset_m", summary.peak_offset_m},
          {"peak_to_peak_m", {summary.peak_to_peak_m.x, summary.peak_to_peak_m.y, summary.peak_to_peak_m.z}},
          {"peak_length_q8", of_q8(summary.peak_length_q8)},
          {"peak_energy_proxy", of_q8(summary.peak_energy_proxy)},
          {"clamp_ticks", summary.clamp_ticks},
          {"clamp_share", summary.clamp_share},
          {"cap_ticks", summary.cap_ticks},
          {"sleep_ticks", or_null(summary.sleep_ticks)}};
}

}  // namespace softsim
