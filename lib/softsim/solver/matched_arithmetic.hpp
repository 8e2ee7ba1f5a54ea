// One sub-step of the matched solver (spec 12.2 and 12.3), written once for a double and for a vector of them.
//
// It has no include guard, since a function can use an instruction set only if it is defined where that set is switched
// on. Include it inside a namespace that has `Real`, `Mask`, and the functions that matched_scalar.hpp defines.

using Vec = Triple<Real>;

[[gnu::always_inline]] inline Vec operator+(const Vec& a, const Vec& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
[[gnu::always_inline]] inline Vec operator-(const Vec& a, const Vec& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
[[gnu::always_inline]] inline Vec operator*(const Vec& a, Real b) { return {a.x * b, a.y * b, a.z * b}; }
[[gnu::always_inline]] inline Real inner(const Vec& a, const Vec& b) { return (a.x * b.x + a.y * b.y) + a.z * b.z; }
[[gnu::always_inline]] inline Vec spread(const Vec3& v) { return {splat(v.x), splat(v.y), splat(v.z)}; }

[[gnu::always_inline]] inline Vec either(Mask where, const Vec& a, const Vec& b) {
  return {pick(where, a.x, b.x), pick(where, a.y, b.y), pick(where, a.z, b.z)};
}

[[gnu::always_inline]] inline Vec combine(const Vec3& x, const Vec3& y, const Vec3& z, const Vec& weights) {
  return (spread(x) * weights.x + spread(y) * weights.y) + spread(z) * weights.z;
}

[[gnu::always_inline]] inline Vec at(const Basis& basis, const Vec& offset_m) {
  return spread(basis.origin) + combine(basis.x, basis.y, basis.z, offset_m);
}

[[gnu::always_inline]] inline Vec to_local(const Moment& moment, const Vec& v) {
  return {inner(spread(moment.axes[0]), v), inner(spread(moment.axes[1]), v), inner(spread(moment.axes[2]), v)};
}

[[gnu::always_inline]] inline Vec to_world(const Moment& moment, const Vec& v) {
  return combine(moment.axes[0], moment.axes[1], moment.axes[2], v);
}

/// Under the force f0 + f1 t + f2 t^2 / 2. As a change, and not a new state, its rounding shrinks with the step.
[[gnu::always_inline]] inline PhaseOf<Real> change(const BranchOf<Real>& branch, const ResponseOf<Real>& r,
                                                   const PhaseOf<Real>& start, Real f0, Real f1, Real f2) {
  const Real pull = f0 - branch.k * start.offset;
  return {((r[0] * start.velocity + r[1] * pull) + r[2] * f1) + r[3] * f2,
          (r[0] * (pull - branch.c * start.velocity) + r[1] * (f1 - branch.k * start.velocity)) + r[2] * f2};
}

[[gnu::always_inline]] inline PhaseOf<Real> advance(const BranchOf<Real>& branch, const ResponseOf<Real>& r,
                                                    const PhaseOf<Real>& start, const DriveOf<Real>& drive) {
  return change(branch, r, start, (drive.gravity - drive.acceleration) - branch.drag * drive.velocity,
                negated(drive.jerk + branch.drag * drive.acceleration), negated(branch.drag * drive.jerk));
}

/// A sub-step taken apart, for probes that ask why a point moved. A caller pays only for what it reads.
struct Stages {
  std::array<PhaseOf<Real>, 3> start;  ///< Along each of the sub-step's axes.
  std::array<DriveOf<Real>, 3> drive;
  PhaseOf<Real> unswitched;  ///< The change on y, if its first branch held throughout.
  MotionOf<Real> integrated;
  MotionOf<Real> clamped;
  MotionOf<Real> capped;  ///< The result.
  Mask hit_clamp{};
  Mask hit_cap{};
};

template <typename Held, typename Load>
[[gnu::always_inline]] inline Vec load_vec(const Triple<Held>& v, const Load& load) {
  return {load(v.x), load(v.y), load(v.z)};
}

template <bool has_medium, typename Held, typename Load>
[[gnu::always_inline]] inline PhaseOf<Real> advance_on(std::size_t branch, const SpringOf<Held>& spring,
                                                       const ResponsesOf<Held>& responses, const PhaseOf<Real>& start,
                                                       const DriveOf<Real>& drive, const Load& load) {
  const BranchOf<Held>& b = spring.branch[branch];
  const ResponseOf<Held>& r = responses[branch];
  if constexpr (!has_medium) {
    // The terms that are left out are zeros, whose signs cannot reach a state (spec 12.1).
    const Real push = drive.acceleration + load(b.k) * start.offset;
    return {(load(r[0]) * start.velocity - load(r[1]) * push) - load(r[2]) * drive.jerk,
            negated(load(r[0]) * (push + load(b.c) * start.velocity) +
                    load(r[1]) * (drive.jerk + load(b.k) * start.velocity))};
  }
  return advance({load(b.k), load(b.c), load(b.drag)}, {load(r[0]), load(r[1]), load(r[2]), load(r[3])}, start, drive);
}

/// `load` takes a `Real` out of one of the numbers that the spring and its responses are held in.
/// `has_medium` may be false for a spring with no gravity and no air drag, which saves a quarter of the work.
template <bool has_medium = true, typename Held, typename Load>
[[gnu::always_inline]] inline Stages stages(const SpringOf<Held>& spring, const ResponsesOf<Held>& responses,
                                            const MotionOf<Real>& motion, const Moment& moment, const Load& load) {
  const Real zero = splat(0);
  const Vec place = load_vec(spring.offset_m, load);
  const Vec y = to_local(moment, motion.offset_m);
  const Vec s = to_local(moment, motion.velocity_m_s);
  const Vec g = to_local(moment, load_vec(spring.gravity_m_s2, load));
  const Vec v = at(moment.velocity, place);
  const Vec a = at(moment.acceleration, place);
  const Vec j = at(moment.jerk, place);
  const std::array<PhaseOf<Real>, 3> start{{{y.x, s.x}, {y.y, s.y}, {y.z, s.z}}};
  const std::array<DriveOf<Real>, 3> drive{{{g.x, v.x, a.x, j.x}, {g.y, v.y, a.y, j.y}, {g.z, v.z, a.z, j.z}}};

  const PhaseOf<Real> on_x = advance_on<has_medium>(0, spring, responses, start[0], drive[0], load);
  const PhaseOf<Real> on_z = advance_on<has_medium>(3, spring, responses, start[2], drive[2], load);
  PhaseOf<Real> unswitched = advance_on<has_medium>(1, spring, responses, start[1], drive[1], load);
  PhaseOf<Real> on_y = unswitched;
  if (const Real sides = load(spring.sides); any(sides > splat(1))) {
    const Mask below = y.y < zero;
    const PhaseOf<Real> other = advance_on<has_medium>(2, spring, responses, start[1], drive[1], load);
    on_y = unswitched = {pick(below, other.offset, on_y.offset), pick(below, other.velocity, on_y.velocity)};
    const Real if_switched = pick(y.y + on_y.offset < zero, pick(below, zero, sides), pick(below, sides, zero));
    if (any(if_switched > splat(1))) on_y = switch_sides(spring, if_switched, start[1], drive[1], on_y, moment, load);
  }
  const MotionOf<Real> integrated{
      motion.offset_m + to_world(moment, {on_x.offset, on_y.offset, on_z.offset}),
      motion.velocity_m_s + to_world(moment, {on_x.velocity, on_y.velocity, on_z.velocity})};

  MotionOf<Real> clamped = integrated;
  const Real clamp_m = load(spring.clamp_m);
  const Real square = inner(integrated.offset_m, integrated.offset_m);
  const Mask hit_clamp = square > clamp_m * clamp_m;
  if (any(hit_clamp)) {
    const auto& [x, u] = integrated;
    const Real distance = root(square);
    const Vec normal{x.x / distance, x.y / distance, x.z / distance};
    // What is outward only because the anchor's curve overshoots is left, or it would come back as a bounce.
    const Real slack = inner(at(moment.overshoot, place), normal);
    const Real outward = inner(u, normal) + pick(slack < zero, slack, zero);
    clamped = {either(hit_clamp, normal * clamp_m + Vec{zero, zero, zero}, x),
               either(hit_clamp, either(outward > zero, u - normal * outward, u), u)};
  }

  MotionOf<Real> capped = clamped;
  Mask hit_cap = zero > zero;  // NOLINT(misc-redundant-expression): a mask has no literal.
  if (moment.cap_m_s < unbounded) {
    const Real cap = splat(moment.cap_m_s);
    const Vec anchor = at(moment.end_velocity, place);
    const Vec world = clamped.velocity_m_s + anchor;
    hit_cap = inner(world, world) > cap * cap;
    capped.velocity_m_s = either(hit_cap, world * (cap / root(inner(world, world))) - anchor + Vec{zero, zero, zero},
                                 clamped.velocity_m_s);
  }
  return {start, drive, unswitched, integrated, clamped, capped, hit_clamp, hit_cap};
}

/// False for a motion that is not finite.
[[gnu::always_inline]] inline Mask is_bounded(const MotionOf<Real>& motion) {
  return inner(motion.offset_m, motion.offset_m) + inner(motion.velocity_m_s, motion.velocity_m_s) <= splat(1e100);
}
