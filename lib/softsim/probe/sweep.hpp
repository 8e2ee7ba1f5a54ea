#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "softsim/core/progress.hpp"
#include "softsim/scene/variation.hpp"
#include "softsim/sim/job.hpp"
#include "softsim/solver/q8_lanes.hpp"

/// Some of a sweep's cells, on the calling thread. Bad input in a cell is that cell's result, and the rest go on.
namespace softsim {

/// All that some cells share: everything but what `SpringColumns` sets.
struct SweepSetting {
  std::string error;  ///< If there is one, it is that of all those cells, and the rest means nothing.
  Scene scene;
  InputOptions input;
  double hold_s = 0;                                  ///< For `sweep_runs`.
  std::function<Json(Scene, const Progress&)> probe;  ///< For `sweep_probes`. Its report has `warnings`.
};

struct SweepCells {
  std::span<const SweepSetting> settings;  ///< With one recording between them, or none.
  std::span<const std::int64_t> setting;   ///< For each cell.
  SpringColumns springs;
};

/// Texts, each kept once.
class Labels {
 public:
  /// Its index in `texts()`. The empty text has 0.
  std::int32_t code(const std::string& text);

  [[nodiscard]] const std::vector<std::string>& texts() const { return texts_; }

 private:
  std::vector<std::string> texts_{""};
  std::unordered_map<std::string, std::int32_t> codes_;
};

/// A cell with an error has NaN, 0 or the empty text for all else.
struct SweepResults {
  SweepResults(std::size_t cells, std::size_t number_count, std::size_t text_count);

  /// Keeps those of `warnings` that are about a recording, which are the same for many cells, and drops them from it.
  void set_aside(const Json& source, std::vector<std::string>& warnings);

  void warn(std::size_t cell, const std::vector<std::string>& warnings);

  Labels labels;
  std::vector<double> numbers;      ///< (number, cell)
  std::vector<std::int32_t> texts;  ///< (text, cell)
  std::vector<std::int32_t> error;
  std::vector<std::int32_t> warning;
  std::vector<std::uint64_t> final_hash;
  std::vector<std::string> recording_warnings;
};

/// `numbers` and `texts` are JSON pointers into the probe's report. A truth is a number, and what is absent is NaN.
SweepResults sweep_probes(const SweepCells& cells, std::span<const std::string> numbers,
                          std::span<const std::string> texts, const Progress& progress);

/// Runs each cell's scene, which has `points` points. Points that share a path share the kernel's lanes, whichever
/// cells they are from. The numbers are `rms_offset_m` for each point, and then likewise `peak_offset_m`, `clamp_share`
/// and `time_to_rest_s`, which is infinite if rest was not seen.
SweepResults sweep_runs(const SweepCells& cells, std::size_t points, q8::Kernel kernel, const Progress& progress);

}  // namespace softsim
