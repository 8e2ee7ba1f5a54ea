#pragma once

#include <array>
#include <optional>
#include <string>

#include "softsim/trace/recording.hpp"

/// What a recording shows of its units and axes. Each takes up to about 300 samples of a tracker.
namespace softsim {

struct LengthUnit {
  std::string_view name;
  double metres;
  std::string_view words;
};

inline constexpr std::array length_units{LengthUnit{"m", 1, "metres"}, LengthUnit{"cm", 0.01, "centimetres"},
                                         LengthUnit{"mm", 0.001, "millimetres"}, LengthUnit{"in", 0.0254, "inches"}};

/// The name in `length_units` of a word such as "Millimeters", or empty.
std::string_view length_unit_called(std::string_view word);

/// The same, for a word that a format has for just that. One that is not known is refused, unless `--units` is given.
std::string stated_length_unit(std::string_view word, const TraceFile& file);

/// Each throws, naming `place`, unless it is what `--units` or `--axes` takes.
void check_units(const std::string& units, const std::string& place);
void check_axes(const std::string& name, const std::string& place);

/// Usual values, in the recording's present units and axes.
struct Survey {
  double reach = 0;          ///< From the head to the nearer hand, or 0 if it lacks them.
  std::optional<Vec3> head;  ///< Where it usually is.
  std::optional<Vec3> hips;
  std::optional<Vec3> head_above;  ///< The head less the hips, or else less the nearer hand.
  Vec3 least;                      ///< Of where each tracker usually is.
  Vec3 greatest;
  Vec3 range;        ///< Of the middle 80% of the head's positions, or else of the first tracker's.
  double speed = 0;  ///< A second, that the middling tracker exceeds for a tenth of the time. 0 for under 20 samples.
};

/// Of the trackers that have these `units`.
Survey survey(const Recording& recording, const std::string& units);

/// How far ahead of the head the hands usually are, in a converted recording. A mirrored one has them behind.
/// Nothing if there is no telling.
std::optional<double> hands_ahead_m(const Recording& recording);

/// Whether its position turns about the origin, always 1 away.
bool is_direction(const RawTracker& tracker);

/// The cosine of its usual tilt from +Y, or 0 if it has no rotation.
double uprightness(const RawTracker& tracker);

struct UnitGuess {
  std::string units;
  std::string reason;  ///< Empty if nothing speaks for or against metres.
};

/// The unit that makes a person of the trackers that do not say theirs. Throws if metres are in doubt and no other is
/// clear.
UnitGuess infer_units(const Recording& recording, const TraceFile& file);

}  // namespace softsim
