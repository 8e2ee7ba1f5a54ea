#pragma once

#include <cstdint>
#include <optional>

#include "softsim/core/json.hpp"
#include "softsim/scene/model.hpp"

namespace softsim {

/// How far one point moved from its anchor over a run (spec 5.1).
struct Summary {
  double rms_offset_m = 0;
  double peak_offset_m = 0;
  Vec3 peak_to_peak_m;
  q8::Q8 peak_length_q8 = 0;  ///< This and the next are for a q8 point.
  std::int64_t peak_energy_proxy = 0;
  std::int64_t clamp_ticks = 0;
  double clamp_share = 0;
  std::int64_t cap_ticks = 0;
  std::optional<std::int64_t> sleep_ticks;  ///< For a matched point.
};

/// The part of a summary that follows from the squares of a run's offsets and its count of clamped ticks.
Summary summary_of(Int128 sum_of_squares, std::int64_t peak_square, std::int64_t clamp_ticks, std::int64_t ticks,
                   double unit_m);

/// Gathers a `Summary` from the ticks of a simulated run.
class Excursion {
 public:
  void add(const q8::Motion& after, Marks marks);

  /// After at least one tick.
  [[nodiscard]] Summary summary(double unit_m) const;

 private:
  Int128 sum_of_squares_ = 0;
  std::int64_t ticks_ = 0;
  std::int64_t clamp_ticks_ = 0;
  std::int64_t peak_square_ = 0;
  q8::Q8Vec least_{};
  q8::Q8Vec greatest_{};
  q8::Readout peak_;
};

/// The same for a matched point.
class MatchedExcursion {
 public:
  void add(const matched::State& after);
  [[nodiscard]] Summary summary() const;

 private:
  double sum_of_squares_ = 0;
  double peak_square_ = 0;
  Vec3 least_;
  Vec3 greatest_;
  std::int64_t ticks_ = 0;
  std::int64_t clamp_ticks_ = 0;
  std::int64_t cap_ticks_ = 0;
  std::int64_t sleep_ticks_ = 0;
};

Json to_json(const Summary& summary);

}  // namespace softsim
