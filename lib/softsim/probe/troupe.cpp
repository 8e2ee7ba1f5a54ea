#include "softsim/probe/troupe.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace softsim {
namespace {

void prefetch(std::span<const std::byte> bytes) {
  for (std::size_t line = 0; line < bytes.size(); line += 64) __builtin_prefetch(&bytes[line], 1);
}

}  // namespace

Json Spread::to_json(std::string_view name, std::string_view unit) const {
  return {{fmt::format("{}_rms_{}", name, unit),
           count > 0 ? Json(std::sqrt(squares / static_cast<double>(count))) : Json()},
          {fmt::format("{}_peak_{}", name, unit), count > 0 ? Json(peak) : Json()}};
}

std::int64_t lead_in_ticks(const Job& job) {
  return std::min<std::int64_t>(std::llround(job.model.rate_hz), job.ticks / 3);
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
  for (std::size_t member = 0; member < states_.size(); ++member) {
    // A cheap member's tick is shorter than the wait for its memory.
    if (member + 4 < states_.size()) prefetch(std::as_bytes(std::span(&states_[member + 4], 1)));
    if (member + 2 < states_.size()) prefetch(std::as_bytes(std::span(states_[member + 2].bulk.chains.row_before)));
    State& state = states_[member];
    softsim::step(model_, state, row(state.tick + 1), {job_->step_s(state.tick + 1), kernels_, false});
  }
}

void Troupe::change(std::size_t member, std::size_t part, bulk::Level to) {
  bulk::change_level(setting_of(model_, states_[member], false), part, to, bulk::Cause::event);
}

double Troupe::pop_of(std::size_t member, std::size_t part, bulk::Level to) const {
  State state = states_[member];
  bulk::change_level(setting_of(model_, state, false), part, to, bulk::Cause::event);
  return state.bulk.changes.back().pop_m;
}

void Troupe::note_inversions() {
  for (const State& state : states_) {
    for (std::size_t index = 0; index < model_.bulk.tissues.size(); ++index) {
      const bulk::tissue::Model& tissue = model_.bulk.tissues[index];
      if (swelling_of(tissue, state.bulk.tissues[index]).is_inverted) inverted_.insert(tissue.params.name);
    }
  }
}

void Troupe::warn_of_inversions(Json& warnings) const {
  for (const std::string& name : inverted_) {
    warnings.push_back(name + " turns inside out at the level fine, so errors from that motion are no guide");
  }
}

std::vector<double> Troupe::distances_m(Troupe& other, std::size_t member, std::size_t part) {
  const bulk::Part& own = model_.bulk.parts[part];
  const std::vector<Vec3> here = bulk::places_of(setting_of(model_, states_[member]), own);
  const std::vector<Vec3> there = bulk::places_of(setting_of(other.model_, other.states_[member]), own);
  std::vector<double> distances;
  for (std::size_t index = 0; index < here.size(); ++index) {
    if (own.kind != bulk::Part::Kind::tissue || model_.bulk.tissues[own.index].masses_kg[index] > 0) {
      distances.push_back(length(here[index] - there[index]));
    }
  }
  return distances;
}

}  // namespace softsim
