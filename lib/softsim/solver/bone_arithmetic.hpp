// What both chain solvers ask of a bone (spec 13.3, 13.5 and 13.6), written once for a double and for a vector of them.
//
// Include it in a namespace that has rig/frame_arithmetic.hpp. `load` takes a `Real` or a `Vec` out of a bone's record.

/// The point of a sphere's or a capsule's core that is nearest to `p`.
[[gnu::always_inline]] inline Vec core_of(const rig::Placed& collider, const Vec& p) {
  const Vec& start = spread(collider.start);
  if (collider.shape == rig::Shape::sphere) return start;
  const Vec& along = spread(collider.along);
  return start + along * within(dot(p - start, along) * splat(collider.inverse_square), splat(0), splat(1));
}

/// The turn that points a bone along `v`, and the cosine of its angle as a quotient.
struct Aim {
  Turn turn;
  Real along = splat(0);
  Real size = splat(0);
};

[[gnu::always_inline]] inline Turn unless(Mask stays, const Turn& q) {
  const Vec& turning = either(stays, spread({}), {q.x, q.y, q.z});
  return {turning.x, turning.y, turning.z, pick(stays, splat(1), q.w)};
}

template <typename Bone, typename Load>
[[gnu::always_inline]] inline Aim aim(const Bone& bone, const Frame& frame, const Vec& v, const Load& load) {
  const Vec& axis = load(bone.axis);
  const Vec& u = by_axis(adjoint(frame, v), load(bone.weigh));
  const Real& size = root(dot(u, u));
  const Real& along = dot(axis, u);
  const Mask& has_axis = size + along > size * splat(1e-12);
  const Vec& about = either(has_axis, wedge(axis, u), load(bone.across));
  return {unless(load(bone.is_idle) > splat(0), {about.x, about.y, about.z, pick(has_axis, size + along, splat(0))}),
          along, size};
}

/// The direction nearest to `d` that the bone's limit allows.
template <typename Bone, typename Load>
inline Vec limited(const Bone& bone, const Frame& frame, const Vec& d, const Load& load) {
  const Real& zero = splat(0);
  const Vec& y = unit(carry(frame, load(bone.limit_y)), spread(rig::up));
  const Vec& z = unit(wedge(carry(frame, load(bone.limit_x)), y), spread({0, 0, 1}));
  const Frame axes{wedge(y, z), y, z, y};
  const Vec t{dot(axes.x, d), dot(y, d), dot(z, d)};
  const Real& cosine = load(bone.limit_cos);
  const Real& sine = load(bone.limit_sin);

  const Vec& side = unit({t.x, zero, t.z}, spread({0, 0, 1}));
  const Vec& in_cone = either(t.y < cosine, carry(axes, {side.x * sine, cosine, side.z * sine}), d);

  const Vec& flat = unit({zero, t.y, t.z}, spread(rig::up));
  const Vec& pitched = either(flat.y < cosine, {zero, cosine, pick(t.z < splat(-1e-12), negated(sine), sine)}, flat);
  const Real& x = within(t.x, negated(load(bone.yaw_sin)), load(bone.yaw_sin));
  const Real& rest = root(splat(1) - x * x);
  const Vec& in_band = carry(axes, {x, rest * pitched.y, rest * pitched.z});

  const Real& shape = load(bone.limit);
  return either(shape > splat(1), in_band, either(shape > zero, in_cone, d));
}
