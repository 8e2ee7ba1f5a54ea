#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "softsim/bulk/level.hpp"

/// Which level each part takes (spec 20.5).
namespace softsim::bulk {

/// What a part costs in a tick, or what all may.
struct Cost {
  std::int64_t joints = 0;
  std::int64_t checks = 0;
};

inline constexpr std::int64_t no_budget = INT64_MAX;

struct Policy {
  std::string follow;  ///< The tracker that carries the observer. Empty for none.
  Vec3 position_m;     ///< Of the observer: in that tracker's frame, or else in the world.
  bool is_by_size = false;
  std::vector<double> thresholds;  ///< Up to three: rising distances in metres, or falling sizes in radians.
  double hysteresis = 0.1;
  Cost budget{no_budget, no_budget};

  /// Whether it could ever take a part off the level `fine`.
  [[nodiscard]] bool acts() const { return !thresholds.empty() || std::min(budget.joints, budget.checks) != no_budget; }
};

/// Something that has levels: a group of particles, a tissue, or all of a rig's chains.
struct Part {
  enum class Kind : std::uint8_t { group, tissue, chains };

  std::string name;
  Kind kind = Kind::group;
  std::size_t index = 0;  ///< Among its kind.
  Level deepest = Level::rigid;
  std::array<Cost, 4> costs;  ///< At each level.
  double size_m = 0;          ///< A group's is found in each tick.

  [[nodiscard]] std::span<const std::string_view> level_names() const;
  [[nodiscard]] std::string_view name_of(Level level) const { return level_names()[rank_of(level)]; }
};

enum class Cause : std::uint8_t { event, view, budget };
inline constexpr std::array<std::string_view, 3> cause_names{"event", "view", "budget"};

/// What the policy remembers of a part.
struct Standing {
  std::size_t band = 0;  ///< How many thresholds it is past.
  bool is_held = false;  ///< By an event, at `held`.
  Level held = Level::fine;
};

/// A part before the policy, which fills in the last two.
struct Claim {
  const Part* part = nullptr;
  Standing* standing = nullptr;
  Level level = Level::fine;
  double distance_m = 0;
  double size_m = 0;

  Level granted = Level::fine;
  Cause cause = Cause::view;
};

/// Room for `grant` to work in.
using Queue = std::vector<std::pair<double, std::size_t>>;

/// The nearest are served first, each with the finest level that its view and what is left of the budget allow.
void grant(const Policy& policy, std::span<Claim> claims, Queue& queue);

}  // namespace softsim::bulk
