#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "softsim/core/progress.hpp"
#include "softsim/sim/job.hpp"
#include "softsim/solver/q8_batch.hpp"

/// The `detail` probe: what cheaper levels save, and what they cost in error and in pops. docs/detail.md gives the
/// method and the keys.
namespace softsim {

struct DetailOptions {
  q8::Engine engine;
  std::vector<double> distances_m;  ///< This and the next four outrank the scene's own.
  std::vector<double> sizes_rad;
  std::optional<double> hysteresis;
  std::optional<std::int64_t> budget_joints;
  std::optional<std::int64_t> budget_checks;
  std::optional<std::int64_t> crowd;  ///< Copies of the scene, under one policy.
  std::optional<double> spacing_m;    ///< This and the next are a crowd's.
  std::optional<double> duration_s;
};

/// The object that `detail --json` prints.
Json detail_report(Scene scene, const InputOptions& input, const DetailOptions& options, const Progress& progress);

/// Its `crowd`. `input` has all of the job's rows.
Json crowd_report(const Job& job, std::span<const Pose> input, const DetailOptions& options, Json& warnings,
                  const Progress& progress);

}  // namespace softsim
