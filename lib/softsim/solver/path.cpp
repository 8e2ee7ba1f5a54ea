#include "softsim/solver/path.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace softsim {
namespace {

using PoseBits = std::array<std::uint64_t, 7>;

Vec3 operator/(const Vec3& a, double b) { return {a.x / b, a.y / b, a.z / b}; }

Basis operator+(const Basis& a, const Basis& b) { return {a.origin + b.origin, a.x + b.x, a.y + b.y, a.z + b.z}; }
Basis operator-(const Basis& a, const Basis& b) { return {a.origin - b.origin, a.x - b.x, a.y - b.y, a.z - b.z}; }
Basis operator*(const Basis& a, double b) { return {a.origin * b, a.x * b, a.y * b, a.z * b}; }
Basis operator/(const Basis& a, double b) { return {a.origin / b, a.x / b, a.y / b, a.z / b}; }

Vec3 borne_out(const Vec3& now, const Vec3& before) {
  const double share = dot(before, now) / dot(now, now);
  return now * (share > 0 ? std::min(share, 1.0) : 0.0);
}

Basis borne_out(const Basis& now, const Basis& before) {
  return {borne_out(now.origin, before.origin), borne_out(now.x, before.x), borne_out(now.y, before.y),
          borne_out(now.z, before.z)};
}

}  // namespace

Basis basis_of(const Pose& pose) {
  return {pose.position_m, rotate(pose.rotation, {1, 0, 0}), rotate(pose.rotation, {0, 1, 0}),
          rotate(pose.rotation, {0, 0, 1})};
}

Basis Arc::travel_at(double time_s) const {
  return (velocity + (acceleration * 0.5 + jerk * (time_s / 6)) * time_s) * time_s;
}

Basis Arc::velocity_at(double time_s) const { return velocity + (acceleration + jerk * (time_s * 0.5)) * time_s; }

Basis Arc::acceleration_at(double time_s) const { return acceleration + jerk * time_s; }

Basis Arc::overshoot(const Basis& velocity_then, std::int64_t done, std::int64_t count) const {
  return velocity_then - (slope + lead * (static_cast<double>(2 * done - count) / static_cast<double>(count)));
}

Arc extend(Path& path, const Pose& pose, double step_s, double last_step_s) {
  const Quat rotation = dot(path.pose.rotation, pose.rotation) < 0 ? -pose.rotation : pose.rotation;
  const bool is_still = pose.position_m == path.pose.position_m && rotation == path.pose.rotation &&
                        path.slope == Basis{} && path.tangent == Basis{};
  if (is_still && std::bit_cast<PoseBits>(pose) == std::bit_cast<PoseBits>(path.pose)) {
    path = {pose};  // What the rest would give, for less.
    return {pose, pose, step_s, true};
  }
  const Basis slope = (basis_of(pose) - basis_of(path.pose)) / step_s;
  // That of the parabola through the last three rows.
  const Basis tangent = slope + (slope - path.slope) * (step_s / (step_s + last_step_s));
  const Arc arc{path.pose,
                {pose.position_m, rotation},
                step_s,
                is_still,
                slope,
                path.tangent,
                ((slope - path.tangent) * 4 + (slope - tangent) * 2) / step_s,
                (((path.tangent - slope) + (tangent - slope)) * 6) / (step_s * step_s),
                borne_out(tangent - slope, (path.tangent - path.slope) * (step_s / last_step_s))};
  path = {pose, slope, tangent};
  return arc;
}

void Waypoints::aim(const Arc& arc, std::int64_t count) {
  if (&arc == arc_ && count == count_) return;
  arc_ = &arc;
  count_ = count;
  travels_.clear();
  for (std::int64_t done = 1; done < count; ++done)
    travels_.push_back(arc.travel_at(static_cast<double>(done) * arc.span_s(count)));
}

}  // namespace softsim
