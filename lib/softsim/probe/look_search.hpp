#pragma once

#include <vector>

#include "softsim/core/progress.hpp"
#include "softsim/probe/chain_track.hpp"

namespace softsim {

/// Finds the values with which a model's chains move at one tick rate most nearly as they do at another.
class LookSearch {
 public:
  /// The two are of one model and one recording. `look` has the rate to keep the look of.
  LookSearch(const Job& look, Job other);

  /// For each chain: the RMS, over its tails and the run, of how far they are from where the look has them.
  [[nodiscard]] std::vector<double> errors_m(const rig::Rig& rig) const;

  /// The same of how far the look has them from their means. Both leave out the start of the run.
  [[nodiscard]] const std::vector<double>& swings_m() const { return swings_m_; }

  [[nodiscard]] bool swings(std::size_t chain) const {
    return is_moving(swings_m_[chain], other_.model.chains.layout.strands[chain]);
  }

  /// Each spring of the file gets one factor for its stiffness and gravity, and one for its drag, so the curve that its
  /// author gave it stays. A spring that nothing swings or improves keeps its values.
  [[nodiscard]] rig::Rig best(const Progress& progress) const;

 private:
  Track look_;
  Job other_;
  double step_ratio_;  ///< The other's tick over the look's.
  std::vector<double> swings_m_;
};

}  // namespace softsim
