#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/math/vec.hpp"

/// The motion of some parts, tick by tick, whoever computed it: what `diff` compares and `export` writes.
namespace softsim {

/// Causes come before their effects, and integers before the metres made from them.
inline constexpr std::array<std::string_view, 6> quantities{"anchor_q8", "position_q8", "velocity_q8",
                                                            "offset_q8", "anchor_m",    "position_m"};

/// A word is one axis of one quantity.
inline constexpr std::size_t word_count = 3 * quantities.size();
inline constexpr std::size_t first_word_in_metres = 12;

/// The words of the anchors, which are a solver's input.
inline constexpr std::bitset<word_count> anchor_words(0b000'111'000'000'000'111);

/// "position_q8_y".
inline std::string word_name(std::size_t word) {
  return std::string(quantities[word / 3]) + "_" + std::string(axis_names[word % 3]);
}

/// Any Q8 that a run can reach is exact as a double. A cell that holds no usable number is a NaN.
using Words = std::array<double, word_count>;

struct Frame {
  std::int64_t tick = 0;
  std::vector<std::optional<Words>> parts;  ///< Nothing for one with no row at this tick.
};

struct Trajectory {
  struct Part {
    std::string name;  ///< Empty for the one part of a table that names none.
    std::bitset<word_count> words;
  };

  std::string place;  ///< For messages.
  std::string kind;   ///< "stored", "replayed" or "table".
  std::vector<Part> parts;
  std::optional<double> unit_m;  ///< A table does not say these.
  std::optional<double> rate_hz;
  std::int64_t last_tick = 0;
  std::vector<std::string> warnings;
  bool is_changed = false;  ///< Since it was written. It can show a difference, but no agreement.

  /// Fills in the next frame, in rising order of ticks, or returns false after the last.
  std::function<bool(Frame&)> next;
};

}  // namespace softsim
