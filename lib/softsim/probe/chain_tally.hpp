#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "softsim/core/json.hpp"
#include "softsim/sim/simulate.hpp"

/// What the probes keep for each chain while a run goes by.
namespace softsim {

/// Where a chain's last joint is, against where it would be if the chain were rigid.
struct TipSwing {
  Vec3 offset_m;         ///< In world axes.
  double angle_rad = 0;  ///< As its first joint sees the two.
};

TipSwing tip_swing(const rig::Layout& layout, const rig::Posture& posture, std::size_t chain);

/// It is saved as its bytes.
struct ChainTally {
  struct Peak {
    double value = 0;
    std::int64_t tick = 0;
    std::size_t bone = 0;
    std::size_t collider = 0;
  };

  /// Ticks in a row in which it clips.
  struct Spell {
    std::int64_t first_tick = 0;
    std::int64_t last_tick = 0;
    double depth_m = 0;
  };

  Peak tail;
  Peak shaft;
  Peak link;
  Peak swept;
  Peak swing;
  Peak start;  ///< The deepest of any kind in the lead-in, which the first three leave out.
  std::int64_t lead_in_ticks = 0;
  double peak_offset_m = 0;
  double length_error_m = 0;
  double swing_squares = 0;
  double offset_squares = 0;
  std::int64_t clip_ticks = 0;
  std::int64_t tunnel_ticks = 0;
  std::int64_t touch_ticks = 0;
  Spell latest;
  std::array<Spell, 5> deepest{};  ///< Of those before it.
};

/// Enters each row but the very first in some tallies. Both arguments outlive it.
class ChainWatcher {
 public:
  ChainWatcher(const Job& job, std::span<ChainTally> tallies, std::size_t threads)
      : job_(&job), tallies_(tallies), threads_(threads) {}

  /// Throws if a joint is not at a finite place.
  void add(const Block& block);

 private:
  [[nodiscard]] bool travelled(const rig::Posture& before, const rig::Posture& now, std::int64_t tick) const;

  const Job* job_;
  std::span<ChainTally> tallies_;
  std::size_t threads_;
  rig::Posture last_;
};

Json to_json(const ChainTally& tally, const Job& job, std::size_t chain);

}  // namespace softsim
