#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "softsim/sim/frames.hpp"
#include "softsim/trace/trace.hpp"

/// Where a run's frames come from.
namespace softsim {

struct FrameOptions {
  std::string source;  ///< steady (the default), jittery, hitching, recording, or a table's path.
  std::optional<std::vector<double>> time_s;  ///< In the place of `source`.
  std::optional<double> fps;                  ///< This and the next four shape frames that are made up.
  std::optional<double> jitter;               ///< The most that a frame's length strays, as a share of it.
  std::optional<double> hitch_s;
  std::optional<double> hitch_every_s;
  std::optional<std::int64_t> seed;
  std::optional<std::int64_t> max_steps;
  bool variable_step = false;

  bool operator==(const FrameOptions&) const = default;

  /// Whether `source` names a file.
  [[nodiscard]] bool is_file() const;
};

/// The frames that end within `duration_s`, which may be infinite if they are listed. `trace` may be null.
/// It adds to `warnings`.
Frames make_frames(const FrameOptions& options, const Trace* trace, double duration_s, double rate_hz,
                   std::vector<std::string>& warnings);

}  // namespace softsim
