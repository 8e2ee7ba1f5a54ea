#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "softsim/core/json.hpp"
#include "softsim/solver/q8_batch.hpp"
#include "softsim/store/run_file.hpp"

namespace softsim {

/// The first element of a run file that a replay does not reproduce.
struct Mismatch {
  std::optional<std::int64_t> tick;  ///< None for a field that has no tick.
  std::string part;                  ///< Empty for a field that belongs to no one point.
  std::string field;                 ///< Such as "/points/position_q8[y]".
  std::string stored;
  std::string replayed;
};

struct Verdict {
  std::optional<Mismatch> mismatch;
  std::int64_t ticks = 0;
  std::size_t points = 0;
  std::size_t chains = 0;
  std::size_t bodies = 0;  ///< Of a VR body.
  std::size_t particles = 0;
  std::size_t tissues = 0;
  std::size_t values_compared = 0;
  std::uint64_t final_hash = 0;  ///< Of the replay.
};

/// Replays the stored scene on the stored input, and compares (spec 6.5).
/// Throws an `Error` of the kind `damaged` for a fault that is not one element's, such as a wrong content hash.
Verdict verify(RunFile& file, const q8::Engine& engine, const Progress& progress);

/// The same, but a mismatch throws too.
void require_verified(RunFile& file, const q8::Engine& engine, const Progress& progress);

/// For one of the `files` that `verify --json` prints: `passed`, and then the mismatch or what was compared.
Json to_json(const Verdict& verdict);

/// "tick 7, point "hair", /points/position_q8[y]: stored 5, replayed 4".
std::string describe(const Mismatch& mismatch);

}  // namespace softsim
