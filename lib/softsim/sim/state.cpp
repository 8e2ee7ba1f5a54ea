#include "softsim/sim/state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "softsim/core/error.hpp"
#include "softsim/core/hash.hpp"
#include "softsim/core/text.hpp"
#include "softsim/sim/q8_tick.hpp"

namespace softsim {
namespace {

void require_no_fault(q8::Fault fault, std::int64_t tick, const Point& point) {
  if (fault != q8::Fault::none) q8::refuse(fault, tick, in_quotes(point.name));
}

[[noreturn]] void refuse_matched(bool is_of_anchor, std::int64_t tick, const std::string& name,
                                 std::string_view noun = "point") {
  const std::string place = fmt::format("tick {}, {} {}", tick, noun, in_quotes(name));
  if (is_of_anchor) {
    throw Error(place, "the anchor is more than 1e12 m from the origin, or its rotation is not one",
                "Check the input at that tick, and its units");
  }
  throw Error(place, "the motion has grown past 1e50 m", "Give it more damping, or a clamp");
}

/// Spec 13.7.
void require_rig_in_range(const Model& model, std::span<const Pose> poses, std::int64_t tick) {
  const rig::Layout& layout = model.chains.layout;
  if (std::ranges::all_of(layout.trackers, [&](std::size_t each) { return matched::is_in_range(poses[each]); })) return;
  std::size_t node = 0;
  while (layout.mounts[node].tracker == rig::none || matched::is_in_range(poses[layout.mounts[node].tracker])) ++node;
  refuse_matched(true, tick, layout.rig.nodes[node].name, "node");
}

void step_chains(const Model& model, State& state, std::span<const Pose> poses, const Pace& pace) {
  require_rig_in_range(model, poses, state.tick);
  const bulk::chain_levels::Rigging rigging = setting_of(model, state).rigging();
  for (const Reseat& each : model.reseats_in(state.tick, state.tick)) {
    chains::reseat(model.chains, state.chains, each.tracker, poses);
    if (model.bulk.has_levels()) bulk::chain_levels::reseat(rigging, each.tracker, poses);
  }
  if (model.bulk.has_levels()) {
    bulk::chain_levels::step(rigging, poses, state.last_step_s, state.tick, pace.kernels.vrm);
  } else {
    chains::step(model.chains, state.chains, poses, state.last_step_s, state.tick, pace.kernels.vrm);
  }
}

void step_bulk(const Model& model, State& state, std::span<const Pose> poses, const Pace& pace) {
  for (const Reseat& each : model.reseats_in(state.tick, state.tick)) {
    bulk::reseat(model.bulk, state.bulk, each.tracker, poses[each.tracker]);
  }
  const bulk::Setting setting = setting_of(model, state, pace.keeps_books);
  if (const std::string* const name = bulk::step(setting, poses)) {
    throw Error(fmt::format("tick {}, part {}", state.tick, in_quotes(*name)), "the motion has grown past 1e50 m",
                "Take more sub-steps, or check the input at that tick");
  }
  if (model.bulk.chooses_levels) bulk::choose_levels(setting, poses);
}

void reseat(const Model& model, State& state, std::span<const Pose> poses) {
  const std::int64_t tick = state.tick + 1;
  const std::span<const Reseat> reseats = model.reseats_in(tick, tick);
  if (reseats.empty()) return;
  for (const Reseat& each : model.has_paths ? reseats : std::span<const Reseat>()) {
    state.paths[each.tracker] = {poses[each.tracker]};
  }
  for (std::size_t index = 0; index < model.points.size(); ++index) {
    const Point& point = model.points[index];
    if (!model.is_reseated(index, tick)) continue;
    if (point.is_matched()) {
      model.crowd.write(state.crowd, point.slot, {});
    } else {
      state.points[point.slot] = {anchor_of(model, point, poses, state.points), {}};
      state.marks[point.slot] = 0;
    }
  }
}

/// Spec 11.3.
std::int64_t adaptive_count(const Model& model, const State& state, std::span<const Pose> poses) {
  std::int64_t active = 0;
  double most_square = 0;
  for (const Point& point : model.points) {
    if (!point.is_adaptive()) continue;
    const Arc& arc = state.arcs[point.tracker];
    Vec3 own;
    if (point.is_matched()) {
      const matched::State now = model.crowd.read(state.crowd, point.slot);
      if (arc.is_still && has(now.marks, mark::asleep)) continue;
      own = matched::to_vec(now.motion.velocity_m_s) * arc.step_s;
    } else {
      if (arc.is_still && state.points[point.slot].rests_on(anchor_of(model, point, poses, state.points))) continue;
      own = to_m(state.points[point.slot].velocity, model.unit_m);
    }
    ++active;
    const Vec3 carried = arc.slope.at(point.offset_m.value_or(Vec3{})) * arc.step_s;
    most_square = std::max({most_square, dot(carried, carried), dot(own, own)});
  }
  return model.adaptive.count(active, std::sqrt(most_square));
}

/// Those that come before the point `end`.
void step_q8_points(const Model& model, State& state, std::span<const Pose> poses, std::size_t end) {
  state.waypoints.forget();
  for (std::size_t slot = 0; slot < model.q8_points.size() && model.q8_points[slot] < end; ++slot) {
    const Point& point = model.points[model.q8_points[slot]];
    const Arc* const arc = model.has_paths ? &state.arcs[point.tracker] : nullptr;
    if (arc != nullptr && arc->is_still && !point.parent_slot && has(state.marks[slot], mark::asleep)) {
      state.marks[slot] = mark::asleep;
      continue;
    }
    const std::int64_t count = point.count(state.adaptive_count);
    const q8::Q8Vec anchor = anchor_of(model, point, poses, state.points);
    if (point.parent_slot && model.is_reseated(model.q8_points[slot], state.tick)) state.points[slot].position = anchor;
    const Q8Outcome outcome = step_q8(model, point, spring_of(model, point, count), count, arc, anchor,
                                      state.points[slot], state.waypoints, [](const Q8Substep& /*substep*/) {});
    require_no_fault(outcome.fault, state.tick, point);
    state.marks[slot] = outcome.marks | (state.points[slot].rests_on(anchor) ? mark::asleep : 0);
  }
}

double step_of(const Model& model, const Pace& pace) { return pace.step_s > 0 ? pace.step_s : model.step_s(); }

void add_reals(Fnv1a& hash, std::initializer_list<double> reals) {
  for (const double real : reals) hash.add_word(std::bit_cast<std::int64_t>(real));
}

}  // namespace

State seat(const Model& model, std::span<const Pose> input) {
  State state{.points = std::vector<q8::State>(model.q8_points.size()),
              .crowd = model.crowd.seated(),
              .last_step_s = model.step_s(),
              .marks = std::vector<Marks>(model.q8_points.size())};
  if (model.has_vr_body()) vr::seat(model.vr, model.chains.layout, state.vr, state.vr_scratch, input);
  const std::span<const Pose> poses = poses_in(model, state, input);
  for (const Pose& pose : model.has_paths ? poses : std::span<const Pose>()) state.paths.push_back({pose});
  state.arcs.resize(state.paths.size());
  for (const Point& point : model.points) {
    if (!point.is_matched()) {
      require_no_fault(q8::seat(state.points[point.slot], anchor_of(model, point, poses, state.points)), 0, point);
    } else if (!matched::is_in_range(poses[point.tracker])) {
      refuse_matched(true, 0, point.name);
    }
  }
  if (model.has_rig()) {
    require_rig_in_range(model, poses, 0);
    chains::seat(model.chains, state.chains, poses);
    state.chains.strands.last_step_s = model.step_s();
  }
  bulk::seat(setting_of(model, state), poses);
  if (model.bulk.chooses_levels) bulk::choose_levels(setting_of(model, state), poses);
  return state;
}

bulk::Setting setting_of(const Model& model, State& state, bool keeps_books) {
  return {&model.bulk, &state.bulk, &model.chains, &state.chains, state.last_step_s, state.tick, keeps_books};
}

void apply_kick(const Model& model, const Kick& kick, State& state, std::span<const Pose> poses) {
  for (std::size_t index = kick.first_point; index < kick.end_point; ++index) {
    const Point& point = model.points[index];
    if (point.is_matched()) {
      matched::Motion motion = model.crowd.read(state.crowd, point.slot).motion;
      motion.velocity_m_s =
          matched::to_triple(matched::to_vec(motion.velocity_m_s) + kick.velocity_at(poses[point.tracker]));
      model.crowd.write(state.crowd, point.slot, {motion});
    } else {
      require_no_fault(q8::kick(state.points[point.slot], kick.velocity), kick.tick, point);
      state.marks[point.slot] = 0;
    }
  }
}

void start_tick(const Model& model, State& state, std::span<const Pose> poses) {
  reseat(model, state, poses);
  for (const Kick& kick : model.kicks_in(state.tick + 1, state.tick + 1)) apply_kick(model, kick, state, poses);
}

void finish_tick(const Model& model, State& state, std::span<const Pose> poses, const Pace& pace) {
  ++state.tick;
  const double step_s = step_of(model, pace);
  for (std::size_t tracker = 0; tracker < state.paths.size(); ++tracker) {
    state.arcs[tracker] = extend(state.paths[tracker], poses[tracker], step_s, state.last_step_s);
  }
  state.last_step_s = step_s;
  if (model.is_adaptive) state.adaptive_count = adaptive_count(model, state, poses);
  const std::optional<matched::Refusal> refusal =
      model.crowd.step(state.crowd, {state.arcs, state.adaptive_count, pace.kernels.matched});
  const std::size_t refused = refusal ? model.matched_points[refusal->member] : model.points.size();
  step_q8_points(model, state, poses, refused);
  if (refusal) refuse_matched(refusal->is_of_anchor, state.tick, model.points[refused].name);
  if (model.has_rig()) step_chains(model, state, poses, pace);
  if (model.has_bulk()) step_bulk(model, state, poses, pace);
}

std::span<const Pose> step_vr_body(const Model& model, State& state, std::span<const Pose> input, const Pace& pace) {
  if (!model.has_vr_body()) return input;
  const std::int64_t tick = state.tick + 1;
  std::vector<std::size_t>& reseated = state.vr_scratch.reseated;
  reseated.clear();
  for (const Reseat& each : model.reseats_in(tick, tick)) reseated.push_back(each.tracker);
  vr::step({model.vr, model.chains.layout, state.vr, state.vr_scratch, input, step_of(model, pace), tick});
  return state.vr.row;
}

void step(const Model& model, State& state, std::span<const Pose> input, const Pace& pace) {
  const std::span<const Pose> poses = step_vr_body(model, state, input, pace);
  start_tick(model, state, poses);
  finish_tick(model, state, poses, pace);
}

Place place_in(const Model& model, const State& state, std::size_t point, std::span<const Pose> poses) {
  const Point& part = model.points[point];
  if (!part.is_matched()) {
    return {to_m(anchor_of(model, part, poses, state.points), model.unit_m),
            to_m(state.points[part.slot].position, model.unit_m), state.marks[part.slot]};
  }
  const Vec3 anchor_m = anchor_m_of(model, part, poses);
  const matched::State now = model.crowd.read(state.crowd, part.slot);
  return {anchor_m, anchor_m + matched::to_vec(now.motion.offset_m), now.marks};
}

std::uint64_t state_hash(const Hashed& row) {
  Fnv1a hash;
  hash.add_word(row.tick);
  for (const q8::State& point : row.points) {
    for (const q8::Q8 word : point.position) hash.add_word(word);
    for (const q8::Q8 word : point.velocity) hash.add_word(word);
  }
  for (const auto& [motion, marks] : row.matched) {
    const auto& [x, u] = motion;
    add_reals(hash, {x.x, x.y, x.z, u.x, u.y, u.z});
    hash.add_word(has(marks, mark::asleep) ? 1 : 0);
  }
  for (const auto& [pose, slope, tangent] : row.paths) {
    const auto& [p, q] = pose;
    add_reals(hash, {p.x, p.y, p.z, q.x, q.y, q.z, q.w});
    for (const Vec3& v : {slope.origin, slope.x, slope.y, slope.z, tangent.origin, tangent.x, tangent.y, tangent.z}) {
      add_reals(hash, {v.x, v.y, v.z});
    }
  }
  if (!row.paths.empty()) add_reals(hash, {row.last_step_s});
  for (const double real : row.chains) add_reals(hash, {real});
  if (row.vr != nullptr) vr::for_each_real(*row.vr_model, *row.vr, [&](double real) { add_reals(hash, {real}); });
  if (row.bulk != nullptr)
    bulk::for_each_real(*row.bulk_model, *row.bulk, [&](double real) { add_reals(hash, {real}); });
  return hash.value();
}

std::uint64_t state_hash(const Model& model, const State& state) {
  std::vector<matched::State> members(model.matched_points.size());
  for (std::size_t slot = 0; slot < members.size(); ++slot) members[slot] = model.crowd.read(state.crowd, slot);
  return state_hash({state.tick, state.points, members, state.paths, state.last_step_s,
                     chains::reals_of(model.chains, state.chains), &model.vr, model.has_vr_body() ? &state.vr : nullptr,
                     &model.bulk, &state.bulk});
}

}  // namespace softsim
