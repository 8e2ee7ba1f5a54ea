#include "softsim/vr/step.hpp"

#include <algorithm>
#include <numbers>

#include "softsim/solver/matched.hpp"

namespace softsim::vr {
namespace {

void make_room(const Model& model, const rig::Layout& layout, Scratch& scratch) {
  const std::size_t bodies = model.bodies.size();
  scratch = {.bodies = std::vector<Scratch::OfBody>(model.parts.size()),
             .placed = std::vector<Placed>(model.parts.size()),
             .groups = std::vector<Group>(bodies + 1),
             .pairs = std::vector<Scratch::OfPair>(model.pairs.size()),
             .world = std::vector<rig::Frame>(layout.world() + 1, rig::identity),
             .rotations = std::vector<Quat>(layout.world() + 1)};
  std::ranges::copy(model.placed_obstacles, std::span(scratch.placed).subspan(bodies).begin());
  for (std::size_t part = 0; part < model.parts.size(); ++part) scratch.group_of.push_back(std::min(part, bodies));
}

/// These give a tick the poles of the continuous spring, however long it is.
void fit_springs(const Tick& tick) {
  const double h = tick.scratch.step_s = tick.step_s;
  for (const std::size_t chaser : tick.model.chasers) {
    const Drive& drive = tick.model.bodies[chaser].drive;
    const double omega = (2 * std::numbers::pi) * drive.frequency_hz;
    const double k = omega * omega;
    const double c = (2 * drive.zeta) * omega;
    const matched::Response r = matched::response({k, c}, h);
    tick.scratch.bodies[chaser].keep = math::exp(-(c * h));
    tick.scratch.bodies[chaser].pull_per_s = (k * (r[1] * (k * r[1] + c * r[0]) + r[0] * r[0])) / h;
  }
}

void find_targets(const Tick& tick) {
  const Model& model = tick.model;
  std::vector<Scratch::OfBody>& bodies = tick.scratch.bodies;
  tick.state.row.assign(tick.input.begin(), tick.input.end());
  tick.state.head = head_of(tick);
  override_avatar(tick);
  for (std::size_t hand = 0; hand < model.hands(); ++hand) bodies[hand].target = target_of_hand(tick, hand);
  for (const std::size_t pad : model.pads) bodies[pad].target = target_of_pad(tick, pad);
  if (model.params.has_torso) bodies[model.torso()].target = target_of_torso(tick);
}

void pose_row(const Tick& tick) {
  const Model& model = tick.model;
  State& state = tick.state;
  pose_arms(tick);
  pose_avatar(tick);
  if (model.head_tracker != none) state.row[model.head_tracker] = state.head;
  for (std::size_t index = 0; index < model.bodies.size(); ++index) {
    const Body& body = model.bodies[index];
    if (body.tracker != none && body.role != Role::pad) state.row[body.tracker] = state.bodies[index].pose;
  }
}

void seat_prop(const Model& model, State& state, std::size_t index) {
  const Prop& prop = model.params.props[index];
  BodyState& body = state.bodies[model.props[index]];
  body = {model.parts[model.props[index]].pose, prop.velocity_m_s, prop.spin_rad_s};
  for (std::size_t hand = 0; hand < model.hands(); ++hand) {
    if (prop.held_by != model.parts[hand].name) continue;
    body.pose = put(state.bodies[hand].pose, body.pose);
    state.hands[hand].holds = static_cast<double>(index);
  }
}

}  // namespace

void seat(const Model& model, const rig::Layout& layout, State& state, Scratch& scratch, std::span<const Pose> input) {
  make_room(model, layout, scratch);
  state = {.bodies = std::vector<BodyState>(model.bodies.size()), .standings = std::vector<double>(model.pairs.size())};
  const Tick tick{model, layout, state, scratch, input};
  seat_play_space(tick);
  find_targets(tick);
  for (const std::size_t chaser : model.chasers) {
    state.bodies[chaser].pose = state.bodies[chaser].target = scratch.bodies[chaser].target;
  }
  for (std::size_t prop = 0; prop < model.props.size(); ++prop) seat_prop(model, state, prop);
  pose_row(tick);
}

void step(Tick tick) {
  State& state = tick.state;
  state.events.clear();
  state.ledger = {};
  state.is_unswept = false;
  if (tick.scratch.step_s != tick.step_s) fit_springs(tick);
  for (Scratch::OfBody& body : tick.scratch.bodies) {
    body.is_fresh = body.is_falling = body.is_supported = false;
    body.pushed_n_s = body.steered_m_s = body.steered_rad_s = {};
  }
  tick.has_weld = tick.number == 1;
  for (const std::size_t body : tick.model.steered) tick.scratch.bodies[body].is_fresh = tick.number == 1;
  move_play_space(tick);
  find_targets(tick);
  settle_grips(tick);
  move_bodies(tick);
  for (const std::size_t chaser : tick.model.chasers) {
    state.bodies[chaser].drift_m_s = tick.drift_of(chaser);
    state.bodies[chaser].target = tick.scratch.bodies[chaser].target;
  }
  pose_row(tick);
}

}  // namespace softsim::vr
