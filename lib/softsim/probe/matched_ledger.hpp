#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "softsim/core/json.hpp"
#include "softsim/solver/matched.hpp"

/// Where a matched point's momentum and energy came from and went, for a unit mass as its anchor sees it.
/// docs/conservation.md defines the terms.
namespace softsim {

inline constexpr std::array<std::string_view, 8> matched_momentum_terms{"kicks", "anchor", "gravity", "damper",
                                                                        "drag",  "clamp",  "rest",    "spring"};
inline constexpr std::array<std::string_view, 8> matched_energy_terms{"kicks", "anchor", "gravity", "damping",
                                                                      "drag",  "clamp",  "rest",    "branch"};

/// What a tick may leave unexplained, as a share of its own motion.
inline constexpr double matched_tolerance = 1e-9;

/// One tick of one point: the two rows that a trajectory holds, and what drives it.
struct MatchedTick {
  std::int64_t tick = 0;
  matched::State before;
  matched::State after;
  bool is_reseated = false;
  bool is_kicked = false;
  Vec3 kicked_m_s;  ///< The velocity after those.
  const Arc* arc = nullptr;
  std::int64_t count = 1;
  const matched::Responses* responses = nullptr;  ///< For one of `count` sub-steps.
  double cap_m_s = matched::unbounded;
};

/// One point's books, as plain numbers that a checkpoint can hold. The forces' terms come from an integration of their
/// own, and the change is read from the rows, so a step that does not solve the equation fails to close.
struct MatchedLedger {
  // NOLINTNEXTLINE(performance-enum-size): a whole word leaves no padding for a checkpoint to store.
  enum class Miss : std::int64_t { none, offset, velocity, energy, stiffness };

  std::array<Vec3, matched_momentum_terms.size()> momentum_m_s{};
  Vec3 momentum_change_m_s;
  std::array<double, matched_energy_terms.size()> energy_j_kg{};
  double energy_change_j_kg = 0;
  double elastic_j_kg = 0;  ///< Of the last row.
  double worst_share = 0;   ///< That any tick left unexplained.
  Miss first_miss = Miss::none;
  std::int64_t first_miss_tick = 0;

  void add(const matched::Spring& spring, const MatchedTick& tick);

  [[nodiscard]] bool closes() const { return first_miss == Miss::none; }
};

/// With the spring along `axes`.
double elastic_energy(const matched::Spring& spring, const std::array<Vec3, 3>& axes, const Vec3& offset_m);
inline double kinetic_energy(const Vec3& velocity_m_s) { return dot(velocity_m_s, velocity_m_s) / 2; }

Json to_json(const MatchedLedger& ledger);

}  // namespace softsim
