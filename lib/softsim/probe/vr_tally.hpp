#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "softsim/probe/histogram.hpp"
#include "softsim/probe/vr_ledger.hpp"
#include "softsim/sim/simulate.hpp"

/// What a run shows of a VR body. docs/vr-probes.md defines each figure.
namespace softsim {

/// The greatest of something, and when.
struct VrPeak {
  double value = 0;
  std::int64_t tick = 0;
  std::size_t other = vr::none;

  void offer(double found, std::int64_t at, std::size_t with = vr::none) {
    if (found > value) *this = {found, at, with};
  }
};

/// Of a hand or the torso. It is saved as its bytes.
struct ChaserTally {
  Histogram lag_m;
  Histogram delay_s;
  double late_s = 0;  ///< The last tick's delay.
  VrPeak lag;
  double lag_squares = 0;
  double twist_rad = 0;  ///< This and the next two are peaks.
  double force_n = 0;
  double torque_n_m = 0;
  std::int64_t force_budget_ticks = 0;
  std::int64_t torque_budget_ticks = 0;
  double ghost_s = 0;
  double spell_s = 0;  ///< As a ghost, so far.
  double longest_spell_s = 0;
  bool is_held_back = false;  ///< Something has pushed it in this spell.
  double free_s = 0;          ///< This and the next are since then.
  double free_speed_m_s = 0;
  double recovery_s = 0;  ///< This and the next are the worst of those.
  double release_speed_m_s = 0;
  double shown_in_world_m = 0;  ///< This and the next are peaks, at the display's times.
  double shown_in_play_space_m = 0;
};

/// Of any body. It is saved as its bytes.
struct BodyTally {
  VrPeak penetration;
  VrPeak contact_force;
  double offset_m = 0;  ///< The peak, for a pad.
  double passing_s = 0;
  std::size_t in_hand = vr::none;  ///< The prop that a hand holds, or has let go and is not yet clear of.
};

struct VrTally {
  struct Visit {
    Vec3 place_m;
    double time_s = -1;
  };

  explicit VrTally(const Model& model);

  std::vector<ChaserTally> chasers;  ///< For each of `vr::Model::steered`.
  std::vector<Visit> trails;         ///< (chaser, tick modulo their length): where its target has just been.
  std::vector<BodyTally> bodies;
  std::vector<vr::Event> events;
  VrLedger ledger;
  std::int64_t unswept_ticks = 0;
};

/// Enters each row but the very first in a tally. Both arguments outlive it.
class VrWatcher {
 public:
  VrWatcher(const Job& job, VrTally& tally) : job_(&job), tally_(&tally) {}

  /// Throws if a body is not at a finite place.
  void add(const Block& block);

 private:
  void add_row(const vr::State& before, const vr::State& now, std::int64_t tick);
  void add_chaser(std::size_t slot, const vr::State& before, const vr::State& now, std::int64_t tick);
  void add_displays(std::size_t slot, const vr::State& before, const vr::State& now, std::int64_t tick);
  [[nodiscard]] std::span<VrTally::Visit> trail_of(std::size_t slot) const;

  const Job* job_;
  VrTally* tally_;
  vr::State last_;
};

}  // namespace softsim
