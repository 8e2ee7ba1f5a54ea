#include "softsim/probe/matched_ledger.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "softsim/probe/impulses.hpp"
#include "softsim/probe/ledger.hpp"
#include "softsim/solver/matched_scalar.hpp"

namespace softsim {
namespace {

using matched::to_vec;

/// Where each term stands in both lists. The last is the spring's momentum, and the energy of a change of branch.
enum MatchedTerm : std::uint8_t { by_kicks, by_anchor, by_gravity, by_damper, by_drag, by_clamp, by_rest, by_spring };

const matched::Branch& branch_at(const matched::Spring& spring, std::size_t axis, double offset) {
  return spring.branch[q8::branch_of(axis, offset < 0 ? -1 : 0)];
}

/// One tick's terms, worked out from the row before it.
class TickTerms {
 public:
  TickTerms(const matched::Spring& spring, const matched::Motion& before, double elastic)
      : spring_(&spring), motion_(before), offset_m_(to_vec(before.offset_m)), elastic_(elastic) {}

  /// A change that takes no time, along the present axes.
  void jump(MatchedTerm term, const matched::Motion& to) {
    const double elastic = elastic_energy(*spring_, axes_, to_vec(to.offset_m));
    momentum[term] = momentum[term] + (to_vec(to.velocity_m_s) - to_vec(motion_.velocity_m_s));
    energy[term] +=
        (kinetic_energy(to_vec(to.velocity_m_s)) - kinetic_energy(to_vec(motion_.velocity_m_s))) + (elastic - elastic_);
    offset_m_ = offset_m_ + (to_vec(to.offset_m) - to_vec(motion_.offset_m));
    motion_ = to;
    elastic_ = elastic;
  }

  void kick(const Vec3& velocity_m_s) {
    momentum[by_kicks] = velocity_m_s - to_vec(motion_.velocity_m_s);
    energy[by_kicks] = kinetic_energy(velocity_m_s) - kinetic_energy(to_vec(motion_.velocity_m_s));
    motion_.velocity_m_s = matched::to_triple(velocity_m_s);
  }

  /// Returns whether the clamp acted.
  bool substep(const matched::Responses& responses, const matched::Moment& moment) {
    const matched::scalar::Stages& stages = matched::scalar::stages(*spring_, responses, motion_, moment);
    axes_ = moment.axes;
    energy[by_spring] += elastic_energy(*spring_, axes_, to_vec(motion_.offset_m)) - elastic_;
    motion_ = stages.integrated;
    for (std::size_t axis = 0; axis < 3; ++axis) add_axis(stages, axis, moment.span_s);
    elastic_ = elastic_energy(*spring_, axes_, to_vec(motion_.offset_m));
    if (stages.hit_clamp || stages.hit_cap) jump(by_clamp, stages.capped);
    return stages.hit_clamp;
  }

  [[nodiscard]] const matched::Motion& motion() const { return motion_; }
  [[nodiscard]] const Vec3& offset_m() const { return offset_m_; }
  [[nodiscard]] const std::array<Vec3, 3>& axes() const { return axes_; }

  std::array<Vec3, matched_momentum_terms.size()> momentum{};
  std::array<double, matched_energy_terms.size()> energy{};
  double push_m_s = 0;  ///< The size of what drove it.

 private:
  void add_axis(const matched::scalar::Stages& stages, std::size_t axis, double span_s) {
    const matched::Phase& start = stages.start[axis];
    const matched::Drive& drive = stages.drive[axis];
    const matched::Branch* branch = &branch_at(*spring_, axis, start.offset);
    const auto book_switch = [&](const matched::Branch& next, double offset) {
      energy[by_spring] += (next.k - branch->k) * offset * offset / 2;
      branch = &next;
    };
    Impulses sums;
    const double unswitched = stages.unswitched.offset;
    if (axis == 1 && spring_->sides > 1 && (start.offset + unswitched < 0) != (start.offset < 0)) {
      const matched::Branch& other = branch_at(*spring_, axis, start.offset + unswitched);
      const matched::Switch placed = matched::place_switch(*branch, other, start, drive, unswitched, span_s);
      const matched::Phase reached{start.offset + placed.to_crossing.offset,
                                   start.velocity + placed.to_crossing.velocity};
      integrate(*branch, start, drive, placed.time_s, sums);
      book_switch(other, reached.offset);
      integrate(other, reached, placed.then, span_s - placed.time_s, sums);
    } else {
      integrate(*branch, start, drive, span_s, sums);
    }
    const double end = dot(axes_[axis], to_vec(motion_.offset_m));
    book_switch(branch_at(*spring_, axis, end), end);

    for (const auto& [term, force] : {std::pair(by_anchor, &ByForce::anchor),
                                      {by_gravity, &ByForce::gravity},
                                      {by_damper, &ByForce::damper},
                                      {by_drag, &ByForce::drag}}) {
      momentum[term] = momentum[term] + axes_[axis] * (sums.momentum.*force);
      energy[term] += sums.work.*force;
    }
    momentum[by_spring] = momentum[by_spring] + axes_[axis] * sums.spring;
    offset_m_ = offset_m_ + axes_[axis] * sums.travel;
    push_m_s += (std::abs(drive.gravity) + std::abs(drive.acceleration) + std::abs(drive.jerk) * span_s +
                 branch->drag * std::abs(drive.velocity)) *
                span_s;
  }

