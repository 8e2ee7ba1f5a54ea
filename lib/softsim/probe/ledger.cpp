#include "softsim/probe/ledger.hpp"

#include <limits>
#include <nlohmann/json.hpp>

#include "softsim/core/error.hpp"
#include "softsim/probe/energy.hpp"

namespace softsim {
namespace {

using q8::Q8;

Int128 product(std::int64_t a, std::int64_t b) { return Int128{a} * b; }

/// H^n of spec 5.5, with the branch that the offset selects.
Int128 energy_of(const q8::Spring& spring, std::size_t axis, Q8 x, Q8 v, std::int64_t count = 1) {
  return energy(spring, axis, x, x * count, v);
}

Int128 energy_of(const q8::Spring& spring, std::size_t axis, const q8::Motion& motion, std::int64_t count = 1) {
  return energy_of(spring, axis, motion.offset[axis], motion.velocity[axis], count);
}

// Where each term stands in `momentum_terms` or `energy_terms`.
constexpr std::size_t kicks_term = 0;
constexpr std::size_t clamp_momentum = 3;
constexpr std::size_t snap_momentum = 4;
constexpr std::size_t clamp_energy = 4;
constexpr std::size_t snap_energy = 5;
constexpr std::size_t branch_energy = 6;
static_assert(momentum_terms[snap_momentum] == "snap" && energy_terms[branch_energy] == "branch");

/// All the terms of one step but the first. `x0` is the offset from the anchor before.
[[gnu::always_inline]] inline void add_step(const q8::Spring& spring, const q8::Stages& stages, std::size_t axis, Q8 x0,
                                            std::int64_t count, Ledger::Sums& sums) {
  const Q8 x1 = stages.start.offset[axis];
  const Q8 v1 = stages.start.velocity[axis];
  const Q8 v2 = stages.integrated.velocity[axis];
  const std::array<Q8, momentum_terms.size() - 1> momentum{
      stages.spring[axis], stages.damper[axis], stages.clamped.velocity[axis] - v2,
      stages.snapped.velocity[axis] - stages.clamped.velocity[axis]};
  for (std::size_t term = 0; term < momentum.size(); ++term)
    sums.momentum[term + 1][axis] += product(momentum[term], count);

  const auto as_before = [&](Q8 x, Q8 v) { return energy(spring, axis, x0, x, v); };
  const auto in_force = [&](const q8::Motion& motion) {
    return energy(spring, axis, x1, motion.offset[axis], motion.velocity[axis]);
  };
  const std::int64_t k = spring.k[stages.branch[axis]];
  const std::int64_t c = spring.c[stages.branch[axis]];
  const Q8 rounded =
      (q8::coefficient_one * stages.spring[axis] + k * x1) + (q8::coefficient_one * stages.damper[axis] + c * v1);
  const std::array<Int128, energy_terms.size() - 1> energies{
      as_before(x1, v1) - as_before(x0, v1),
      product(-c * (v1 + v2), v1 + v2),
      product(2 * (v1 + v2), rounded),
      in_force(stages.clamped) - in_force(stages.integrated),
      in_force(stages.snapped) - in_force(stages.clamped),
      in_force(stages.start) - as_before(x1, v1) + energy_of(spring, axis, stages.snapped) - in_force(stages.snapped)};
  for (std::size_t term = 0; term < energies.size(); ++term)
    sums.energy[term + 1] += energies[term] * product(count, count);
}

/// From the kicks on, for a tick that starts at the offset `x0`.
void add_substeps(const q8::Spring& spring, const SplitTick& split, std::size_t axis, Q8 x0, Ledger::Sums& sums) {
  const std::int64_t count = std::ssize(split.substeps);
  const Q8 whole = split.kicked[axis] / count * count;
  sums.momentum[snap_momentum][axis] += whole - split.kicked[axis];
  sums.energy[snap_energy] +=
      energy_of(spring, axis, x0, whole, count) - energy_of(spring, axis, x0, split.kicked[axis], count);
  for (const auto& [stages, velocity] : split.substeps) {
    add_step(spring, stages, axis, x0, count, sums);
    x0 = stages.snapped.offset[axis];
    sums.momentum[clamp_momentum][axis] += product(velocity[axis] - stages.snapped.velocity[axis], count);
    sums.energy[clamp_energy] +=
        (energy_of(spring, axis, x0, velocity[axis]) - energy_of(spring, axis, stages.snapped)) * product(count, count);
  }
}

q8::Motion expected_after(const TickView& view) {
  if (view.split == nullptr) return view.stages.snapped;
  const Q8Substep& last = view.split->substeps.back();
  q8::Motion motion{last.stages.snapped.offset, last.velocity};
  for (Q8& speed : motion.velocity) speed *= std::ssize(view.split->substeps);
  return motion;
}

Q8 narrowed(Int128 sum) {
  if (sum < std::numeric_limits<Q8>::min() || sum > std::numeric_limits<Q8>::max()) {
    throw Error("", "a momentum ledger outgrows 64 bits", "Use smaller kicks and jumps, or a shorter run");
  }
  return static_cast<Q8>(sum);
}

std::optional<Imbalance> compare(std::int64_t tick, const q8::Motion& found, const q8::Motion& expected) {
  for (const auto& [field, words] :
       {std::pair{"offset_q8", &q8::Motion::offset}, {"velocity_q8", &q8::Motion::velocity}}) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if ((found.*words)[axis] != (expected.*words)[axis]) {
        return Imbalance{tick, field, axis, (found.*words)[axis], (expected.*words)[axis]};
      }
    }
  }
  return std::nullopt;
}

