#include "softsim/probe/bulk_tally.hpp"

#include <algorithm>
#include <cmath>

namespace softsim {
namespace {

using bulk::Holding;
using bulk::Totals;

constexpr std::int64_t most_account_samples = 400;

/// A velocity that is a difference of places has their rounding, and forces that balance still have theirs.
double momentum_scale_of(const Holding& holding, double step_s) {
  const double stored_j = std::abs(holding.energy_j - holding.kinetic_j);
  return holding.momentum_scale + std::sqrt(2 * holding.mass_kg * stored_j) +
         1e-4 * holding.mass_kg * holding.reach_m / step_s + 1e-300;
}

Totals difference(const Totals& after, const Totals& before) {
  Totals change = after;
  change.add(before, -1);
  return change;
}

void book_reseat(const Holding& seated, Account& account) {
  account.terms[Account::reseats].add(difference(seated, account.now));
  account.now = seated;
}

/// Books the solver's own terms and the changes of level, and returns what is left of the tick.
template <typename IsOwn>
Totals book_tick(std::span<const Totals> terms, std::span<const bulk::Change> changes, const IsOwn& is_own,
                 const Holding& now, Account& account) {
  Totals left = difference(now, std::exchange(account.now, now));
  for (std::size_t term = 0; term < terms.size(); ++term) {
    account.terms[term].add(terms[term]);
    left.add(terms[term], -1);
  }
  for (const bulk::Change& change : changes) {
    if (!is_own(change)) continue;
    // Its momentum is not taken on trust: only what it hands over is booked.
    Totals made = difference(change.after, change.before);
    made.momentum_n_s = change.handed_n_s * -1;
    account.terms[Account::changes].add(made);
    left.add(made, -1);
  }
  return left;
}

void close_tick(const Totals& left, const Holding& before, double step_s, std::int64_t tick, Account& account) {
  const Holding& now = account.now;
  account.terms[Account::integration].energy_j += left.energy_j;
  account.residual.add(left);
  const double scale_n_s = momentum_scale_of(before, step_s) + momentum_scale_of(now, step_s);
  account.weigh(length(left.momentum_n_s) / scale_n_s, tick);
  account.weigh(length(left.angular_n_m_s) / (scale_n_s * (before.reach_m + now.reach_m) + 1e-300), tick);
  const auto raise = [](double& peak, double value) { peak = std::max(peak, value); };
  raise(account.momentum_error_n_s, length(account.residual.momentum_n_s));
  raise(account.angular_error_n_m_s, length(account.residual.angular_n_m_s));
  raise(account.energy_error_j, std::abs(account.residual.energy_j));
  for (const Holding& each : {before, now}) {
    raise(account.momentum_scale_n_s, each.momentum_scale);
    raise(account.angular_scale_n_m_s, each.momentum_scale * each.reach_m);
    raise(account.kinetic_j, each.kinetic_j);
  }
}

void measure_shape(const bulk::tissue::Model& model, const bulk::tissue::State& state, TissueTally& tally) {
  const std::vector<bulk::tissue::Vertex> vertices = bulk::tissue::vertices_of(model, state);
  const rig::Frame frame = bulk::tissue::frame_of(basis_of(state.path.pose));
  const Vec3 offset_m = rig::into(frame, bulk::tissue::center_of(model, vertices)) - model.center_m;
  tally.offset_squares += dot(offset_m, offset_m);
  tally.peak_offset_m = std::max(tally.peak_offset_m, length(offset_m));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    tally.least_m[axis] = std::min(tally.least_m[axis], offset_m[axis]);
    tally.most_m[axis] = std::max(tally.most_m[axis], offset_m[axis]);
  }
  const bulk::tissue::Swelling swelling = swelling_of(model, state);
  tally.volume_error = std::max(tally.volume_error, std::abs(swelling.share));
  if (swelling.is_inverted) ++tally.inverted_ticks;
}

}  // namespace

void Account::weigh(double share, std::int64_t tick) {
  worst_share = std::max(worst_share, share);
  if (!(share <= bulk_tolerance) && closes()) first_open_tick = tick;
}

double imbalance_of(const bulk::Change& change, double step_s) {
  return length(change.after.momentum_n_s - change.before.momentum_n_s + change.handed_n_s) /
         (momentum_scale_of(change.before, step_s) + momentum_scale_of(change.after, step_s));
}

BulkTally::BulkTally(const Model& model) : tissues(model.bulk.tissues.size()), parts(model.bulk.parts.size()) {}

void BulkWatcher::add(const Block& block) {
  const std::size_t trackers = job_->model.trackers.size();
  for (std::size_t row = 0; row < block.bulk.size(); ++row) {
    if (block.tick_of(row) == 0) open(block.bulk[row]);
    const bulk::Row* const last = last_ ? &*last_ : nullptr;
    const bulk::Row* const before = row == 0 ? last : &block.bulk[row - 1];
    if (before == nullptr) continue;
    add_row(*before, block.bulk[row], block.poses.subspan(row * trackers, trackers), block.tick_of(row));
  }
  if (!block.bulk.empty()) last_ = block.bulk.back();
}

