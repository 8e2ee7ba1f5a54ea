#include "softsim/store/vr_fields.hpp"

#include <numeric>

namespace softsim {
namespace {

std::array<std::int64_t, 1> to_array(bool truth) { return {truth ? 1 : 0}; }

std::vector<std::size_t> first_indices(std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

std::shared_ptr<const Dimension> parts_called(std::string name, const vr::Model& model,
                                              std::span<const std::size_t> parts) {
  std::vector<std::string> names;
  for (const std::size_t part : parts) names.push_back(model.parts[part].name);
  return labelled(std::move(name), names);
}

template <typename Member>
auto of_body(Member vr::BodyState::* member) {
  return [member](const vr::State& state, std::size_t index) { return to_array(state.bodies[index].*member); };
}

template <typename Member>
auto of_body(Pose vr::BodyState::* pose, Member Pose::* member) {
  return
      [pose, member](const vr::State& state, std::size_t index) { return to_array(state.bodies[index].*pose.*member); };
}

template <typename Member>
auto of_whole(Pose vr::State::* pose, Member Pose::* member) {
  return [pose, member](const vr::State& state, std::size_t /*index*/) { return to_array(state.*pose.*member); };
}

auto of_arm(Vec3 vr::HandState::* member) {
  return [member](const vr::State& state, std::size_t index) { return to_array(state.hands.at(index).*member); };
}

}  // namespace

template <typename Pick>
void VrFields::declare(const char* name, const Dimensions& dimensions, const char* units,
                       std::vector<std::size_t> indices, Pick pick) {
  if (indices.empty()) return;
  using Number = std::invoke_result_t<Pick, const vr::State&, std::size_t>::value_type;
  const auto field = out_->declare<Number>(std::string("/vr/") + name, dimensions, units);
  writers_.emplace_back([out = out_, field, indices = std::move(indices), pick](std::span<const vr::State> states,
                                                                                std::span<const std::size_t> kept) {
    std::vector<Number> values;
    for (const std::size_t row : kept) {
      for (const std::size_t index : indices) std::ranges::copy(pick(states[row], index), std::back_inserter(values));
    }
    out->append(field, values);
  });
}

VrFields::VrFields(const vr::Model& model, const RunDimensions& d, FieldEmitter& out) : out_(&out) {
  using Body = vr::BodyState;
  using vr::State;
  const auto xyzw = labelled("xyzw", std::array{"x", "y", "z", "w"});
  const std::vector<std::size_t> bodies = first_indices(model.bodies.size());
  const auto body = parts_called("body", model, bodies);
  declare("position_m", {d.tick, body, d.xyz}, "m", bodies, of_body(&Body::pose, &Pose::position_m));
  declare("rotation", {d.tick, body, xyzw}, "1", bodies, of_body(&Body::pose, &Pose::rotation));
  declare("velocity_m_s", {d.tick, body, d.xyz}, "m/s", bodies, of_body(&Body::velocity_m_s));
  declare("spin_rad_s", {d.tick, body, d.xyz}, "rad/s", bodies, of_body(&Body::spin_rad_s));
  declare("contact_force_n", {d.tick, body, d.xyz}, "N", bodies, of_body(&Body::contact_force_n));
  declare("play_space_m", {d.tick, d.xyz}, "m", {0}, of_whole(&State::play_space, &Pose::position_m));
  declare("play_space_rotation", {d.tick, xyzw}, "1", {0}, of_whole(&State::play_space, &Pose::rotation));
  declare("head_m", {d.tick, d.xyz}, "m", {0}, of_whole(&State::head, &Pose::position_m));
  declare("head_rotation", {d.tick, xyzw}, "1", {0}, of_whole(&State::head, &Pose::rotation));
  declare("unswept", {d.tick}, "", {0},
          [](const State& state, std::size_t /*index*/) { return to_array(state.is_unswept); });

  const std::vector<std::size_t>& chasers = model.chasers;
  const auto chaser = parts_called("chaser", model, chasers);
  declare("target_m", {d.tick, chaser, d.xyz}, "m", chasers, of_body(&Body::target, &Pose::position_m));
  declare("target_rotation", {d.tick, chaser, xyzw}, "1", chasers, of_body(&Body::target, &Pose::rotation));
  declare("lag_m", {d.tick, chaser}, "m", chasers,
          [](const State& state, std::size_t index) { return std::array{state.bodies[index].lag_m()}; });
  declare("force_n", {d.tick, chaser, d.xyz}, "N", chasers, of_body(&Body::force_n));
  declare("torque_n_m", {d.tick, chaser, d.xyz}, "N m", chasers, of_body(&Body::torque_n_m));
  declare("at_force_budget", {d.tick, chaser}, "", chasers, of_body(&Body::is_at_force_budget));
  declare("at_torque_budget", {d.tick, chaser}, "", chasers, of_body(&Body::is_at_torque_budget));
  declare("ghost", {d.tick, chaser}, "", chasers, [&model](const State& state, std::size_t index) {
    return to_array(model.bodies[index].role != vr::Role::pad &&
                    state.bodies[index].lag_m() > model.bodies[index].drive.ghost_m);
  });
  declare("holds", {d.tick, chaser}, "", chasers, [&model](const State& state, std::size_t index) {
    return std::array{static_cast<std::int64_t>(index < model.hands() ? vr::held_by(model, state, index) : vr::none)};
  });

  const std::vector<std::size_t> arms = first_indices(model.arms());
  const Dimensions each_arm{d.tick, parts_called("arm", model, arms), d.xyz};
  declare("shoulder_m", each_arm, "m", arms, of_arm(&vr::HandState::shoulder_m));
  declare("elbow_m", each_arm, "m", arms, of_arm(&vr::HandState::elbow_m));
  declare("wrist_m", each_arm, "m", arms, of_arm(&vr::HandState::wrist_m));
}

void VrFields::add(const Block& block, std::span<const std::size_t> kept) const {
  for (const auto& write : writers_) write(block.vr, kept);
}

void emit_vr_events(const vr::Model& model, std::span<const vr::Event> events, const RunDimensions& d,
                    FieldEmitter& out) {
  if (events.empty()) return;
  std::vector<std::int64_t> ticks;
  std::array<std::vector<std::string>, 3> texts;
  std::array<std::vector<double>, 3> reals;
  for (const auto& [tick, kind, part, other, position_m, speed_m_s, impulse_n_s] : events) {
    ticks.push_back(tick);
    texts[0].emplace_back(vr::event_names.at(static_cast<std::size_t>(kind)));
    texts[1].push_back(model.parts[part].name);
    texts[2].push_back(other == vr::none ? "" : model.parts[other].name);
    std::ranges::copy(to_array(position_m), std::back_inserter(reals[0]));
    reals[1].push_back(speed_m_s);
    reals[2].push_back(impulse_n_s);
  }
  const auto event = numbered("event", events.size());
  out.put("/vr/events/tick", {event}, ticks, "tick");
  out.put_text("/vr/events/kind", {event}, texts[0]);
  out.put_text("/vr/events/part", {event}, texts[1]);
  out.put_text("/vr/events/other", {event}, texts[2]);
  out.put("/vr/events/position_m", {event, d.xyz}, reals[0], "m");
  out.put("/vr/events/speed_m_s", {event}, reals[1], "m/s");
  out.put("/vr/events/impulse_n_s", {event}, reals[2], "N s");
}

}  // namespace softsim
