// The particles' tick (spec 18.3).
#include <algorithm>
#include <cmath>

#include "softsim/bulk/particles.hpp"

namespace softsim::bulk::particles {
namespace {

using Kind = Troop::Kind;

class Leapfrog {
 public:
  Leapfrog(const Model& model, State& state, Scratch& scratch, double step_s)
      : model_(&model), state_(&state), scratch_(&scratch), step_s_(step_s) {}

  void muster(std::span<const Pose> poses) {
    scratch_->bodies.resize(model_->masses_kg.size());
    scratch_->troops.resize(model_->spans.size());
    for (std::size_t group = 0; group < model_->spans.size(); ++group) muster(group, poses);
  }

  void take_substep(std::int64_t index, std::int64_t tick) {
    const auto count = static_cast<double>(model_->params.substeps);
    const double span_s = step_s_ / count;
    place_passive(static_cast<double>(index) / count);
    mark_velocities();
    meet(*model_, *state_, *scratch_, span_s, tick);
    drift(span_s * 0.5);
    place_passive((static_cast<double>(index) + 0.5) / count);
    mark_velocities();
    find_pulls(span_s);
    kick(span_s);
    meet(*model_, *state_, *scratch_, span_s * 0.5, 0);
    drift(span_s * 0.5);
  }

  /// Returns whether its motion is still in range.
  bool dismiss(std::size_t group, std::span<const Pose> poses) {
    const Span& span = model_->spans[group];
    const Troop& troop = scratch_->troops[group];
    GroupState& own = state_->groups[group];
    if (troop.kind == Kind::coarse) place_coarse(group, 1);
    bool is_in_range = true;
    for (std::size_t index = span.first; index < span.end; ++index) {
      const Body& body = scratch_->bodies[std::min(index, troop.end - 1)];
      state_->positions_m[index] = troop.kind == Kind::frozen ? end_of(group, index, poses) : body.position_m;
      state_->velocities_m_s[index] = troop.kind == Kind::active ? body.velocity_m_s : body.carried_m_s;
      if (!is_bounded(state_->positions_m[index], state_->velocities_m_s[index])) is_in_range = false;
      if (troop.kind != Kind::coarse) continue;
      state_->fits[index].owed_m = body.owed_m;
      state_->fits[index].owed_m_s = body.velocity_m_s;
    }
    if (own.level == Level::collapsed) {
      own.summary.center_m = state_->positions_m[span.first];
      own.summary.velocity_m_s = state_->velocities_m_s[span.first];
    }
    own.refit_pop_m = 0;
    if (troop.kind == Kind::coarse) age(group);
    return is_in_range;
  }

 private:
  [[nodiscard]] Vec3 end_of(std::size_t group, std::size_t index, std::span<const Pose> poses) const {
    const Span& span = model_->spans[group];
    if (span.tracker == none) return state_->positions_m[index];
    const Pose& pose = poses[span.tracker];
    return pose.position_m + rotate(pose.rotation, model_->params.groups[group].positions_m[index - span.first]);
  }

  void muster(std::size_t group, std::span<const Pose> poses) {
    const Span& span = model_->spans[group];
    const Group& params = model_->params.groups[group];
    const Level level = state_->groups[group].level;
    Troop& troop = scratch_->troops[group] = {span.first, level == Level::collapsed ? span.first + 1 : span.end,
                                              params.is_frozen ? Kind::frozen : Kind::active, params.radius_m};
    if (level == Level::coarse) {
      troop.kind = Kind::coarse;
      state_->ledger.has_coarse = true;
    }
    for (std::size_t index = troop.first; index < troop.end; ++index) {
      const double mass_kg = level == Level::collapsed ? span.mass_kg : model_->masses_kg[index];
      Body& body = scratch_->bodies[index] = {
          .position_m = state_->positions_m[index], .mass_kg = mass_kg, .weight = params.is_frozen ? 0 : 1 / mass_kg};
      if (troop.kind == Kind::active) {
        body.velocity_m_s = state_->velocities_m_s[index];
      } else if (troop.kind == Kind::frozen) {
        body.carried_m_s = (end_of(group, index, poses) - body.position_m) * (1 / step_s_);
      } else {
        body.velocity_m_s = state_->fits[index].owed_m_s;
        body.owed_m = state_->fits[index].owed_m;
      }
    }
  }

  void place_coarse(std::size_t group, double share) {
    read_fits(model_->spans[group].of(state_->fits),
              (static_cast<double>(state_->groups[group].age) + share) / window_ticks,
              scratch_->of(scratch_->troops[group]));
  }

  /// `share` is that of the tick which has passed.
  void place_passive(double share) {
    for (std::size_t group = 0; group < scratch_->troops.size(); ++group) {
      const Troop& troop = scratch_->troops[group];
      if (troop.kind == Kind::coarse) place_coarse(group, share);
      if (troop.kind != Kind::frozen) continue;
      for (std::size_t index = troop.first; index < troop.end; ++index) {
        Body& body = scratch_->bodies[index];
        body.position_m = state_->positions_m[index] + body.carried_m_s * (share * step_s_);
      }
    }
  }

  void mark_velocities() {
    for (const Troop& troop : scratch_->troops) {
      for (Body& body : scratch_->of(troop)) {
        body.before_m_s = body.velocity_m_s;
        body.pulled = body.hit = {};
      }
    }
  }

