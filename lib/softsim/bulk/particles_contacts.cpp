// Particles against walls and one another (spec 18.4).
#include <algorithm>

#include "softsim/bulk/particles.hpp"
#include "softsim/solver/gaps.hpp"

namespace softsim::bulk::particles {
namespace {

constexpr int most_rounds = 16;
constexpr int most_looks = 8;
constexpr double touching_m = 1e-9;
constexpr double push_share = 0.2;  // Of an overlap, in one horizon.

class ContactRound {
 public:
  ContactRound(const Model& model, State& state, Scratch& scratch, double horizon_s, std::int64_t tick)
      : model_(&model), state_(&state), scratch_(&scratch), horizon_s_(horizon_s), tick_(tick) {}

  /// Returns whether anything was hit.
  bool take() {
    const std::vector<Troop>& troops = scratch_->troops;
    for (std::size_t one = 0; one < (model_->has_sizes ? troops.size() : 0); ++one) {
      for (std::size_t other = one; other < troops.size(); ++other) meet_troops(troops[one], troops[other]);
    }
    for (const Troop& troop : troops) {
      if (troop.kind != Troop::Kind::active) continue;
      for (std::size_t wall = 0; wall < model_->walls.size(); ++wall) meet_wall(troop, wall);
    }
    return has_hit_;
  }

 private:
  void meet_troops(const Troop& one, const Troop& other) {
    if (std::min(one.kind, other.kind) != Troop::Kind::active || one.radius_m + other.radius_m == 0) return;
    rig::Placed ball{.radius_m = other.radius_m};
    for (std::size_t a = one.first; a < one.end; ++a) {
      for (std::size_t b = std::max(other.first, a + 1); b < other.end; ++b) {
        ball.start = scratch_->bodies[b].position_m;
        strike(a, b, scratch_->bodies[b], [&](const Vec3& at_m) { return gaps::meet(ball, at_m, one.radius_m); });
      }
    }
  }

  void meet_wall(const Troop& troop, std::size_t wall) {
    const rig::Collider& collider = model_->params.walls[wall];
    const rig::Placed& placed = model_->walls[wall];
    const gaps::Box box{rig::frame_of(collider.rotation, placed.start), collider.size_m};
    for (std::size_t index = troop.first; index < troop.end; ++index) {
      const Vec3& position_m = scratch_->bodies[index].position_m;
      Body fixed;
      strike(index, scratch_->bodies.size() + wall, fixed, [&](const Vec3& at_m) {
        return placed.shape == rig::Shape::box ? gaps::meet(box, at_m, troop.radius_m)
                                               : gaps::meet(placed, at_m, troop.radius_m);
      });
      state_->ledger.terms[Ledger::walls].add_impulse(fixed.hit * -1, position_m);
    }
  }

  /// By Newton's method on the gap, which along a straight path to a convex shape never steps past a touch.
  template <typename Meet>
  [[nodiscard]] bool misses(const Vec3& from_m, const Vec3& closing_m_s, gaps::Meeting meeting,
                            const Meet& meet_at) const {
    double time_s = 0;
    for (int look = 0; look < most_looks && meeting.gap_m > touching_m; ++look) {
      time_s += meeting.gap_m / dot(closing_m_s, meeting.normal);
      meeting = meet_at(from_m - closing_m_s * time_s);
      const double speed_m_s = dot(closing_m_s, meeting.normal);
      if (speed_m_s <= 0 || meeting.gap_m > std::max(speed_m_s * (horizon_s_ - time_s), touching_m)) return true;
    }
    return false;
  }

  template <typename Meet>
  void strike(std::size_t index, std::size_t other, Body& b, const Meet& meet_at) {
    Body& a = scratch_->bodies[index];
    const gaps::Meeting meeting = meet_at(a.position_m);
    const Vec3 closing_m_s = (b.carried_m_s + b.velocity_m_s) - (a.carried_m_s + a.velocity_m_s);
    const double approach = dot(closing_m_s, meeting.normal);
    const double allowed = meeting.gap_m > 0
                               ? meeting.gap_m / horizon_s_
                               : std::max((meeting.gap_m * push_share) / horizon_s_, 0 - model_->params.bounce_m_s);
    state_->ledger.overlap_m = std::max(state_->ledger.overlap_m, -meeting.gap_m);
    if (!(approach > allowed + 1e-12) || misses(a.position_m, closing_m_s, meeting, meet_at)) return;
    const bool is_impact = tick_ > 0 && approach > model_->params.bounce_m_s;
    const double size =
        (is_impact ? approach * (1 + model_->params.restitution) : approach - allowed) / (a.weight + b.weight);
    const Vec3 impulse = meeting.normal * size;
    a.velocity_m_s = a.velocity_m_s + impulse * a.weight;
    b.velocity_m_s = b.velocity_m_s - impulse * b.weight;
    a.hit = a.hit + impulse;
    b.hit = b.hit - impulse;
    if (is_impact) {
      state_->impacts.push_back({tick_, index, other, approach, size});
      state_->ledger.early_m = std::max(state_->ledger.early_m, meeting.gap_m);
    }
    has_hit_ = true;
  }

  const Model* model_;
  State* state_;
  Scratch* scratch_;
  double horizon_s_;
  std::int64_t tick_;
  bool has_hit_ = false;
};

void book_contacts(Scratch& scratch, Ledger& ledger) {
  for (const Troop& troop : scratch.troops) {
    for (const Body& body : scratch.of(troop)) {
      if (troop.kind == Troop::Kind::frozen) {
        ledger.terms[Ledger::frozen].add_impulse(body.hit * -1, body.position_m);
        ledger.terms[Ledger::frozen].energy_j -= dot(body.hit, body.carried_m_s);
      }
      // The mean is from before the kick, so that a particle which lies on a wall does no work.
      ledger.terms[Ledger::contacts].energy_j +=
          dot(body.hit, body.carried_m_s + (body.before_m_s + body.velocity_m_s) * 0.5);
    }
  }
}

}  // namespace

void meet(const Model& model, State& state, Scratch& scratch, double horizon_s, std::int64_t tick) {
  int rounds = 0;
  while (rounds < most_rounds && ContactRound(model, state, scratch, horizon_s, tick).take()) ++rounds;
  if (rounds > 0) book_contacts(scratch, state.ledger);
}

}  // namespace softsim::bulk::particles
