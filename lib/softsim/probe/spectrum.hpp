#pragma once

#include <cstddef>
#include <span>
#include <vector>

/// The frequencies in a recorded path, a few seconds at a time, since a person changes gait.
namespace softsim {

/// A frequency that stands out in one segment, as a stride does.
struct Line {
  std::size_t segment = 0;
  double frequency_hz = 0;
  double amplitude_m = 0;
};

struct Spectrum {
  double step_hz = 0;
  double segment_s = 0;
  std::size_t segments = 0;         ///< None if the path lasts under a second.
  std::vector<double> amplitude_m;  ///< Of a sine at each multiple of `step_hz`, as an RMS over the segments.
  std::vector<Line> lines;
};

/// `path_m` is one coordinate at each tick. Segments last about four seconds and overlap by half.
///
/// A line is a peak of the velocity's spectrum above 0.75 Hz: at least half as high as the highest there, over three
/// times as high as the median up to 10 Hz, and of 1 mm or more.
Spectrum spectrum_of(std::span<const double> path_m, double rate_hz);

}  // namespace softsim
