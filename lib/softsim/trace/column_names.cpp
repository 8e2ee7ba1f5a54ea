#include "softsim/trace/column_names.hpp"

#include <algorithm>
#include <array>

#include "softsim/core/text.hpp"
#include "softsim/trace/names.hpp"

namespace softsim {
namespace {

using enum PoseColumn::Quantity;

constexpr std::string_view components = "xyzw";

struct Word {
  std::string_view letters;
  PoseColumn::Quantity quantity;
};

/// One that starts or ends another comes after it.
constexpr std::array<Word, 28> quantities{{{"rotationquaternion", rotation},
                                           {"unitquaternion", rotation},
                                           {"rotationquat", rotation},
                                           {"orientationquat", rotation},
                                           {"rotationeuler", euler},
                                           {"eulerrotation", euler},
                                           {"eulerangles", euler},
                                           {"eulerangle", euler},
                                           {"roteuler", euler},
                                           {"eulerrot", euler},
                                           {"euler", euler},
                                           {"angles", euler},
                                           {"angle", euler},
                                           {"position", position},
                                           {"location", position},
                                           {"translation", position},
                                           {"translate", position},
                                           {"rotation", rotation},
                                           {"orientation", rotation},
                                           {"quaternion", rotation},
                                           {"orient", rotation},
                                           {"rotate", rotation},
                                           {"quat", rotation},
                                           {"pose", position},
                                           {"pos", position},
                                           {"loc", position},
                                           {"rot", rotation},
                                           {"ori", rotation}}};

constexpr std::array<Word, 4> initials{{{"q", rotation}, {"r", rotation}, {"p", position}, {"t", position}}};

/// A squashed name that remembers its spelling.
class Name {
 public:
  explicit Name(std::string_view spelt) : spelt_(spelt), word_(squash(spelt)) {}

  [[nodiscard]] std::string_view word() const { return word_; }

  /// The spelling of `size` letters from `first` on.
  [[nodiscard]] std::string spelling(std::size_t first, std::size_t size) const {
    return size == 0 ? "" : printable(spelt_.substr(at(first), at(first + size - 1) + 1 - at(first)));
  }

  /// Whether punctuation, a digit or a capital sets letter `index` apart from the one before.
  [[nodiscard]] bool starts_word(std::size_t index) const {
    if (index == 0 || index >= word_.size() || at(index) > at(index - 1) + 1) return true;
    const char before = spelt_[at(index - 1)];
    return before <= '9' || (before >= 'a' && spelt_[at(index)] < 'a');
  }

 private:
  [[nodiscard]] std::size_t at(std::size_t index) const {
    std::size_t place = 0;
    for (++index; index > 0; ++place) index -= squash(spelt_.substr(place, 1)).size();
    return place - 1;
  }

  std::string_view spelt_;
  std::string word_;
};

/// "left_x" is a thumbstick.
bool is_known(std::string_view stem) {
  return stem.empty() || (!standard_tracker_name(stem).empty() && stem != "left" && stem != "right");
}

bool has_any(std::string_view stem, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return stem.find(word) != nowhere; });
}

bool is_other_quantity(std::string_view stem) {
  return has_any(stem, {"delta", "veloc", "accel", "error", "covar", "stick", "touchpad", "trackpad"});
}

/// "X'" is a velocity. "Alex's hand" is not.
bool is_primed(std::string_view name) {
  const std::size_t at = name.rfind('\'');
  return at != nowhere && at > 0 && components.find(lower(name.substr(at - 1, 1))) != nowhere &&
         squash(name.substr(at + 1, 1)).empty();
}

bool may_be_guessed(std::string_view stem) {
  return stem.size() > 1 && stem != "left" && stem != "right" && !is_other_quantity(stem) &&
         !has_any(stem, {"vel",  "acc",   "gyr", "mag", "force",  "torque", "axis", "dir",   "forward", "scale",
                         "gaze", "speed", "std", "err", "normal", "grav",   "ang",  "omega", "bias",    "offset"});
}

/// The tracker is `size` letters from `first` on.
std::optional<PoseColumn> column_of(const Name& name, std::size_t first, std::size_t size,
                                    PoseColumn::Quantity quantity, char letter) {
  const std::size_t component = components.find(letter);
  const bool is_valid = component < (quantity == rotation ? 4U : 3U);
  if (!is_valid || is_other_quantity(name.word().substr(first, size))) return std::nullopt;
  return PoseColumn{name.spelling(first, size), quantity, component};
}

/// "HeadPosX" and "HeadXPos".
std::optional<PoseColumn> with_tracker_first(const Name& name, std::string_view word) {
  const std::string_view stem = word.substr(0, word.size() - 1);
  for (const auto& [letters, quantity] : quantities) {
    if (stem.ends_with(letters)) {
      const std::size_t size = stem.size() - letters.size();
      return column_of(name, 0, size, quantity, word.back());
    }
    if (word.size() > letters.size() && word.ends_with(letters)) {
      const std::size_t size = word.size() - letters.size() - 1;
      if (is_known(word.substr(0, size)) || name.starts_word(size))
        return column_of(name, 0, size, quantity, word[size]);
    }
  }
  return std::nullopt;
}

