// A vector of doubles, under the names by which shared arithmetic knows one double.
//
// It has no include guard. Include it in a namespace of Highway's that has `lanes_in_pack`.

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, lanes_in_pack>;
using Real = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;

HWY_INLINE Real splat(double value) { return hn::Set(Tag(), value); }
HWY_INLINE Real pick(Mask where, Real a, Real b) { return hn::IfThenElse(where, a, b); }
HWY_INLINE bool any(Mask where) { return !hn::AllFalse(Tag(), where); }
HWY_INLINE Real root(Real square) { return hn::Sqrt(square); }
HWY_INLINE Real negated(Real value) { return hn::Neg(value); }
