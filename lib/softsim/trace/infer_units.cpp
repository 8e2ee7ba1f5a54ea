#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "softsim/core/error.hpp"
#include "softsim/trace/survey.hpp"

namespace softsim {
namespace {

[[noreturn]] void ask(const TraceFile& file, std::string_view evidence) {
  throw Error(file.place, fmt::format("the file does not say its unit of length, and {}", evidence),
              "Give --units m|cm|mm|in, or the metres in one unit");
}

bool is_between(double value, double least, double most) { return value >= least && value <= most; }

UnitGuess from_skeleton(double size, const TraceFile& file) {
  for (const LengthUnit& unit : length_units) {
    if (!is_between(size * unit.metres, 1.4, 2.9)) continue;
    return {std::string(unit.name), fmt::format("the skeleton is then {:.2f} m from toe to hand", size * unit.metres)};
  }
  ask(file, fmt::format(
                "its skeleton is {:.4g} units along the bones from toe to hand, where an adult's is about 2.2 m{}",
                size, is_between(size * 0.056444, 1.4, 2.9) ? " (the CMU database's unit, 0.056444, would fit)" : ""));
}

/// The height of the head or hips in the file's units, and whether a unit makes that a person's on a floor.
class Height {
 public:
  Height(const Survey& seen, const std::string& axes) : is_head_(seen.head.has_value()) {
    const Vec3 at = seen.head.value_or(seen.hips.value_or(Vec3{}));
    value_ = at[up_axis(axes)];
    const bool z_may_be_up = axes.empty() && seen.head_above && seen.head_above->z > std::abs(seen.head_above->y);
    if (z_may_be_up && std::ranges::none_of(length_units, [&](const LengthUnit& unit) { return fits(unit); })) {
      value_ = at.z;
    }
  }

  [[nodiscard]] bool fits(const LengthUnit& unit) const {
    return is_between(value_ * unit.metres, is_head_ ? 0.8 : 0.5, is_head_ ? 2.3 : 1.3);
  }

  [[nodiscard]] UnitGuess guess(const LengthUnit& unit) const {
    return {std::string(unit.name),
            fmt::format("the {} then {:.2f} m up", is_head_ ? "head is" : "hips are", value_ * unit.metres)};
  }

 private:
  bool is_head_;
  double value_;
};

UnitGuess from_reach(const Survey& seen, const Height& height, const TraceFile& file) {
  // Controllers may lie anywhere in the room.
  if (height.fits(length_units[0]) && seen.reach < 15) return height.guess(length_units[0]);
  std::vector<const LengthUnit*> fitting;
  for (const LengthUnit& unit : length_units) {
    if (!is_between(seen.reach * unit.metres, 0.15, 1)) continue;
    if (height.fits(unit)) return height.guess(unit);
    fitting.push_back(&unit);
  }
  if (fitting.size() == 1 && fitting[0]->name != "in") {
    return {std::string(fitting[0]->name),
            fmt::format("the hands are then {:.2f} m from the head", seen.reach * fitting[0]->metres)};
  }
  if (seen.reach <= 5) return {"m"};
  ask(file, fmt::format("the hands are {:.4g} units from the head, which {}", seen.reach,
                        fitting.size() > 1 ? "could be cm or in" : "settles nothing"));
}

}  // namespace

UnitGuess infer_units(const Recording& recording, const TraceFile& file) {
  if (recording.skeleton_size > 0) return from_skeleton(recording.skeleton_size, file);
  if (recording.format == "bvh") ask(file, "its skeleton has too few joints to be a person's");
  const Survey seen = survey(recording, "");
  const Height height(seen, file.options.axes);
  if (seen.reach > 0) return from_reach(seen, height, file);
  if (height.fits(length_units[0])) return height.guess(length_units[0]);
  if (file.options.axes == "unreal") {
    const bool fits =
        height.fits(length_units[1]) || (!seen.head && !seen.hips && is_between(seen.greatest.z, 50, 230));
    if (!fits) ask(file, "nothing shows whether it is still in Unreal's centimetres");
    return {"cm", "Unreal has it so, and the height fits"};
  }
  // A game's floor may be 170 m up. But there a head would not move at 10 m/s, unless it rides.
  for (const LengthUnit& unit : {length_units[1], length_units[2]}) {
    if (height.fits(unit) && seen.speed * unit.metres > 0.1 && file.options.axes != "unity") return height.guess(unit);
  }
  const double up = seen.greatest[up_axis(file.options.axes)];
  if (is_between(up, 30, 2300) && (seen.speed > 3 || seen.head || seen.hips)) {
    ask(file, fmt::format("in metres it would be {:.4g} m up", up));
  }
  if (seen.speed > 30) ask(file, fmt::format("in metres it would move at {:.3g} m/s", seen.speed));
  return {"m"};
}

}  // namespace softsim
