// Spec 13.2, written once for a double and for a vector of them.
//
// It has no include guard, since a function can use an instruction set only if it is defined where that set is switched
// on. Include it inside a namespace that has what frame.hpp defines before it, and `+`, `-`, `*` and `dot` for `Vec`.

using Frame = FrameOf<Vec>;

[[gnu::always_inline]] inline Vec spread(const Vec3& v) { return {splat(v.x), splat(v.y), splat(v.z)}; }
[[gnu::always_inline]] inline Vec by_axis(const Vec& a, const Vec& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }

[[gnu::always_inline]] inline Vec either(Mask where, const Vec& a, const Vec& b) {
  return {pick(where, a.x, b.x), pick(where, a.y, b.y), pick(where, a.z, b.z)};
}

[[gnu::always_inline]] inline Real within(Real value, Real least, Real most) {
  return pick(value < least, least, pick(most < value, most, value));
}

/// The cross product.
[[gnu::always_inline]] inline Vec wedge(const Vec& a, const Vec& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// `otherwise` is for a vector that is too short to have a direction.
[[gnu::always_inline]] inline Vec unit(const Vec& v, const Vec& otherwise) {
  const Real& square = dot(v, v);
  return either(square > splat(1e-24), v * (splat(1) / root(square)), otherwise);
}

/// Of a direction.
[[gnu::always_inline]] inline Vec carry(const Frame& f, const Vec& v) { return (f.x * v.x + f.y * v.y) + f.z * v.z; }

/// Of a point.
[[gnu::always_inline]] inline Vec at(const Frame& f, const Vec& p) { return f.origin + carry(f, p); }

[[gnu::always_inline]] inline Frame compose(const Frame& a, const Frame& b) {
  return {carry(a, b.x), carry(a, b.y), carry(a, b.z), at(a, b.origin)};
}

[[gnu::always_inline]] inline Real determinant(const Frame& f) { return dot(wedge(f.y, f.z), f.x); }

/// The inverse of `carry`, times the determinant.
[[gnu::always_inline]] inline Vec adjoint(const Frame& f, const Vec& v) {
  return {dot(wedge(f.y, f.z), v), dot(wedge(f.z, f.x), v), dot(wedge(f.x, f.y), v)};
}

/// The inverses of `carry` and of `at`.
[[gnu::always_inline]] inline Vec back(const Frame& f, const Vec& v) {
  return adjoint(f, v) * (splat(1) / determinant(f));
}

[[gnu::always_inline]] inline Vec into(const Frame& f, const Vec& p) { return back(f, p - f.origin); }

/// `q` may have any norm but 0.
[[gnu::always_inline]] inline Frame frame_of(const Turn& q, const Vec& origin) {
  const Real& one = splat(1);
  const Real& s = splat(2) / (((q.x * q.x + q.y * q.y) + q.z * q.z) + q.w * q.w);
  const Real& xs = q.x * s;
  const Real& ys = q.y * s;
  const Real& zs = q.z * s;
  return {{one - (q.y * ys + q.z * zs), q.x * ys + q.w * zs, q.x * zs - q.w * ys},
          {q.x * ys - q.w * zs, one - (q.x * xs + q.z * zs), q.y * zs + q.w * xs},
          {q.x * zs + q.w * ys, q.y * zs - q.w * xs, one - (q.x * xs + q.y * ys)},
          origin};
}

/// `f` with its axes turned in its own frame.
[[gnu::always_inline]] inline Frame spun(const Frame& f, const Turn& q) {
  const Frame& turn = frame_of(q, f.origin);
  return {carry(f, turn.x), carry(f, turn.y), carry(f, turn.z), f.origin};
}
