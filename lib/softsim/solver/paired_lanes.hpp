// Two vectors of doubles as one number, so that the processor has one to work on while the other waits for a root.
//
// It has no include guard. Include it in a namespace beside `single`, which has real_lanes.hpp.

using Tag = single::Tag;
constexpr std::size_t width = 2 * single::width;

struct Real {
  single::Real low, high;
};

struct Mask {
  single::Mask low, high;
};

HWY_INLINE Real operator+(const Real& a, const Real& b) { return {a.low + b.low, a.high + b.high}; }
HWY_INLINE Real operator-(const Real& a, const Real& b) { return {a.low - b.low, a.high - b.high}; }
HWY_INLINE Real operator*(const Real& a, const Real& b) { return {a.low * b.low, a.high * b.high}; }
HWY_INLINE Real operator/(const Real& a, const Real& b) { return {a.low / b.low, a.high / b.high}; }
HWY_INLINE Mask operator<(const Real& a, const Real& b) { return {a.low < b.low, a.high < b.high}; }
HWY_INLINE Mask operator>(const Real& a, const Real& b) { return b < a; }

HWY_INLINE Real splat(double value) { return {single::splat(value), single::splat(value)}; }
HWY_INLINE Real root(const Real& square) { return {single::root(square.low), single::root(square.high)}; }
HWY_INLINE Real negated(const Real& value) { return {single::negated(value.low), single::negated(value.high)}; }
HWY_INLINE bool any(const Mask& where) { return single::any(single::hn::Or(where.low, where.high)); }
HWY_INLINE Mask both(const Mask& a, const Mask& b) {
  return {single::both(a.low, b.low), single::both(a.high, b.high)};
}

HWY_INLINE Real pick(const Mask& where, const Real& a, const Real& b) {
  return {single::pick(where.low, a.low, b.low), single::pick(where.high, a.high, b.high)};
}

HWY_INLINE Real load_real(const double* from) {
  return {single::load_real(from), single::load_real(from + single::width)};
}

HWY_INLINE void store_real(const Real& value, double* to) {
  single::store_real(value.low, to);
  single::store_real(value.high, to + single::width);
}
