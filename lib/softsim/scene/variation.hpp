#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "softsim/scene/model.hpp"

/// The scenes that a sweep makes of one.
namespace softsim {

/// What each cell of a sweep sets in every point's spring. An empty column leaves that parameter as the scene has it.
struct SpringColumns {
  std::span<const std::int64_t> k;  ///< On all four branches.
  std::span<const std::int64_t> c;
  std::array<std::span<const std::int64_t>, 4> k_of_branch;  ///< These outrank `k`.
  std::array<std::span<const std::int64_t>, 4> c_of_branch;
  std::span<const std::int64_t> clamp_units;
  std::span<const double> frequency_hz;  ///< Never with a column of K or C.
  std::span<const double> zeta;

  [[nodiscard]] bool sets_coefficients() const;
  [[nodiscard]] bool sets_request() const { return !frequency_hz.empty() || !zeta.empty(); }
  [[nodiscard]] bool empty() const { return !sets_coefficients() && !sets_request() && clamp_units.empty(); }

  /// Readies `scene` for `set`. Throws if it has a part that these columns cannot set.
  void adapt(Scene& scene) const;

  /// Throws for a value that is out of range. `point` may hold the values of another cell.
  void set(std::size_t cell, double unit_m, PointSpec& point) const;
};

/// A point of a compiled scene, as one of its own. A body's region keeps its motion, and loses its height.
PointSpec spec_of(const Scene& scene, const Model& model, std::size_t point);

/// The scene of one point alone, with the kicks that reach it. A body's region becomes a point on its tracker.
Scene only_part(const Scene& scene, const std::string& part);

}  // namespace softsim