/// "PosHeadX" and "pos_x_head", perhaps after "c" for current. A "d" there is a delta.
std::optional<PoseColumn> with_quantity_first(const Name& name, std::string_view word) {
  for (const std::string_view prefix : {"", "c", "current", "world", "global"}) {
    for (const auto& [letters, quantity] : quantities) {
      const std::size_t first = prefix.size() + letters.size();
      if (word.size() < first + 2 || !word.starts_with(std::string(prefix).append(letters))) continue;
      const std::size_t size = word.size() - first - 1;
      for (const auto& [stem, letter] : {std::pair(first, word.size() - 1), std::pair(first + 1, first)}) {
        const bool is_apart = name.starts_word(first) && name.starts_word(letter) && name.starts_word(letter + 1);
        const std::string_view tracker = word.substr(stem, size);
        if (standard_tracker_name(tracker).empty() && !(is_apart && may_be_guessed(tracker))) continue;
        if (auto column = column_of(name, stem, size, quantity, word[letter])) return column;
      }
    }
  }
  return std::nullopt;
}

/// "head_yaw" and "YawHead".
std::optional<PoseColumn> as_attitude(const Name& name, std::string_view word) {
  constexpr std::array<std::string_view, 3> angles{"pitch", "yaw", "roll"};
  for (std::size_t index = 0; index < angles.size(); ++index) {
    const std::string_view angle = angles.at(index);
    if (word.starts_with(angle) && is_known(word.substr(angle.size()))) {
      return PoseColumn{name.spelling(angle.size(), word.size() - angle.size()), attitude, index};
    }
    if (!word.ends_with(angle)) continue;
    std::string_view stem = word.substr(0, word.size() - angle.size());
    const auto* const said = std::ranges::find_if(
        quantities, [&](const Word& each) { return each.quantity != position && stem.ends_with(each.letters); });
    if (said != quantities.end()) stem.remove_suffix(said->letters.size());
    if (is_known(stem) || (name.starts_word(word.size() - angle.size()) && may_be_guessed(stem))) {
      return PoseColumn{name.spelling(0, stem.size()), attitude, index};
    }
  }
  return std::nullopt;
}

/// "head_qw", "tx", "q0", "head_x", "x_head" and "wand_x". A letter or nothing is weak evidence of a quantity.
std::optional<PoseColumn> with_no_quantity(const Name& name, std::string_view word) {
  const std::size_t last = word.size() - 1;
  const std::string_view stem = word.substr(0, last);
  const std::size_t number = std::string_view("1230").find(word.back());
  for (const auto& [letter, quantity] : initials) {
    if (!stem.ends_with(letter) || (last > 1 && is_known(stem))) continue;
    if (!is_known(stem.substr(0, last - 1)) && !(name.starts_word(last - 1) && may_be_guessed(stem))) continue;
    const bool is_numbered = letter == "q" && number != nowhere;
    auto column = column_of(name, 0, last - 1, quantity, is_numbered ? components[number] : word.back());
    if (column) column->is_numbered = is_numbered;
    return column;
  }
  if (is_known(stem)) return column_of(name, 0, last, position, word.back());
  if (is_known(word.substr(1))) return column_of(name, 1, last, position, word.front());
  if (!name.starts_word(last) || !may_be_guessed(stem)) return std::nullopt;
  auto column = column_of(name, 0, last, position, word.back());
  if (column) column->is_guess = true;
  return column;
}

/// "tx_world_device" and "qw_world_device".
std::optional<PoseColumn> with_initial_first(const Name& name, std::string_view word) {
  if (word.size() < 4 || !name.starts_word(2) || name.starts_word(1) || !may_be_guessed(word.substr(2)))
    return std::nullopt;
  const auto* const initial = std::ranges::find(initials, word.substr(0, 1), &Word::letters);
  auto column =
      initial == initials.end() ? std::nullopt : column_of(name, 2, word.size() - 2, initial->quantity, word[1]);
  if (column) column->is_guess = true;
  return column;
}

}  // namespace

std::optional<PoseColumn> parse_pose_column(std::string_view name) {
  constexpr std::array<std::array<std::string_view, 2>, 13> units{{{"", ""},
                                                                   {"mm", "mm"},
                                                                   {"cm", "cm"},
                                                                   {"in", "in"},
                                                                   {"m", "m"},
                                                                   {"meters", "m"},
                                                                   {"metres", "m"},
                                                                   {"inches", "in"},
                                                                   {"deg", "deg"},
                                                                   {"degrees", "deg"},
                                                                   {"°", "deg"},
                                                                   {"rad", "rad"},
                                                                   {"radians", "rad"}}};
  if (name.size() > 200 || is_primed(name)) return std::nullopt;
  const Name parsed(name);
  for (const auto& [ending, unit] : units) {
    if (parsed.word().size() <= ending.size() || !parsed.word().ends_with(ending)) continue;
    const std::string_view word = parsed.word().substr(0, parsed.word().size() - ending.size());
    for (const auto parse :
         {with_tracker_first, with_quantity_first, as_attitude, with_no_quantity, with_initial_first}) {
      std::optional<PoseColumn> column = parse(parsed, word);
      if (!column) continue;
      const bool is_angular = unit == "deg" || unit == "rad";
      if (!unit.empty() && is_angular == (column->quantity == position)) continue;
      column->unit = unit;
      return column;
    }
  }
  return std::nullopt;
}

}  // namespace softsim
