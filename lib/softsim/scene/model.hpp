#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "softsim/bulk/bulk.hpp"
#include "softsim/scene/scene.hpp"
#include "softsim/solver/chains.hpp"
#include "softsim/solver/matched_crowd.hpp"
#include "softsim/vr/model.hpp"

namespace softsim {

struct Point {
  std::string name;
  std::size_t tracker = 0;       ///< In `Model::trackers`.
  std::optional<Vec3> offset_m;  ///< In the tracker's frame. None for a body's region, which ignores rotation.
  std::int64_t height_units = 0;
  q8::Params params;  ///< For a whole tick, and before the caps.
  std::optional<q8::Request> requested;
  Method method;
  matched::Params matched;                 ///< If that is its solver, in the place of `params` and `requested`.
  std::size_t slot = 0;                    ///< Among the points of its solver.
  std::optional<std::size_t> parent_slot;  ///< Of the q8 point that it hangs from.

  [[nodiscard]] bool is_matched() const { return method.solver == Solver::matched; }
  [[nodiscard]] bool is_adaptive() const { return method.substeps == adaptive_substeps; }

  /// The sub-steps that it asks for, in a tick whose adaptive count is that.
  [[nodiscard]] std::int64_t count(std::int64_t adaptive_count) const {
    return is_adaptive() ? adaptive_count : method.substeps;
  }
};

struct Kick {
  std::int64_t tick = 0;
  std::size_t first_point = 0;
  std::size_t end_point = 0;  ///< One past the last.
  q8::Q8Vec velocity{};       ///< For a q8 point.
  Vec3 velocity_m_s;          ///< For a matched one.
  bool turns = false;         ///< It is in the axes of each point's tracker. Then it reaches no q8 point.

  [[nodiscard]] bool reaches(std::size_t point) const { return point >= first_point && point < end_point; }

  /// In world axes, for a matched point whose tracker is at `pose`.
  [[nodiscard]] Vec3 velocity_at(const Pose& pose) const {
    return turns ? rotate(pose.rotation, velocity_m_s) : velocity_m_s;
  }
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
  std::vector<std::string> trackers;        ///< In order of first use (spec 3.2).
  std::vector<Point> points;                ///< There may be none, if there are other parts.
  std::vector<std::size_t> q8_points;       ///< The index in `points` of each slot.
  std::vector<std::size_t> matched_points;  ///< Likewise.
  std::vector<q8::Spring> springs;          ///< For each q8 slot: that of a sub-step, at the least count.
  matched::Crowd crowd;                     ///< Its members are the matched slots.
  chains::Model chains;
  vr::Model vr;
  bulk::Model bulk;
  bool has_hanging_points = false;
  Adaptive adaptive;
  bool is_adaptive = false;  ///< Some point asks for that count.
  bool has_paths = false;    ///< Spec 11.1.
  double speed_cap_m_s = matched::unbounded;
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

  [[nodiscard]] double step_s() const { return 1 / rate_hz; }
  [[nodiscard]] bool has_rig() const { return !chains.empty(); }
  [[nodiscard]] bool has_vr_body() const { return !vr.empty(); }
  [[nodiscard]] bool has_bulk() const { return !bulk.empty(); }
  [[nodiscard]] bool has_cap() const { return speed_cap_m_s < matched::unbounded; }

  /// Whether every tick is the game's own, as the q8 kernel takes it. Then each point's slot is its index.
  [[nodiscard]] bool is_plain() const {
    return !has_paths && !has_cap() && !has_rig() && !has_vr_body() && !has_hanging_points && !has_bulk();
  }
};

/// A point's spring, derived from its request if it has one.
q8::Params params_of(const PointSpec& spec, const Scene& scene);

/// Throws for a name that is used twice, a kick at an unknown part, or over a million points.
Model compile(const Scene& scene);

/// Gives one point another clamp. Throws, naming --clamp, if it is out of range.
void set_clamp(Model& model, std::size_t point, std::int64_t clamp_units);

/// `spec` for the points of `model`. Throws, naming `place`, if it names none or cannot be given to them.
Kick compile(const KickSpec& spec, const Model& model, const std::string& place);

/// Where a cap or a sub-step changes a q8 coefficient, and where the spring is unstable or rounds to nothing.
std::vector<std::string> point_warnings(const Point& point, const Adaptive& adaptive = {});

/// Where `point` is fixed to a tracker at `pose`, but for a region's height.
Vec3 place_of(const Point& point, const Pose& pose);

/// That place as a q8 anchor, with the height.
q8::Q8Vec to_anchor(const Model& model, const Point& point, const Vec3& place_m);

/// The anchor of a matched point (spec 12.1).
Vec3 anchor_m_of(const Model& model, const Point& point, std::span<const Pose> poses);

/// Where a q8 point is pulled to, given each tracker's pose (spec 3.3). One that is too far comes out past
/// `q8::most_magnitude`, for the solver to refuse. `states` are those of the same row, which a hanging point needs.
q8::Q8Vec anchor_of(const Model& model, const Point& point, std::span<const Pose> poses,
                    std::span<const q8::State> states = {});

/// Q8 as metres.
inline double to_m(double q8, double unit_m) { return (q8 / q8::per_unit) * unit_m; }
inline double to_m(q8::Q8 q8, double unit_m) { return to_m(static_cast<double>(q8), unit_m); }
inline Vec3 to_m(const q8::Q8Vec& v, double unit_m) {
  return {to_m(v[0], unit_m), to_m(v[1], unit_m), to_m(v[2], unit_m)};
}

}  // namespace softsim