Json to_json(const std::optional<Imbalance>& imbalance) {
  if (!imbalance) return nullptr;
  return {{"tick", imbalance->tick},
          {"field", imbalance->field},
          {"axis", axis_names[imbalance->axis]},
          {"found", imbalance->found},
          {"expected", imbalance->expected}};
}

}  // namespace

bool Balance::closes() const {
  return !first_imbalance && momentum_residual_q8 == q8::Q8Vec{} && energy_residual_q8 == 0;
}

void Ledger::add_terms(const q8::Spring& spring, const TickView& view, std::size_t axis) {
  const SplitTick* const split = view.split;
  const Int128 before = split == nullptr ? energy_of(spring, axis, view.before)
                                         : energy_of(split->spring_before, axis, view.before, split->count_before);
  const std::int64_t count = split == nullptr ? 1 : std::ssize(split->substeps);
  const Q8 x0 = view.is_reseated ? 0 : view.before.offset[axis];
  const Q8 v0 = view.is_reseated ? 0 : view.before.velocity[axis];
  const Q8 v1 = split == nullptr ? view.stages.start.velocity[axis] : split->kicked[axis];
  const Int128 unkicked = energy_of(spring, axis, x0, v0, count);
  sums_.momentum[snap_momentum][axis] += v0 - view.before.velocity[axis];
  sums_.energy[view.is_reseated ? snap_energy : branch_energy] += unkicked - before;
  if (v1 != v0) {
    sums_.momentum[kicks_term][axis] += v1 - v0;
    sums_.energy[kicks_term] += energy_of(spring, axis, x0, v1, count) - unkicked;
  }
  if (split == nullptr) {
    add_step(spring, view.stages, axis, x0, 1, sums_);
  } else {
    add_substeps(spring, *split, axis, x0, sums_);
  }
  sums_.momentum_change[axis] += view.after.velocity[axis] - view.before.velocity[axis];
  sums_.energy_change += energy_of(spring, axis, view.after, count) - before;
}

void Ledger::add(const q8::Spring& spring, const TickView& view) {
  if (view.tick == 1) first_imbalance_ = compare(0, view.before, {});
  if (view.stages.fault != q8::Fault::none) {
    if (!first_imbalance_) first_imbalance_ = Imbalance{.tick = view.tick, .field = "range"};
    return;
  }
  if (!first_imbalance_) first_imbalance_ = compare(view.tick, view.after, expected_after(view));
  for (std::size_t axis = 0; axis < 3; ++axis) add_terms(spring, view, axis);
}

Balance Ledger::balance() const {
  Balance balance;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    Int128 residual = sums_.momentum_change[axis];
    for (std::size_t term = 0; term < sums_.momentum.size(); ++term) {
      balance.momentum_q8[term][axis] = narrowed(sums_.momentum[term][axis]);
      residual -= sums_.momentum[term][axis];
    }
    balance.momentum_change_q8[axis] = narrowed(sums_.momentum_change[axis]);
    balance.momentum_residual_q8[axis] = narrowed(residual);
  }
  Int128 residual = sums_.energy_change;
  for (std::size_t term = 0; term < sums_.energy.size(); ++term) {
    balance.energy_q8[term] = reported(sums_.energy[term]);
    residual -= sums_.energy[term];
  }
  balance.energy_change_q8 = reported(sums_.energy_change);
  balance.energy_residual_q8 = reported(residual);
  balance.first_imbalance = first_imbalance_;
  return balance;
}

Json to_json(const Balance& balance) {
  return {{"closes", balance.closes()},
          {"momentum_q8", by_name(momentum_terms, balance.momentum_q8)},
          {"momentum_change_q8", balance.momentum_change_q8},
          {"momentum_residual_q8", balance.momentum_residual_q8},
          {"energy_q8", by_name(energy_terms, balance.energy_q8)},
          {"energy_change_q8", balance.energy_change_q8},
          {"energy_residual_q8", balance.energy_residual_q8},
          {"first_imbalance", to_json(balance.first_imbalance)}};
}

}  // namespace softsim
