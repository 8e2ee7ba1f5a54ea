#pragma once

#include <cstdint>

namespace softsim {

/// How a tick left a point: any of the bits below.
using Marks = std::uint8_t;

namespace mark {
inline constexpr Marks asleep = 1;   ///< It costs nothing until its tracker moves or it is kicked.
inline constexpr Marks clamped = 2;  ///< In any sub-step.
inline constexpr Marks capped = 4;   ///< By the speed cap, in any sub-step.
inline constexpr Marks grown = 8;    ///< Out of range, or not finite. The run is refused.
}  // namespace mark

constexpr bool has(Marks marks, Marks wanted) { return (marks & wanted) != 0; }

}  // namespace softsim
