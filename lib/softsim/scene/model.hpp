#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "softsim/scene/scene.hpp"

namespace softsim {

struct Point {
  std::string name;
  std::size_t tracker = 0;       ///< In `Model::trackers`.
  std::optional<Vec3> offset_m;  ///< In the tracker's frame. None for a body's region, which ignores rotation.
  std::int64_t height_units = 0;
  q8::Params params;  ///< Before the caps.
  std::optional<q8::Request> requested;
};

struct Kick {
  std::int64_t tick = 0;
  std::size_t first_point = 0;
  std::size_t end_point = 0;  ///< One past the last.
  q8::Q8Vec velocity{};

  [[nodiscard]] bool reaches(std::size_t point) const { return point >= first_point && point < end_point; }
};

/// Before this tick, the points that follow a tracker are seated on their new anchors (spec 3.4).
struct Reseat {
  std::int64_t tick = 0;
  std::size_t tracker = 0;

  auto operator<=>(const Reseat&) const = default;
};

/// A scene, checked and ready to step. It never changes.
struct Model {
  double rate_hz = 0;
  double unit_m = 0;
  AnchorForm anchor = AnchorForm::q8;
  std::vector<std::string> trackers;  ///< In order of first use (spec 3.2).
  std::vector<Point> points;          ///< At least one.
  std::vector<q8::Spring> springs;    ///< One for each point.
  std::vector<Kick> kicks;            ///< By tick, and within a tick as listed.
  std::vector<Reseat> reseats;        ///< Sorted. They come from the recording, when a job is bound to one.
  std::vector<std::string> warnings;  ///< About the scene as a whole. See also `point_warnings`.
  std::map<std::string, std::pair<std::size_t, std::size_t>> parts;  ///< What `points_of` gives for each name.

  /// The first point of a point or a body, and one past its last. An empty name means all. Throws for an unknown one.
  [[nodiscard]] std::pair<std::size_t, std::size_t> points_of(const std::string& part, std::string_view place) const;

  /// The kicks that come before ticks `first` to `last`.
  [[nodiscard]] std::span<const Kick> kicks_in(std::int64_t first, std::int64_t last) const;

  /// Likewise.
  [[nodiscard]] std::span<const Reseat> reseats_in(std::int64_t first, std::int64_t last) const;

  [[nodiscard]] bool is_reseated(std::size_t point, std::int64_t tick) const;
};

/// A point's spring, derived from its request if it has one.
q8::Params params_of(const PointSpec& spec, const Scene& scene);

/// Throws for a name that is used twice, a kick at an unknown part, or over a million points.
Model compile(const Scene& scene);

/// Where a cap changes a coefficient, and where the spring is unstable or rounds to nothing.
std::vector<std::string> point_warnings(const Point& point, const q8::Spring& spring);

/// Where `point` is pulled to, given each tracker's pose (spec 3.3). One that is too far comes out past
/// `q8::most_magnitude`, for the solver to refuse.
q8::Q8Vec anchor_of(const Model& model, const Point& point, std::span<const Pose> poses);

/// Q8 as metres.
inline double to_m(double q8, double unit_m) { return (q8 / q8::per_unit) * unit_m; }
inline double to_m(q8::Q8 q8, double unit_m) { return to_m(static_cast<double>(q8), unit_m); }

}  // namespace softsim
