#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "softsim/sim/simulate.hpp"

namespace softsim {

struct RatesOptions {
  std::vector<double> rates_hz;        ///< By default eight, from 30 to 240.
  std::vector<std::int64_t> substeps;  ///< By default 1, 2, 4, 8 and 16.
  std::string part;                    ///< One point or chain, in the place of the whole scene.
  std::optional<double> tolerance;     ///< Of each point's RMS error, as a share of its swing. By default 0.05.
  std::optional<double> tolerance_m;   ///< The same in metres, in its place.
  q8::Engine engine;
};

/// Each throws for a value that is out of range.
std::set<double> rates_of(const RatesOptions& options);
double tolerance_of(const RatesOptions& options, const InputOptions& input);

/// The object that `rates --json` prints: `scene` at each rate and count, against a reference. docs/rates.md gives the
/// method. With no trace and no count of ticks, the default synthetic trace drives it. For a scene of chains
/// alone, or a part that is one, it is `chain_rates_report`.
Json rates_report(const Scene& scene, const InputOptions& input, const RatesOptions& options, const Progress& progress);

}  // namespace softsim