  void drift(double span_s) {
    for (const Troop& troop : scratch_->troops) {
      for (Body& body : scratch_->of(troop)) {
        Vec3& moved = troop.kind == Kind::active ? body.position_m : body.owed_m;
        moved = moved + body.velocity_m_s * span_s;
      }
    }
  }

  [[nodiscard]] Body as_one(std::size_t group) const {
    Vec3 moment;
    for (const Body& body : scratch_->of(scratch_->troops[group])) moment = moment + body.position_m * body.mass_kg;
    const double mass_kg = model_->spans[group].mass_kg;
    return {.position_m = moment * (1 / mass_kg), .mass_kg = mass_kg};
  }

  void attract_centers(std::size_t one, std::size_t other, double span_s) {
    std::array pair{as_one(one), as_one(other)};
    attract(model_->params, pair, pair, span_s);
    for (const auto& [group, whole] : {std::pair(one, pair[0]), {other, pair[1]}}) {
      for (Body& body : scratch_->of(scratch_->troops[group])) {
        body.pulled = body.pulled + whole.pulled * (body.mass_kg / whole.mass_kg);
      }
    }
  }

  void attract_groups(std::size_t one, std::size_t other, double span_s) {
    const Troop& a = scratch_->troops[one];
    const Troop& b = scratch_->troops[other];
    if (std::min(a.kind, b.kind) == Kind::active) {
      attract(model_->params, scratch_->of(a), scratch_->of(b), span_s);
    } else if (one != other && std::min(a.kind, b.kind) == Kind::coarse) {
      attract_centers(one, other, span_s);
    }
  }

  void find_pulls(double span_s) {
    const std::size_t groups = model_->params.attraction_n_m2_kg2 > 0 ? scratch_->troops.size() : 0;
    for (std::size_t one = 0; one < groups; ++one) {
      for (std::size_t other = one; other < groups; ++other) attract_groups(one, other, span_s);
    }
    for (const Spring& spring : model_->params.springs) {
      const auto [a, b] = spring.ends;
      const std::size_t group = model_->group_of[a];
      if (group == model_->group_of[b] && scratch_->troops[group].kind == Kind::coarse) continue;
      pull(spring, scratch_->bodies[a], scratch_->bodies[b], span_s);
    }
  }

  void kick(double span_s) {
    const Vec3 fall = model_->params.gravity_m_s2 * span_s;
    std::array<Totals, 4>& terms = state_->ledger.terms;
    for (const Troop& troop : scratch_->troops) {
      for (Body& body : scratch_->of(troop)) {
        if (troop.kind == Kind::frozen) {
          terms[Ledger::frozen].add_impulse(body.pulled * -1, body.position_m);
          terms[Ledger::frozen].energy_j -= dot(body.pulled, body.carried_m_s);
          continue;
        }
        terms[Ledger::gravity].add_impulse(fall * body.mass_kg, body.position_m);
        const Vec3 gained = body.pulled * body.weight;
        body.velocity_m_s = body.velocity_m_s + (troop.kind == Kind::active ? gained + fall : gained);
      }
    }
  }

  void age(std::size_t group) {
    double most = 0;
    for (const Fit& each : model_->spans[group].of(state_->fits)) most = std::max(most, length(each.owed_m));
    if (++state_->groups[group].age < window_ticks && !(most > model_->coarsening.drift_m)) return;
    state_->groups[group].refit_pop_m = most;
    settle(*model_, *state_, group);
    fit(*model_, *state_, group, step_s_);
  }

  const Model* model_;
  State* state_;
  Scratch* scratch_;
  double step_s_;
};

}  // namespace

void attract(const Params& params, std::span<Body> bodies, std::span<Body> others, double span_s) {
  const double strength = params.attraction_n_m2_kg2 * span_s;
  const double softness = params.softening_m * params.softening_m;
  for (std::size_t index = 0; index < bodies.size(); ++index) {
    const Vec3 position_m = bodies[index].position_m;
    const double own = strength * bodies[index].mass_kg;
    Vec3 sum = bodies[index].pulled;
    for (Body& other : others.subspan(bodies.data() == others.data() ? index + 1 : 0)) {
      const Vec3 apart = other.position_m - position_m;
      const double square = dot(apart, apart) + softness;
      const Vec3 impulse = apart * ((own * other.mass_kg) / (square * std::sqrt(square)));
      sum = sum + impulse;
      other.pulled = other.pulled - impulse;
    }
    bodies[index].pulled = sum;
  }
}

void pull(const Spring& spring, Body& a, Body& b, double span_s) {
  const Vec3 apart = b.position_m - a.position_m;
  const Vec3 impulse = rig::unit(apart, {}) * ((spring.stiffness_n_m * span_s) * (length(apart) - spring.rest_m));
  a.pulled = a.pulled + impulse;
  b.pulled = b.pulled - impulse;
}

std::size_t step(const Model& model, State& state, Scratch& scratch, std::span<const Pose> poses, double step_s,
                 std::int64_t tick) {
  state.impacts.clear();
  state.ledger = {};
  Leapfrog leapfrog(model, state, scratch, step_s);
  leapfrog.muster(poses);
  for (std::int64_t index = 0; index < model.params.substeps; ++index) leapfrog.take_substep(index, tick);
  for (std::size_t group = 0; group < model.spans.size(); ++group) {
    if (!leapfrog.dismiss(group, poses)) return group;
  }
  return none;
}

}  // namespace softsim::bulk::particles
