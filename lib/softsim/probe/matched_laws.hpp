#pragma once

#include <span>

#include "softsim/probe/laws.hpp"

/// The laws of laws.hpp, for a plant that is matched. Each is tried without gravity.
namespace softsim {

Lag measure_matched_lag(const Plant& plant, std::size_t axis, double speed_m_s);

/// `holds`, `passivity`, `undamped`, `invariance` and `lag`.
Json matched_laws_report(const Plant& plant, std::span<const double> speeds_m_s);

}  // namespace softsim
