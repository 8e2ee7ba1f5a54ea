#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "softsim/core/progress.hpp"
#include "softsim/probe/cycle_search.hpp"
#include "softsim/scene/plant.hpp"

/// Whether a spring comes to rest: one axis at a time, from every state, with a still anchor.
namespace softsim {

struct AxisDeadzone {
  Axis axis;
  Endings endings;              ///< Its lists may be cut to `DeadzoneOptions::most_listed`.
  std::size_t cycle_count = 0;  ///< Before that.
  std::size_t stuck_count = 0;

  /// "cycles" or "sticks" if such an ending was found; else "rests" if none exists; else "unproved".
  [[nodiscard]] std::string_view verdict() const;
};

struct Deadzone {
  std::array<AxisDeadzone, 3> axes;

  /// The worst of the axes' verdicts.
  [[nodiscard]] std::string_view verdict() const;
};

struct DeadzoneOptions {
  std::int64_t max_states = std::int64_t{1} << 28U;  ///< For each axis. Past it the answer is "unproved".
  std::size_t most_listed = SIZE_MAX;                ///< Keep only the widest cycles and the furthest stuck offsets.
  std::size_t threads = 1;
};

/// One result for each plant. Axes that are alike are searched once.
std::vector<Deadzone> deadzone(std::span<const Plant> plants, const DeadzoneOptions& options, const Progress& progress);

/// The greatest magnitude that `coefficient` truncates to no force. Nothing for 0, which ignores all.
std::optional<q8::Q8> dead_zone_q8(std::int64_t coefficient);

Json to_json(const Deadzone& result, double unit_m);

/// The object that `deadzone --json` prints.
Json deadzone_report(const Plant& plant, const DeadzoneOptions& options, const Progress& progress = no_progress);

}  // namespace softsim
