#include "softsim/probe/ledger.hpp"

#include <limits>
#include <nlohmann/json.hpp>

#include "softsim/core/error.hpp"
#include "softsim/probe/energy.hpp"

namespace softsim {
namespace {

using q8::Q8;

Int128 product(std::int64_t a, std::int64_t b) { return Int128{a} * b; }

Int128 energy_of(const q8::Spring& spring, std::size_t axis, const q8::Motion& motion) {
  return energy(spring, axis, motion.offset[axis], motion.offset[axis], motion.velocity[axis]);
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

template <typename Names, typename Values>
Json by_name(const Names& names, const Values& values) {
  Json json;
  for (std::size_t term = 0; term < names.size(); ++term) json[std::string(names[term])] = values[term];
  return json;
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
  const q8::Stages& stages = view.stages;
  const Q8 x0 = view.is_reseated ? 0 : view.before.offset[axis];
  const Q8 v0 = view.is_reseated ? 0 : view.before.velocity[axis];
  if (view.is_reseated) {
    static_assert(momentum_terms[4] == "snap" && energy_terms[5] == "snap");
    sums_.momentum[4][axis] -= view.before.velocity[axis];
    sums_.energy[5] -= energy_of(spring, axis, view.before);
  }
  const Q8 x1 = stages.start.offset[axis];
  const Q8 v1 = stages.start.velocity[axis];
  const Q8 v2 = stages.integrated.velocity[axis];
  const std::array<Q8, momentum_terms.size()> momentum{v1 - v0, stages.spring[axis], stages.damper[axis],
                                                       stages.clamped.velocity[axis] - v2,
                                                       stages.snapped.velocity[axis] - stages.clamped.velocity[axis]};
  for (std::size_t term = 0; term < momentum.size(); ++term) sums_.momentum[term][axis] += momentum[term];

  const auto as_before = [&](Q8 x, Q8 v) { return energy(spring, axis, x0, x, v); };
  const auto in_force = [&](const q8::Motion& motion) {
    return energy(spring, axis, x1, motion.offset[axis], motion.velocity[axis]);
  };
  const std::int64_t k = spring.k[stages.branch[axis]];
  const std::int64_t c = spring.c[stages.branch[axis]];
  const Q8 truncated =
      (q8::coefficient_one * stages.spring[axis] + k * x1) + (q8::coefficient_one * stages.damper[axis] + c * v1);
  const std::array<Int128, energy_terms.size()> energies{
      as_before(x0, v1) - as_before(x0, v0),
      as_before(x1, v1) - as_before(x0, v1),
      product(-c * (v1 + v2), v1 + v2),
      product(2 * (v1 + v2), truncated),
      in_force(stages.clamped) - in_force(stages.integrated),
      in_force(stages.snapped) - in_force(stages.clamped),
      in_force(stages.start) - as_before(x1, v1) + energy_of(spring, axis, stages.snapped) - in_force(stages.snapped)};
  for (std::size_t term = 0; term < energies.size(); ++term) sums_.energy[term] += energies[term];

  sums_.momentum_change[axis] += view.after.velocity[axis] - view.before.velocity[axis];
  sums_.energy_change += energy_of(spring, axis, view.after) - energy_of(spring, axis, view.before);
}

void Ledger::add(const q8::Spring& spring, const TickView& view) {
  if (view.tick == 1) first_imbalance_ = compare(0, view.before, {});
  if (view.stages.fault != q8::Fault::none) {
    if (!first_imbalance_) first_imbalance_ = Imbalance{.tick = view.tick, .field = "range"};
    return;
  }
  if (!first_imbalance_) first_imbalance_ = compare(view.tick, view.after, view.stages.snapped);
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

Json to_json(const Model& model, std::span<const Balance> balances) {
  Json points = Json::array();
  for (const Balance& balance : balances) {
    points.push_back({{"name", model.points[points.size()].name},
                      {"closes", balance.closes()},
                      {"momentum_q8", by_name(momentum_terms, balance.momentum_q8)},
                      {"momentum_change_q8", balance.momentum_change_q8},
                      {"momentum_residual_q8", balance.momentum_residual_q8},
                      {"energy_q8", by_name(energy_terms, balance.energy_q8)},
                      {"energy_change_q8", balance.energy_change_q8},
                      {"energy_residual_q8", balance.energy_residual_q8},
                      {"first_imbalance", to_json(balance.first_imbalance)}});
  }
  return {{"closes", std::ranges::all_of(balances, &Balance::closes)}, {"points", std::move(points)}};
}

}  // namespace softsim
