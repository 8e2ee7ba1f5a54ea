#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "softsim/math/vec.hpp"

/// Systems of many masses, and the detail levels at which they and chains are stepped (spec 18 to 20).
namespace softsim::bulk {

/// From the finest. A group of particles has the first three, under other names.
enum class Level : std::uint8_t { fine = 0, reduced = 1, spring = 2, rigid = 3, coarse = reduced, collapsed = spring };

inline constexpr std::array<std::string_view, 4> level_names{"fine", "reduced", "spring", "rigid"};
inline constexpr std::array<std::string_view, 3> group_level_names{"fine", "coarse", "collapsed"};

inline std::size_t rank_of(Level level) { return static_cast<std::size_t>(level); }

/// Momentum, angular momentum about the origin, and energy. Or else a change in them.
struct Totals {
  Vec3 momentum_n_s;
  Vec3 angular_n_m_s;
  double energy_j = 0;

  void add(const Totals& other, double times = 1) {
    momentum_n_s = momentum_n_s + other.momentum_n_s * times;
    angular_n_m_s = angular_n_m_s + other.angular_n_m_s * times;
    energy_j += other.energy_j * times;
  }

  void add_impulse(const Vec3& impulse_n_s, const Vec3& at_m) { add({impulse_n_s, cross(at_m, impulse_n_s)}); }
};

/// What a part holds, and the sizes of what that is summed from.
struct Holding : Totals {
  double mass_kg = 0;
  double kinetic_j = 0;
  double momentum_scale = 0;  ///< The sum of m |v|.
  double reach_m = 0;         ///< Of the mass that is furthest from the origin.

  void add_mass(double kg, const Vec3& position_m, const Vec3& velocity_m_s) {
    add_impulse(velocity_m_s * kg, position_m);
    add_kinetic(0.5 * kg * dot(velocity_m_s, velocity_m_s));
    mass_kg += kg;
    momentum_scale += kg * length(velocity_m_s);
    reach_m = std::max(reach_m, length(position_m));
  }

  void add_kinetic(double joules) {
    kinetic_j += joules;
    energy_j += joules;
  }
};

/// False for a motion that is not finite.
inline bool is_bounded(const Vec3& position_m, const Vec3& velocity_m_s) {
  return dot(position_m, position_m) + dot(velocity_m_s, velocity_m_s) <= 1e100;
}

template <typename Visit, typename... Vectors>
void visit_vectors(const Visit& visit, Vectors&... vectors) {
  ((visit(vectors.x), visit(vectors.y), visit(vectors.z)), ...);
}

template <typename Visit, typename SomePose>
void visit_pose(const Visit& visit, SomePose& pose) {
  visit_vectors(visit, pose.position_m, pose.rotation);
  visit(pose.rotation.w);
}

/// Visits a small whole number as a real. What a visitor writes is brought into 0 to `most`.
template <typename Visit, typename Whole>
void visit_whole(const Visit& visit, Whole& whole, std::remove_const_t<Whole> most) {
  auto real = static_cast<double>(whole);
  visit(real);
  if constexpr (!std::is_const_v<Whole>) {
    whole = static_cast<Whole>(std::clamp(real, 0.0, static_cast<double>(most)));
  }
}

}  // namespace softsim::bulk