  const matched::Spring* spring_;
  matched::Motion motion_;  ///< As the solver has it.
  Vec3 offset_m_;           ///< As the terms have it.
  double elastic_;
  std::array<Vec3, 3> axes_{};
};

TickTerms terms_of(const matched::Spring& spring, const MatchedTick& tick, double elastic) {
  TickTerms terms(spring, tick.before.motion, elastic);
  if (tick.is_reseated) terms.jump(by_rest, {});
  terms.kick(tick.kicked_m_s);
  const matched::Motion start = terms.motion();
  bool is_clamped = false;
  matched::Moment moment;
  for (std::int64_t index = 0; index < tick.count; ++index) {
    moment = matched::moment_of(*tick.arc, spring.turns, tick.arc->is_still ? 0 : index, tick.count, tick.cap_m_s);
    if (terms.substep(*tick.responses, moment)) is_clamped = true;
  }
  if (matched::Motion end = terms.motion();
      tick.arc->is_still && matched::settle(spring, moment, tick.arc->step_s, start, is_clamped, end)) {
    terms.jump(by_rest, end);
  }
  return terms;
}

}  // namespace

double elastic_energy(const matched::Spring& spring, const std::array<Vec3, 3>& axes, const Vec3& offset_m) {
  double twice = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double offset = dot(axes[axis], offset_m);
    twice += branch_at(spring, axis, offset).k * offset * offset;
  }
  return twice / 2;
}

void MatchedLedger::add(const matched::Spring& spring, const MatchedTick& tick) {
  const auto judge = [&](Miss miss, double share) {
    worst_share = std::max(worst_share, share);
    if (share <= matched_tolerance || !closes()) return;
    first_miss = miss;
    first_miss_tick = tick.tick;
  };
  const Vec3 x0 = to_vec(tick.before.motion.offset_m);
  const Vec3 u0 = to_vec(tick.before.motion.velocity_m_s);
  const Vec3 x1 = to_vec(tick.after.motion.offset_m);
  const Vec3 u1 = to_vec(tick.after.motion.velocity_m_s);
  if (has(tick.before.marks, mark::asleep) && tick.arc->is_still && !tick.is_kicked && !tick.is_reseated) {
    judge(Miss::offset, x0 == x1 ? 0 : 1);
    judge(Miss::velocity, u0 == u1 ? 0 : 1);
    return;
  }
  const double span_s = tick.arc->span_s(tick.count);
  if (!std::ranges::all_of(spring.branch, [&](const matched::Branch& each) { return can_integrate(each, span_s); })) {
    judge(Miss::stiffness, 1);
    return;
  }

  const TickTerms terms = terms_of(spring, tick, elastic_j_kg);
  const double elastic = elastic_energy(spring, terms.axes(), x1);
  const double gained = (kinetic_energy(u1) - kinetic_energy(u0)) + (elastic - elastic_j_kg);
  for (std::size_t term = 0; term < momentum_m_s.size(); ++term) {
    momentum_m_s[term] = momentum_m_s[term] + terms.momentum[term];
    energy_j_kg[term] += terms.energy[term];
  }
  momentum_change_m_s = momentum_change_m_s + (u1 - u0);
  energy_change_j_kg += gained;
  elastic_j_kg = elastic;

  const double omega = std::sqrt(std::ranges::max(spring.branch, {}, &matched::Branch::k).k);
  // The floor is for a motion that has decayed to where its square underflows.
  const double size_m_s = length(u0) + length(tick.kicked_m_s) + omega * length(x0) + terms.push_m_s + 1e-100;
  judge(Miss::offset, length(x1 - terms.offset_m()) / (length(x0) + size_m_s * tick.arc->step_s));
  judge(Miss::velocity, length(std::accumulate(terms.momentum.begin(), terms.momentum.end(), u0 - u1)) / size_m_s);
  judge(Miss::energy,
        std::abs(std::accumulate(terms.energy.begin(), terms.energy.end(), -gained)) / (size_m_s * size_m_s));
}

Json to_json(const MatchedLedger& ledger) {
  constexpr std::array<std::string_view, 5> misses{"", "offset_m", "velocity_m_s", "energy_j_kg", "stiffness"};
  std::array<std::array<double, 3>, matched_momentum_terms.size()> momentum{};
  std::ranges::transform(ledger.momentum_m_s, momentum.begin(), [](const Vec3& v) { return to_array(v); });
  const Vec3 momentum_sum = std::accumulate(ledger.momentum_m_s.begin(), ledger.momentum_m_s.end(), Vec3{});
  const double energy_sum = std::accumulate(ledger.energy_j_kg.begin(), ledger.energy_j_kg.end(), 0.0);
  const Json miss{{"tick", ledger.first_miss_tick}, {"field", misses[static_cast<std::size_t>(ledger.first_miss)]}};
  return {{"closes", ledger.closes()},
          {"momentum_m_s", by_name(matched_momentum_terms, momentum)},
          {"momentum_change_m_s", to_array(ledger.momentum_change_m_s)},
          {"momentum_residual_m_s", to_array(ledger.momentum_change_m_s - momentum_sum)},
          {"energy_j_kg", by_name(matched_energy_terms, ledger.energy_j_kg)},
          {"energy_change_j_kg", ledger.energy_change_j_kg},
          {"energy_residual_j_kg", ledger.energy_change_j_kg - energy_sum},
          {"worst_share", ledger.worst_share},
          {"tolerance_share", matched_tolerance},
          {"first_imbalance", ledger.closes() ? Json() : miss}};
}

}  // namespace softsim
