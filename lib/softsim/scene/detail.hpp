#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "softsim/bulk/particles.hpp"
#include "softsim/bulk/policy.hpp"

/// A scene's detail levels, as their author wrote them (spec 20.1).
namespace softsim {

/// The name under which all of a rig's chains take a level.
inline constexpr const char* chains_part = "chains";

struct LevelEvent {
  std::int64_t tick = 0;
  std::optional<double> time_s;  ///< If given, in the place of `tick`.
  std::string part;              ///< Empty for every part that has the level.
  std::string level;             ///< Or "auto".
  std::string place;             ///< For messages.
};

/// The spring that stands in for a tissue or a chain. What is left out is identified from the part.
struct StandIn {
  std::string name;
  std::optional<Vec3> frequency_hz;  ///< This and the next are for each axis. A chain has one value for all.
  std::optional<Vec3> zeta;
  std::optional<double> trail_per_s;  ///< This and the next three are a chain's.
  std::optional<Vec3> gravity_m_s2;
  std::optional<Vec3> rest_m;
  std::optional<double> inertia;
  std::string place;
};

struct Detail {
  bulk::particles::Coarsening coarsening;
  bulk::Policy policy;
  std::vector<LevelEvent> events;
  std::vector<StandIn> springs;
  std::optional<std::vector<std::string>> colliders;  ///< That chains still meet at the level `reduced`.
};

}  // namespace softsim
