// What a collapsed group keeps, and the changes between a group's levels (spec 20.2).
#include <algorithm>
#include <cmath>
#include <numeric>

#include "softsim/bulk/particles.hpp"

namespace softsim::bulk::particles {

std::size_t shell_count(std::size_t count) { return std::clamp<std::size_t>(count / 3, 1, most_shells); }

Span shell_of(std::size_t count, std::size_t shell) {
  return {shell * count / shell_count(count), (shell + 1) * count / shell_count(count)};
}

std::vector<std::size_t> outward_order(std::span<const Vec3> offsets_m) {
  std::vector<std::size_t> order(offsets_m.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return dot(offsets_m[index], offsets_m[index]); });
  return order;
}

Vec3 mean_of(std::span<const Vec3> values, std::span<const double> masses_kg) {
  Vec3 moment;
  double mass_kg = 0;
  for (std::size_t index = 0; index < values.size(); ++index) {
    moment = moment + values[index] * masses_kg[index];
    mass_kg += masses_kg[index];
  }
  return moment * (1 / mass_kg);
}

Binding binding_of(const Params& params, std::span<const Vec3> offsets_m, std::span<const double> masses_kg,
                   const Span& shell, double scale) {
  Binding whole;
  for (std::size_t outer = shell.first; outer < shell.end; ++outer) {
    Binding own;
    for (std::size_t inner = 0; inner < outer; ++inner) {
      const bool is_scaled = inner >= shell.first;
      const Vec3 moves = is_scaled ? offsets_m[outer] - offsets_m[inner] : offsets_m[outer];
      const Vec3 apart = is_scaled ? moves * scale : moves * scale - offsets_m[inner];
      const double square = dot(apart, apart) + params.softening_m * params.softening_m;
      const double depth = masses_kg[inner] / std::sqrt(square);
      own.energy_j += depth;
      own.slope_j += (depth * dot(apart, moves)) / square;
    }
    const double strength = params.attraction_n_m2_kg2 * masses_kg[outer];
    whole.energy_j -= strength * own.energy_j;
    whole.slope_j += strength * own.slope_j;
  }
  return whole;
}

Summary summarise(const Model& model, const State& state, std::size_t group) {
  const Span& span = model.spans[group];
  const std::span<const double> masses_kg = span.of(model.masses_kg);
  Summary summary{mean_of(span.of(state.positions_m), masses_kg), mean_of(span.of(state.velocities_m_s), masses_kg)};
  std::vector<Vec3> offsets_m;
  for (const Vec3& position_m : span.of(state.positions_m)) offsets_m.push_back(position_m - summary.center_m);
  const std::vector<std::size_t> order = outward_order(offsets_m);
  std::vector<Vec3> sorted_m;
  std::vector<double> sorted_kg;
  for (std::size_t shell = 0; shell < shell_count(span.count()); ++shell) {
    const Span members = shell_of(span.count(), shell);
    for (const std::size_t index : members.of(order)) {
      const Vec3& offset_m = sorted_m.emplace_back(offsets_m[index]);
      const double mass_kg = sorted_kg.emplace_back(masses_kg[index]);
      const Vec3 own_m_s = state.velocities_m_s[span.first + index] - summary.velocity_m_s;
      summary.kinetic_j[shell] += dot(own_m_s, own_m_s) * (mass_kg * 0.5);
      for (std::size_t axis = 0; axis < 3; ++axis) {
        summary.moments_kg_m2[axis] = summary.moments_kg_m2[axis] + (offset_m * offset_m[axis]) * mass_kg;
      }
    }
    summary.binding_j[shell] = binding_of(model.params, sorted_m, sorted_kg, members).energy_j;
  }
  return summary;
}

void change(const Model& model, State& state, std::size_t group, Level to, double step_s, std::int64_t tick) {
  GroupState& own = state.groups[group];
  if (own.level == Level::coarse) settle(model, state, group);
  if (own.level == Level::collapsed) expand(model, state, group, tick);
  own.level = to;
  if (to == Level::coarse) fit(model, state, group, step_s);
  if (to != Level::collapsed) return;
  own.summary = summarise(model, state, group);
  std::ranges::fill(model.spans[group].of(state.positions_m), own.summary.center_m);
  std::ranges::fill(model.spans[group].of(state.velocities_m_s), own.summary.velocity_m_s);
}

}  // namespace softsim::bulk::particles
