#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "softsim/core/progress.hpp"
#include "softsim/probe/coupled_search.hpp"
#include "softsim/probe/cycle_search.hpp"
#include "softsim/probe/rest_time.hpp"
#include "softsim/probe/sleep_trials.hpp"
#include "softsim/scene/plant.hpp"

/// Whether a spring comes to rest with a still anchor: proved for one axis at a time, and searched for all three.
namespace softsim {

struct AxisDeadzone {
  Axis axis;
  Endings endings;              ///< Its lists may be cut to `DeadzoneOptions::most_listed`.
  std::size_t cycle_count = 0;  ///< Before that.
  std::size_t stuck_count = 0;
  std::optional<RestTime> time_to_rest;
  std::optional<KickEndings> kicks;

  /// "cycles" or "sticks" if such an ending was found; else "rests" if none exists; else "unproved".
  [[nodiscard]] std::string_view verdict() const;
};

struct Deadzone {
  std::array<AxisDeadzone, 3> axes;
  CoupledSearch coupled;
  std::optional<SleepTrials> sleep;  ///< For a matched plant, in the place of both.

  /// The worst of the axes' verdicts. A coupled cycle counts as a cycle, and an unsettled start as "unproved".
  [[nodiscard]] std::string_view verdict() const;

  /// Over the three axes. Nothing unless it rests and each axis was timed.
  [[nodiscard]] std::optional<std::int64_t> worst_ticks_to_rest() const;
};

struct DeadzoneOptions {
  std::int64_t max_states = std::int64_t{1} << 28U;  ///< For each axis. Past it the answer is "unproved".
  std::size_t most_listed = SIZE_MAX;                ///< Keep only the widest cycles and the furthest stuck offsets.
  std::size_t threads = 1;
  bool times_rest = true;
  std::int64_t kicks = 600;    ///< Follow each kick from 1 to this.
  std::int64_t search = 1000;  ///< Starts of the coupled search.
  std::int64_t search_seed = 1;
};

/// The options that a user may set.
struct DeadzoneChoices {
  std::optional<std::int64_t> max_states;
  std::optional<std::int64_t> kicks;
  std::optional<std::int64_t> search;
  std::optional<std::int64_t> search_seed;
  bool no_timing = false;

  bool operator==(const DeadzoneChoices&) const = default;

  /// Throws for one that is out of range.
  [[nodiscard]] DeadzoneOptions resolved(std::size_t threads) const;
};

/// One result for each plant. Axes that are alike are searched once.
std::vector<Deadzone> deadzone(std::span<const Plant> plants, const DeadzoneOptions& options, const Progress& progress);

Json to_json(const Deadzone& result, const Plant& plant);

/// The object that `deadzone --json` prints.
Json deadzone_report(const Plant& plant, const DeadzoneOptions& options, const Progress& progress = no_progress);

}  // namespace softsim