void BulkWatcher::open(const bulk::Row& row) {
  const bulk::Model& model = job_->model.bulk;
  Account& of_particles = tally_->particles.account;
  of_particles.start = of_particles.now = bulk::particles::holding_of(model.particles, row.particles);
  for (std::size_t index = 0; index < model.tissues.size(); ++index) {
    Account& account = tally_->tissues[index].account;
    account.start = account.now = bulk::tissue::holding_of(model.tissues[index], row.tissues[index]);
  }
  note(row, 0);
}

void BulkWatcher::note(const bulk::Row& row, std::int64_t tick) {
  std::ranges::copy(row.changes, std::back_inserter(tally_->changes));
  std::ranges::copy(row.particles.impacts, std::back_inserter(tally_->impacts));
  if (tick % (1 + (job_->ticks - 1) / most_account_samples) != 0 && tick != job_->ticks) return;
  const auto sample = [&](const Account& account, double owed_n_s) {
    tally_->samples.push_back({tick, account.now.energy_j, account.now.kinetic_j, account.residual.energy_j,
                               length(account.residual.momentum_n_s), owed_n_s});
  };
  if (!job_->model.bulk.particles.empty()) sample(tally_->particles.account, length(tally_->particles.owed_n_s));
  for (const TissueTally& tissue : tally_->tissues) sample(tissue.account, 0);
}

void BulkWatcher::add_row(const bulk::Row& before, const bulk::Row& now, std::span<const Pose> poses,
                          std::int64_t tick) {
  const bulk::Model& model = job_->model.bulk;
  if (!model.particles.empty()) add_particles(before, now, poses, tick);
  for (std::size_t index = 0; index < model.tissues.size(); ++index) add_tissue(index, before, now, tick);
  for (std::size_t part = 0; part < model.parts.size(); ++part) {
    PartTally& own = tally_->parts[part];
    ++own.ticks.at(bulk::rank_of(bulk::level_of(model, before, part)));
    own.refit_pop_m = std::max(own.refit_pop_m, refit_pop_of(model.parts[part], now));
  }
  note(now, tick);
}

void BulkWatcher::add_particles(const bulk::Row& before, const bulk::Row& now, std::span<const Pose> poses,
                                std::int64_t tick) {
  const bulk::Model& model = job_->model.bulk;
  ParticleTally& tally = tally_->particles;
  Account& account = tally.account;
  if (const std::span<const Reseat> reseats = job_->model.reseats_in(tick, tick); !reseats.empty()) {
    bulk::particles::State seated = before.particles;
    for (const Reseat& each : reseats)
      bulk::particles::reseat(model.particles, seated, each.tracker, poses[each.tracker]);
    book_reseat(bulk::particles::holding_of(model.particles, seated), account);
  }
  const Holding last = account.now;
  const bulk::particles::Ledger& ledger = now.particles.ledger;
  const auto is_own = [&](const bulk::Change& change) {
    return model.parts[change.part].kind == bulk::Part::Kind::group;
  };
  Totals left = book_tick(ledger.terms, now.changes, is_own,
                          bulk::particles::holding_of(model.particles, now.particles), account);

  const Vec3 owed_n_s = bulk::particles::owed_n_s(model.particles, now.particles);
  Totals drift{std::exchange(tally.owed_n_s, owed_n_s) - owed_n_s};
  if (ledger.has_coarse) drift = {drift.momentum_n_s, left.angular_n_m_s, left.energy_j};
  account.terms[Account::cheaper].add(drift);
  account.residual.add({{}, drift.angular_n_m_s, drift.energy_j});  // Only its momentum is explained.
  left.add(drift, -1);
  close_tick(left, last, job_->step_s(tick), tick, account);
  tally.most_owed_n_s = std::max(tally.most_owed_n_s, length(owed_n_s));
  tally.early_m = std::max(tally.early_m, ledger.early_m);
  tally.overlap_m = std::max(tally.overlap_m, ledger.overlap_m);
}

void BulkWatcher::add_tissue(std::size_t index, const bulk::Row& before, const bulk::Row& now, std::int64_t tick) {
  const bulk::Model& all = job_->model.bulk;
  const bulk::tissue::Model& model = all.tissues[index];
  const bulk::tissue::State& state = now.tissues[index];
  Account& account = tally_->tissues[index].account;
  if (std::ranges::count(job_->model.reseats_in(tick, tick), model.tracker, &Reseat::tracker) > 0) {
    bulk::tissue::State seated = before.tissues[index];
    bulk::tissue::seat(model, seated, state.path.pose);
    book_reseat(bulk::tissue::holding_of(model, seated), account);
  }
  const Holding last = account.now;
  const auto is_own = [&](const bulk::Change& change) {
    return all.parts[change.part].kind == bulk::Part::Kind::tissue && all.parts[change.part].index == index;
  };
  Totals left = book_tick(state.ledger.terms, now.changes, is_own, bulk::tissue::holding_of(model, state), account);
  left.angular_n_m_s = {};
  if (!before.tissues[index].has_vertices()) account.terms[Account::cheaper].add(std::exchange(left, {}));
  const double step_s = job_->step_s(tick);
  close_tick(left, last, step_s / static_cast<double>(substeps_for(model, bulk::Level::fine, step_s)), tick, account);
  measure_shape(model, state, tally_->tissues[index]);
}

}  // namespace softsim
