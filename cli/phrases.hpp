#pragma once

#include <string>

#include "softsim/core/json.hpp"

/// Pieces of findings, put into words. They read the JSON that --json prints, so the two cannot disagree.
namespace softsim::cli {

/// A text value, made safe for a terminal.
std::string text_of(const Json& value);

/// A length in metres, as millimetres with no unit.
std::string millimetres(const Json& metres);

/// "200", or "298,80,713,293" where the branches differ.
std::string branches_phrase(const Json& branches);

/// "belly, glute", or "a and 7 more".
std::string points_phrase(const Json& names);

/// "6 points", "8 chains", "3 rigid bodies", or several of those.
std::string parts_phrase(std::size_t points, std::size_t chains, std::size_t bodies, std::size_t particles,
                         std::size_t tissues);

/// "hair: q8, K 200, C 60, clamp 6 units (93.8 mm), snap on, 60 Hz".
std::string plant_phrase(const Json& plant);

bool is_matched(const Json& plant);
bool rounds_away(const Json& plant);

/// "take.bsor (bsor, 27931 frames)", saying so if it is synthetic. Null is a run with no recording.
std::string source_phrase(const Json& source);

/// "body on take.bsor (bsor, 27931 frames)", from a report's `scene` and `source`.
std::string subject_phrase(const Json& report);

/// "wheel.csv, column speed: 1001 samples from 0 to 2 s".
std::string signal_phrase(const Json& signal);

/// A number to `digits` significant figures, or "-" for null.
std::string figure(const Json& number, int digits = 4);

/// "rests", or "9 cycles up to ±1.5 mm", for one axis.
std::string ending_phrase(const Json& axis);

/// A line for each thing that was assumed about a recording or a signal.
void print_assumptions(const Json& source);

}  // namespace softsim::cli
