#pragma once

/// Elementary functions that give the same bits on every processor, which the C library's do not (spec 1.4).
/// Each is within 3 units in the last place.
namespace softsim::math {

/// NaN beyond 2^20 radians either way.
double sin(double x);

/// NaN beyond 2^20 radians either way.
double cos(double x);

double exp(double x);
double log(double x);

/// NaN if either argument is infinite.
double atan2(double y, double x);

/// Throws unless this thread rounds to nearest and keeps subnormal numbers (spec 1.2).
/// A library built with -ffast-math changes that for the whole process when it is loaded.
void require_strict_arithmetic();

}  // namespace softsim::math
