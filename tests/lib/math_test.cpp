#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>
#include <numbers>
#ifdef __SSE2__
#include <xmmintrin.h>
#endif

#include "softsim/core/error.hpp"
#include "softsim/math/elementary.hpp"
#include "softsim/math/vec.hpp"

namespace softsim {
namespace {

TEST(Quaternion, TurnsAreRightHandedAndComposeRightToLeft) {
  const Quat about_y = axis_rotation(1, std::numbers::pi / 4);
  const Quat about_z = axis_rotation(2, std::numbers::pi / 4);
  EXPECT_LT(length(rotate(about_y, {1, 0, 0}) - Vec3{0, 0, -1}), 1e-15);
  EXPECT_LT(length(rotate(multiply(about_y, about_z), {1, 0, 0}) - Vec3{0, 1, 0}), 1e-15);
}

TEST(Quaternion, SlerpTurnsAtASteadyRate) {
  for (const double half_angle : {0.0, 1e-9, 1e-3, 1.5}) {
    const Quat part = slerp({}, axis_rotation(0, half_angle), 0.3);
    EXPECT_NEAR(part.x, std::sin(0.3 * half_angle), 1e-15);
    EXPECT_NEAR(part.w, std::cos(0.3 * half_angle), 1e-15);
  }
}

TEST(StrictArithmetic, EveryOtherRoundingModeIsRefused) {
  for (const int mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    std::fesetround(mode);
    EXPECT_THROW(math::require_strict_arithmetic(), Error);
  }
  std::fesetround(FE_TONEAREST);
  EXPECT_NO_THROW(math::require_strict_arithmetic());
}

#ifdef __SSE2__
TEST(StrictArithmetic, FlushingSubnormalsIsRefused) {
  const unsigned before = _mm_getcsr();
  for (const unsigned flush : {0x8000U, 0x0040U}) {  // Results, and then operands.
    _mm_setcsr(before | flush);
    EXPECT_THROW(math::require_strict_arithmetic(), Error);
  }
  _mm_setcsr(before);
}
#endif

}  // namespace
}  // namespace softsim
