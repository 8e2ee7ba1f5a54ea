#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "softsim/sim/simulate.hpp"

/// What a run shows of its particles, tissues and detail levels. Their manual pages define each figure.
namespace softsim {

/// Of the size of its terms: how far a tick's or a change's momentum may be from its ledger.
inline constexpr double bulk_tolerance = 1e-9;

/// The ledgers of all the particles, or of one tissue. It is saved as its bytes.
struct Account {
  static constexpr std::array<std::string_view, 8> of_particles{"gravity", "walls",  "frozen",  "contacts",
                                                                "reseats", "coarse", "changes", "integration"};
  static constexpr std::array<std::string_view, 8> of_tissue{"tracker", "gravity", "viscosity", "",
                                                             "reseats", "spring",  "changes",   "integration"};
  /// The terms that come after those of the solver's own ledger.
  enum Term : std::uint8_t { reseats = 4, cheaper, changes, integration };

  bulk::Holding start;
  bulk::Holding now;
  std::array<bulk::Totals, 8> terms;
  bulk::Totals residual;  ///< What no physical term accounts for: the error of the steps and of coarse groups.

  // These are peaks.
  double worst_share = 0;
  double momentum_error_n_s = 0;
  double angular_error_n_m_s = 0;
  double momentum_scale_n_s = 0;
  double angular_scale_n_m_s = 0;
  double energy_error_j = 0;
  double kinetic_j = 0;
  std::int64_t first_open_tick = -1;

  void weigh(double share, std::int64_t tick);
  [[nodiscard]] bool closes() const { return first_open_tick < 0; }
};

/// It is saved as its bytes.
struct ParticleTally {
  Account account;
  Vec3 owed_n_s;
  double most_owed_n_s = 0;
  double early_m = 0;
  double overlap_m = 0;
};

/// The offset is that of its centre of mass from where it would be if it were rigid. It is saved as its bytes.
struct TissueTally {
  Account account;
  double offset_squares = 0;
  double peak_offset_m = 0;
  Vec3 least_m;  ///< This and the next are in the tracker's axes.
  Vec3 most_m;
  double volume_error = 0;
  std::int64_t inverted_ticks = 0;
};

/// It is saved as its bytes.
struct PartTally {
  std::array<std::int64_t, 4> ticks{};  ///< At each level.
  double refit_pop_m = 0;
};

/// One row of an account's history, for plots. It is saved as its bytes.
struct AccountSample {
  std::int64_t tick = 0;
  double energy_j = 0;
  double kinetic_j = 0;
  double energy_error_j = 0;
  double momentum_error_n_s = 0;
  double owed_n_s = 0;
};

struct BulkTally {
  explicit BulkTally(const Model& model);

  ParticleTally particles;
  std::vector<TissueTally> tissues;
  std::vector<PartTally> parts;
  std::vector<bulk::particles::Impact> impacts;
  std::vector<bulk::Change> changes;
  std::vector<AccountSample> samples;  ///< (sample, account): that of the particles, if any, and then each tissue's.
};

/// Enters each row in a tally. Past row 0, the first that it is given is already there. Both arguments outlive it.
class BulkWatcher {
 public:
  BulkWatcher(const Job& job, BulkTally& tally) : job_(&job), tally_(&tally) {}

  void add(const Block& block);

 private:
  void add_row(const bulk::Row& before, const bulk::Row& now, std::span<const Pose> poses, std::int64_t tick);
  void add_particles(const bulk::Row& before, const bulk::Row& now, std::span<const Pose> poses, std::int64_t tick);
  void add_tissue(std::size_t index, const bulk::Row& before, const bulk::Row& now, std::int64_t tick);
  void open(const bulk::Row& row);
  void note(const bulk::Row& row, std::int64_t tick);

  const Job* job_;
  BulkTally* tally_;
  std::optional<bulk::Row> last_;
};

/// How far a change's momentum is from being carried over or handed to the tracker, as a share of its size.
double imbalance_of(const bulk::Change& change, double step_s);

}  // namespace softsim
