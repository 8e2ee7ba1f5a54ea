#include "softsim/probe/summary.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace softsim {

void Excursion::add(const TickView& view) {
  const q8::Readout now = q8::read_out({view.after.offset, view.after.velocity}, {});
  const std::int64_t square = q8::squared_length(now.offset);
  ++ticks_;
  clamp_ticks_ += view.stages.hit_clamp ? 1 : 0;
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

Json to_json(const Summary& summary) {
  return {{"rms_offset_m", summary.rms_offset_m},
          {"peak_offset_m", summary.peak_offset_m},
          {"peak_to_peak_m", {summary.peak_to_peak_m.x, summary.peak_to_peak_m.y, summary.peak_to_peak_m.z}},
          {"peak_length_q8", summary.peak_length_q8},
          {"peak_energy_proxy", summary.peak_energy_proxy},
          {"clamp_ticks", summary.clamp_ticks},
          {"clamp_share", summary.clamp_share}};
}

}  // namespace softsim
