#include "softsim/probe/troupe.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace softsim {

Json Spread::to_json(std::string_view name, std::string_view unit) const {
  return {{fmt::format("{}_rms_{}", name, unit),
           count > 0 ? Json(std::sqrt(squares / static_cast<double>(count))) : Json()},
          {fmt::format("{}_peak_{}", name, unit), count > 0 ? Json(peak) : Json()}};
}

Troupe::Troupe(const Job& job, std::span<const Pose> input, std::span<const std::int64_t> starts, bool chooses_levels,
               q8::Kernel kernel)
    : job_(&job), model_(job.model), input_(input), kernels_(kernel) {
  model_.bulk.chooses_levels = chooses_levels;
  for (const std::int64_t start : starts) states_.emplace_back(seat(model_, row(start))).tick = start;
}

std::span<const Pose> Troupe::row(std::int64_t tick) const {
  return input_.subspan(static_cast<std::size_t>(tick) * model_.trackers.size(), model_.trackers.size());
}

std::span<const Pose> Troupe::poses(std::size_t member) const {
  return poses_in(model_, states_[member], row(states_[member].tick));
}

void Troupe::step_all() {
  for (State& state : states_) {
    softsim::step(model_, state, row(state.tick + 1), {job_->step_s(state.tick + 1), kernels_, false});
  }
}

bool Troupe::change(std::size_t member, std::size_t part, bulk::Level to) {
  if (bulk::level_of(model_.bulk, states_[member].bulk, part) == to) return false;
  bulk::change_level(setting_of(model_, states_[member], false), part, to, bulk::Cause::event);
  return true;
}

std::vector<double> Troupe::distances_m(Troupe& other, std::size_t member, std::size_t part) {
  const bulk::Part& own = model_.bulk.parts[part];
  const std::vector<Vec3> here = bulk::places_of(setting_of(model_, states_[member]), own);
  const std::vector<Vec3> there = bulk::places_of(setting_of(other.model_, other.states_[member]), own);
  if (own.kind == bulk::Part::Kind::group) {
    const std::span<const double> masses_kg =
        model_.bulk.particles.spans[own.index].of(model_.bulk.particles.masses_kg);
    return {length(bulk::particles::mean_of(here, masses_kg) - bulk::particles::mean_of(there, masses_kg))};
  }
  std::vector<double> distances;
  for (std::size_t index = 0; index < here.size(); ++index) {
    if (own.kind == bulk::Part::Kind::chains || model_.bulk.tissues[own.index].masses_kg[index] > 0) {
      distances.push_back(length(here[index] - there[index]));
    }
  }
  return distances;
}

}  // namespace softsim
