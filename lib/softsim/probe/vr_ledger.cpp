#include "softsim/probe/vr_ledger.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "softsim/vr/group.hpp"

namespace softsim {
namespace {

constexpr double vr_ledger_tolerance = 1e-9;

struct LedgerScale {
  double impulse_n_s = 1e-12;
  double energy_j = 1e-24;
};

/// The sizes of what a tick's terms are made of. They may cancel, as when a hand leans on a wall.
LedgerScale scale_of(const vr::Model& model, const vr::State& before, const vr::State& after, double step_s) {
  LedgerScale scale;
  for (std::size_t index = 0; index < model.bodies.size(); ++index) {
    const vr::BodyState& body = after.bodies[index];
    const double mass_kg = model.parts[index].mass_kg;
    const double speed_m_s =
        length(before.bodies[index].velocity_m_s) + length(body.velocity_m_s) +
        (length(model.params.gravity_m_s2) + (length(body.force_n) + length(body.contact_force_n)) / mass_kg) * step_s;
    scale.impulse_n_s += mass_kg * speed_m_s;
    scale.energy_j += mass_kg * speed_m_s * speed_m_s;
  }
  return scale;
}

}  // namespace

void VrLedger::add(const vr::Model& model, const vr::State& before, const vr::State& after, std::int64_t tick,
                   double step_s) {
  const vr::Ledger::Entry start = vr::totals_of(model, before);
  const vr::Ledger::Entry end = vr::totals_of(model, after);
  Vec3 impulse_n_s = end.impulse_n_s - start.impulse_n_s;
  double work_j = end.work_j - start.work_j;
  change_ = {change_.impulse_n_s + impulse_n_s, change_.work_j + work_j};
  LedgerScale scale = scale_of(model, before, after, step_s);
  scale.energy_j += start.work_j + end.work_j;
  for (std::size_t term = 0; term < vr::ledger_terms.size(); ++term) {
    const vr::Ledger::Entry& entry = after.ledger.terms.at(term);
    sums_.book(static_cast<vr::Ledger::Term>(term), entry.impulse_n_s, entry.work_j);
    impulse_n_s = impulse_n_s - entry.impulse_n_s;
    work_j -= entry.work_j;
    scale.energy_j += std::abs(entry.work_j);
  }
  supplied_j_ += std::max(0.0, after.ledger.terms[vr::Ledger::actuators].work_j);
  const double share = std::max(length(impulse_n_s) / scale.impulse_n_s, std::abs(work_j) / scale.energy_j);
  worst_share_ = std::max(worst_share_, share);
  if (!(share <= vr_ledger_tolerance) && closes()) first_open_tick_ = tick;
}

Json VrLedger::to_json() const {
  Json momentum;
  Json energy;
  vr::Ledger::Entry residual = change_;
  for (std::size_t term = 0; term < vr::ledger_terms.size(); ++term) {
    const auto& [impulse_n_s, work_j] = sums_.terms.at(term);
    momentum[std::string(vr::ledger_terms.at(term))] = softsim::to_json(impulse_n_s);
    energy[std::string(vr::ledger_terms.at(term))] = work_j;
    residual = {residual.impulse_n_s - impulse_n_s, residual.work_j - work_j};
  }
  return {{"closes", closes()},
          {"worst_share", worst_share_},
          {"first_imbalance_tick", closes() ? Json() : Json(first_open_tick_)},
          {"momentum_n_s", std::move(momentum)},
          {"momentum_change_n_s", softsim::to_json(change_.impulse_n_s)},
          {"momentum_residual_n_s", softsim::to_json(residual.impulse_n_s)},
          {"energy_j", std::move(energy)},
          {"energy_change_j", change_.work_j},
          {"energy_residual_j", residual.work_j},
          {"supplied_j", supplied_j_}};
}

}  // namespace softsim
