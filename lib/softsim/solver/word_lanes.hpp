// A vector of 16-bit words, and what the q8 kernel needs of one that Highway does not have.
//
// It has no include guard. Include it in a namespace of Highway's that has `widest_vector`.

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<std::int16_t, widest_vector>;
using Vector = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;

HWY_INLINE auto as_unsigned(Vector v) { return hn::BitCast(hn::RebindToUnsigned<Tag>(), v); }

/// The product of two unsigned numbers, over 2^16.
HWY_INLINE Vector high_product(Vector a, Vector b) {
  return hn::BitCast(Tag(), hn::MulHigh(as_unsigned(a), as_unsigned(b)));
}

/// As unsigned numbers.
HWY_INLINE Mask is_at_least(Vector a, Vector b) {
  return hn::Eq(hn::BitCast(Tag(), hn::SaturatedSub(as_unsigned(b), as_unsigned(a))), hn::Zero(Tag()));
}

/// `size` is 0 wherever `sign` is.
HWY_INLINE Vector with_sign(Vector size, Vector sign) {
#if HWY_TARGET == HWY_AVX2
  return Vector{_mm256_sign_epi16(size.raw, sign.raw)};
#else
  return hn::IfThenElse(hn::Lt(sign, hn::Zero(Tag())), hn::Neg(size), size);
#endif
}

// A square takes 32 bits, so a vector's even lanes and its odd lanes each fill a wide one. `odd` picks the latter.
#if HWY_TARGET == HWY_SCALAR
using WideTag = hn::Rebind<std::int32_t, Tag>;
using Wide = hn::Vec<WideTag>;
constexpr std::size_t odd = 0;  // The one lane stands for both.

template <std::size_t half>
HWY_INLINE Wide widen(Vector v) {
  return hn::Set(WideTag(), v.raw);
}

template <std::size_t half>
HWY_INLINE Wide square_of(Vector x, Vector y, Vector z) {
  return hn::Set(WideTag(), x.raw * x.raw + y.raw * y.raw + z.raw * z.raw);
}

HWY_INLINE Vector low_words(Wide evens, Wide /*odds*/) { return hn::Set(Tag(), static_cast<std::int16_t>(evens.raw)); }

HWY_INLINE Vector high_words(Wide evens, Wide odds) { return low_words(hn::ShiftRight<16>(evens), odds); }
#else
using WideTag = hn::Repartition<std::int32_t, Tag>;
using Wide = hn::Vec<WideTag>;
constexpr std::size_t odd = 1;

HWY_INLINE Wide as_wide(Vector v) { return hn::BitCast(WideTag(), v); }

HWY_INLINE Vector low_words(Wide evens, Wide odds) {
  return hn::OddEven(hn::BitCast(Tag(), hn::ShiftLeft<16>(odds)), hn::BitCast(Tag(), evens));
}

HWY_INLINE Vector high_words(Wide evens, Wide odds) {
  return hn::OddEven(hn::BitCast(Tag(), odds), hn::BitCast(Tag(), hn::ShiftRight<16>(evens)));
}

template <std::size_t half>
HWY_INLINE Wide widen(Vector v) {
  if constexpr (half == 0) return hn::And(as_wide(v), hn::Set(WideTag(), 0xFFFF));
  return hn::BitCast(WideTag(), hn::ShiftRight<16>(hn::BitCast(hn::RebindToUnsigned<WideTag>(), v)));
}

/// Adds up the squares of neighbouring lanes.
HWY_INLINE Wide square_pairs(Vector v) {
  Wide rest = hn::Zero(WideTag());
  const Wide sums = hn::ReorderWidenMulAccumulate(WideTag(), v, v, hn::Zero(WideTag()), rest);
  return hn::RearrangeToOddPlusEven(sums, rest);
}

template <std::size_t half>
HWY_INLINE Wide square_of(Vector x, Vector y, Vector z) {
  const Vector both = half == 0 ? low_words(as_wide(x), as_wide(y)) : high_words(as_wide(x), as_wide(y));
  return hn::Add(square_pairs(both), square_pairs(hn::BitCast(Tag(), widen<half>(z))));
}
#endif

using RealTag = hn::RebindToFloat<WideTag>;
