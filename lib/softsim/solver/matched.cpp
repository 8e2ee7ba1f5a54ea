#include "softsim/solver/matched.hpp"

#include <algorithm>
#include <numbers>
#include <tuple>

#include "softsim/solver/matched_scalar.hpp"

namespace softsim::matched {
namespace {

constexpr std::size_t series_terms = 16;
constexpr int most_rounds = 16;

constexpr auto inverse_factorials = [] {
  std::array<double, series_terms + 4> inverses{1};
  double factorial = 1;
  for (std::size_t n = 1; n < inverses.size(); ++n) inverses[n] = 1 / (factorial *= static_cast<double>(n));
  return inverses;
}();

/// For c t and sqrt(k) t up to a half.
Response short_response(const Branch& branch, double t) {
  const double p = branch.c * t;
  const double q = (branch.k * t) * t;
  std::array<double, series_terms + 1> b{0, 1};
  for (std::size_t i = 2; i <= series_terms; ++i) b[i] = -(p * b[i - 1] + q * b[i - 2]);
  Response sum{};
  for (std::size_t i = series_terms; i > 0; --i) {
    for (std::size_t m = 0; m < sum.size(); ++m) sum[m] += b[i] * inverse_factorials[i + m];
  }
  return {sum[0] * t, (sum[1] * t) * t, ((sum[2] * t) * t) * t, (((sum[3] * t) * t) * t) * t};
}

/// Each integral is the offset under a power of time, so the step itself carries it through the second half.
Response doubled(const Branch& branch, const Response& r, double t) {
  const Phase first = scalar::change(branch, r, {r[1], r[0]}, 1, 0, 0);
  const Phase second = scalar::change(branch, r, {r[2], r[1]}, t, 1, 0);
  const Phase third = scalar::change(branch, r, {r[3], r[2]}, (t * t) * 0.5, t, 1);
  return {r[0] + first.velocity, r[1] + first.offset, r[2] + second.offset, r[3] + third.offset};
}

bool is_same(const Branch& a, const Branch& b) { return std::tie(a.k, a.c, a.drag) == std::tie(b.k, b.c, b.drag); }

Basis along(const std::array<Vec3, 3>& axes, const Basis& basis) {
  const auto local = [&](const Vec3& v) { return Vec3{dot(axes[0], v), dot(axes[1], v), dot(axes[2], v)}; };
  return {local(basis.origin), local(basis.x), local(basis.y), local(basis.z)};
}

}  // namespace

Spring compile(const Params& params, const Vec3& offset_m, bool snap) {
  Spring spring{{{}, to_triple(offset_m), to_triple(params.gravity_m_s2), params.clamp_m, 1}, params.turns};
  const auto omega = [&](std::size_t branch) { return 2 * std::numbers::pi * params.frequency_hz[branch]; };
  for (std::size_t branch = 0; branch < spring.branch.size(); ++branch) {
    const double drag = params.air_drag_per_s[branch];
    spring.branch[branch] = {omega(branch) * omega(branch), (2 * params.zeta[branch]) * omega(branch) + drag, drag};
  }
  if (snap && std::ranges::count(spring.branch, 0.0, &Branch::c) == 0) spring.rest_m = params.rest_m;
  if (!is_same(spring.branch[1], spring.branch[2])) {
    spring.sides = 2;
    // A power of two, so that springs which are nearly alike take the same sub-steps and share the kernel's lanes.
    spring.least_steps_per_s = 1;
    while (3 * spring.least_steps_per_s < std::max(omega(1), omega(2))) spring.least_steps_per_s *= 2;
  }
  return spring;
}

std::int64_t substeps_for(const Spring& spring, std::int64_t asked, double step_s) {
  return std::max(asked, static_cast<std::int64_t>(std::ceil(spring.least_steps_per_s * step_s)));
}

Response response(const Branch& branch, double time_s) {
  double t = time_s;
  int halvings = 0;
  for (; branch.c * t > 0.5 || (branch.k * t) * t > 0.25; ++halvings) t *= 0.5;
  Response r = short_response(branch, t);
  for (; halvings > 0; --halvings) {
    r = doubled(branch, r, t);
    t *= 2;
  }
  if (branch.c == 0) {
    // One Newton step toward a determinant of 1.
    const double excess = (r[0] * r[0] - r[1] * (2 - branch.k * r[1])) * 0.5;
    r = {r[0] - (r[0] * branch.k) * excess, r[1] + (1 - branch.k * r[1]) * excess, r[2], r[3]};
  }
  return r;
}

Responses responses(const Spring& spring, double time_s) {
  Responses all{response(spring.branch[0], time_s)};
  for (std::size_t branch = 1; branch < all.size(); ++branch) {
    all[branch] = is_same(spring.branch[branch], spring.branch[0]) ? all[0] : response(spring.branch[branch], time_s);
  }
  return all;
}

Moment moment_of(const Arc& arc, bool turns, std::int64_t index, std::int64_t count, double cap_m_s) {
  std::array<Vec3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  if (turns) {
    const double middle = (static_cast<double>(index) + 0.5) / static_cast<double>(count);
    const Quat rotation = normalise(lerp(arc.from.rotation, arc.to.rotation, middle));
    for (Vec3& axis : axes) axis = rotate(rotation, axis);
  }
  const double span_s = arc.span_s(count);
  const double start_s = static_cast<double>(index) * span_s;
  const Basis end_velocity = arc.velocity_at(static_cast<double>(index + 1) * span_s);
  return {axes,
          along(axes, arc.velocity_at(start_s)),
          along(axes, arc.acceleration_at(start_s)),
          along(axes, arc.jerk),
          end_velocity,
          arc.overshoot(end_velocity, index + 1, count),
          span_s,
          cap_m_s};
}

Switch place_switch(const Branch& first, const Branch& second, const Phase& start, const Drive& drive,
                    double unswitched, double span_s) {
  double low = 0;
  double high = span_s;
  const bool rises_from_anchor = start.offset == 0 && start.velocity > 0;
  double t = span_s * (rises_from_anchor ? 0.5 : start.offset / (start.offset - (start.offset + unswitched)));
  Phase before;
  Phase reached;
  for (int round = 1;; ++round) {
    before = scalar::advance(first, response(first, t), start, drive);
    reached = {start.offset + before.offset, start.velocity + before.velocity};
    if (reached.offset == 0 || round == most_rounds) break;
    ((reached.offset < 0) == (start.offset < 0) ? low : high) = t;
    double next = t - reached.offset / reached.velocity;
    if (!(next >= low && next <= high)) next = (low + high) * 0.5;
    if (std::abs(next - t) <= span_s * 0x1p-30) break;
    t = next;
  }
  const Drive then{drive.gravity, drive.velocity + (drive.acceleration + drive.jerk * (t * 0.5)) * t,
                   drive.acceleration + drive.jerk * t, drive.jerk};
  const Phase after = scalar::advance(second, response(second, span_s - t), reached, then);
  return {t, before, then, {before.offset + after.offset, before.velocity + after.velocity}};
}

bool is_in_range(const Pose& pose) {
  const auto& [x, y, z] = pose.position_m;
  const double square = dot(pose.rotation, pose.rotation);
  return std::ranges::all_of(std::array{x, y, z}, [](double each) { return std::abs(each) <= 1e12; }) &&
         std::clamp(square, 0.25, 4.0) == square;
}

bool settle(const Spring& spring, const Moment& moment, double step_s, const Motion& before, bool is_clamped,
            Motion& motion) {
  using scalar::operator-;
  const auto square = [](const Triple<double>& v) { return scalar::inner(v, v); };
  const Triple<double> pull = scalar::to_local(moment, spring.gravity_m_s2);
  const Triple<double> hanging = scalar::to_world(
      moment, {pull.x / spring.branch[0].k, pull.y / spring.branch[pull.y < 0 ? 2 : 1].k, pull.z / spring.branch[3].k});
  const double k = std::ranges::min(spring.branch, {}, &Branch::k).k;
  const double tolerance = spring.rest_m * spring.rest_m;
  if (square(hanging) <= spring.clamp_m * spring.clamp_m) {
    if (square(motion.offset_m - hanging) + square(motion.velocity_m_s) / k > tolerance) return false;
    motion = {to_triple(to_vec(hanging) + Vec3{}), {}};
    return true;
  }
  // Where it hangs on the clamp has no closed form. But it is there once neither its place nor its speed changes.
  const double moved =
      square(motion.offset_m - before.offset_m) + square(motion.velocity_m_s - before.velocity_m_s) / k;
  if (!is_clamped || moved / ((k * step_s) * step_s) > tolerance) return false;
  motion.velocity_m_s = {};
  return true;
}

}  // namespace softsim::matched
