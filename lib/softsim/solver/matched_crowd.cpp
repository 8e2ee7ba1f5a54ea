#include "softsim/solver/matched_crowd.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>

#include "softsim/solver/matched_scalar.hpp"

namespace softsim::matched {
namespace {

constexpr std::uint64_t all_asleep = 0x0101010101010101U * mark::asleep;

void put_spring(SpringPack& pack, std::size_t lane, const Spring& spring) {
  for (std::size_t branch = 0; branch < spring.branch.size(); ++branch) {
    pack.branch[branch].k[lane] = spring.branch[branch].k;
    pack.branch[branch].c[lane] = spring.branch[branch].c;
    pack.branch[branch].drag[lane] = spring.branch[branch].drag;
  }
  StatePack::put(pack.offset_m, lane, spring.offset_m);
  StatePack::put(pack.gravity_m_s2, lane, spring.gravity_m_s2);
  pack.clamp_m[lane] = spring.clamp_m;
  pack.sides[lane] = spring.sides;
}

/// What a kernel does, for one lane of the first pack.
bool step_lane(const Packs& packs, std::size_t lane, const Moment& moment, bool is_last) {
  StatePack& state = *packs.states;
  const scalar::Stages& step = scalar::stages(*packs.springs, *packs.responses, state.get(lane), moment,
                                              [lane](const Lanes& lanes) { return lanes[lane]; });
  state.set(lane, step.capped);
  if (step.hit_clamp) state.marks[lane] |= mark::clamped;
  if (step.hit_cap) state.marks[lane] |= mark::capped;
  if (is_last && !scalar::is_bounded(step.capped)) state.marks[lane] |= mark::grown;
  return has(state.marks[lane], mark::grown);
}

bool step_one_by_one(const Packs& packs, const Moment& moment, bool is_last) {
  bool has_grown = false;
  for (std::size_t point = 0; point < packs.points; ++point) {
    const std::size_t pack = point / pack_points;
    if (step_lane({packs.springs + pack, packs.responses + pack, packs.states + pack}, point % pack_points, moment,
                  is_last))
      has_grown = true;
  }
  return has_grown;
}

bool feels_medium(const Spring& spring) {
  return to_vec(spring.gravity_m_s2) != Vec3{} || std::ranges::max(spring.branch, {}, &Branch::drag).drag > 0;
}

std::size_t points_in(const Team& team, std::size_t pack) {
  return std::min(pack_points, team.members.size() - pack * pack_points);
}

}  // namespace

struct Crowd::TeamTick {
  const Team* team;
  const Arc* arc;
  std::span<StatePack> states;
  const ResponsePack* responses;  ///< Null if the step is not the usual one.
  std::int64_t count;
  bool turns;
  Kernel kernel;
};

Crowd::Crowd(std::vector<Member> members, double step_s, const Adaptive& adaptive, double cap_m_s)
    : members_(std::move(members)),
      places_(members_.size()),
      step_s_(step_s),
      least_adaptive_(adaptive.least),
      cap_m_s_(cap_m_s) {
  std::map<std::tuple<std::size_t, std::int64_t, bool, double>, Team> teams;
  for (std::size_t index = 0; index < members_.size(); ++index) {
    const auto& [spring, tracker, substeps] = members_[index];
    teams[{tracker, substeps, spring.turns, spring.least_steps_per_s}].members.push_back(index);
  }
  for (auto& [key, team] : teams) {
    team.first_pack = packs_;
    team.springs.resize((team.members.size() + pack_points - 1) / pack_points);
    packs_ += team.springs.size();
    for (std::size_t index = 0; index < team.members.size(); ++index) {
      put_spring(team.springs[index / pack_points], index % pack_points, members_[team.members[index]].spring);
      if (feels_medium(members_[team.members[index]].spring)) team.has_medium = true;
      places_[team.members[index]] = {team.first_pack + index / pack_points, index % pack_points};
    }
    const Member& first = members_[team.members[0]];
    for (std::int64_t asked = adaptive.least_for(first.substeps); asked <= adaptive.most_for(first.substeps); ++asked) {
      const double span_s = step_s / static_cast<double>(substeps_for(first.spring, asked, step_s));
      std::vector<ResponsePack>& packs = team.responses.emplace_back(team.springs.size());
      for (std::size_t pack = 0; pack < packs.size(); ++pack) packs[pack] = pack_responses(team, pack, span_s);
    }
    teams_.push_back(std::move(team));
  }
}

ResponsePack Crowd::pack_responses(const Team& team, std::size_t pack, double span_s) const {
  ResponsePack packed{};
  for (std::size_t lane = 0; lane < points_in(team, pack); ++lane) {
    const Responses all = responses(members_[team.members[pack * pack_points + lane]].spring, span_s);
    for (std::size_t branch = 0; branch < all.size(); ++branch) {
      for (std::size_t term = 0; term < all[branch].size(); ++term) packed[branch][term][lane] = all[branch][term];
    }
  }
  return packed;
}

State Crowd::read(const CrowdState& states, std::size_t member) const {
  const auto [pack, lane] = places_[member];
  return {states[pack].get(lane), states[pack].marks[lane]};
}

void Crowd::write(CrowdState& states, std::size_t member, const State& state) const {
  const auto [pack, lane] = places_[member];
  states[pack].set(lane, state.motion);
  states[pack].marks[lane] = state.marks;
}

// A tracker that moves wakes all of its points, so the kernel needs no mask.
bool Crowd::step_moving(const TeamTick& tick) const {
  const Team& team = *tick.team;
  const Kernel kernel = tick.kernel == nullptr ? step_one_by_one : tick.kernel;
  for (StatePack& state : tick.states) state.marks = {};
  const auto sub_steps = [&](const Packs& packs) {
    bool has_grown = false;
    for (std::int64_t index = 0; index < tick.count; ++index) {
      has_grown = kernel(packs, moment_of(*tick.arc, tick.turns, index, tick.count, cap_m_s_), index + 1 == tick.count);
    }
    return has_grown;
  };
  if (tick.responses != nullptr)
    return sub_steps({team.springs.data(), tick.responses, tick.states.data(), team.members.size(), team.has_medium});
  bool has_grown = false;
  for (std::size_t pack = 0; pack < team.springs.size(); ++pack) {
    const ResponsePack responses = pack_responses(team, pack, tick.arc->span_s(tick.count));
    has_grown |= sub_steps({&team.springs[pack], &responses, &tick.states[pack], points_in(team, pack)});
  }
  return has_grown;
}

// While a tracker is still, every sub-step has the same moment.
bool Crowd::step_still(const TeamTick& tick) const {
  const Team& team = *tick.team;
  std::optional<Moment> moment;
  std::optional<ResponsePack> unusual;
  bool has_grown = false;
  for (std::size_t pack = 0; pack < team.springs.size(); ++pack) {
    StatePack& state = tick.states[pack];
    if (std::bit_cast<std::uint64_t>(state.marks) == all_asleep) continue;
    if (!moment) moment = moment_of(*tick.arc, tick.turns, 0, tick.count, cap_m_s_);
    if (tick.responses == nullptr) unusual = pack_responses(team, pack, moment->span_s);
    const Packs packs{&team.springs[pack], unusual ? &*unusual : tick.responses + pack, &state};
    std::ranges::fill(std::span(state.marks).subspan(points_in(team, pack)), mark::asleep);
    for (std::size_t lane = 0; lane < pack_points; ++lane) {
      state.marks[lane] &= mark::asleep;
      if (state.marks[lane] != 0) continue;
      const Motion before = state.get(lane);
      for (std::int64_t left = tick.count; left > 0; --left) {
        has_grown |= step_lane(packs, lane, *moment, left == 1);
      }
      Motion motion = state.get(lane);
      if (settle(members_[team.members[pack * pack_points + lane]].spring, *moment, tick.arc->step_s, before,
                 has(state.marks[lane], mark::clamped), motion)) {
        state.set(lane, motion);
        state.marks[lane] |= mark::asleep;
      }
    }
  }
  return has_grown;
}

std::optional<Refusal> Crowd::step(CrowdState& states, const Tick& tick) const {
  std::optional<Refusal> first;
  const auto refuse = [&](const Refusal& found) { first = std::min(first.value_or(found), found); };
  for (const Team& team : teams_) {
    const auto& [spring, tracker, substeps] = members_[team.members[0]];
    const Arc& arc = tick.arcs[tracker];
    if (!is_in_range(arc.to)) {
      refuse({team.members[0], true});
      continue;
    }
    const bool is_adaptive = substeps == adaptive_substeps;
    const auto& responses =
        team.responses[is_adaptive ? static_cast<std::size_t>(tick.adaptive_count - least_adaptive_) : 0];
    const TeamTick work{&team,
                        &arc,
                        std::span(states).subspan(team.first_pack, team.springs.size()),
                        arc.step_s == step_s_ ? responses.data() : nullptr,
                        substeps_for(spring, is_adaptive ? tick.adaptive_count : substeps, arc.step_s),
                        spring.turns,
                        tick.kernel};
    if (!(arc.is_still ? step_still(work) : step_moving(work))) continue;
    for (const std::size_t member : team.members) {
      if (has(read(states, member).marks, mark::grown)) refuse({member, false});
    }
  }
  return first;
}

}  // namespace softsim::matched
