#include "softsim/sim/saved_state.hpp"

#include <nlohmann/json.hpp>

#include "softsim/sim/frames.hpp"

namespace softsim {
namespace {

constexpr std::string_view as_saved = "Give what save returned";

template <typename SomePath>
auto vectors_of(SomePath& path) {
  auto& [pose, slope, tangent] = path;
  return std::array{&slope.origin, &slope.x, &slope.y, &slope.z, &tangent.origin, &tangent.x, &tangent.y, &tangent.z};
}

Vec3 vector_at(const std::vector<JsonNode>& values, std::size_t first) {
  return {values[first].number(), values[first + 1].number(), values[first + 2].number()};
}

void restore_q8(const JsonNode& node, q8::State& state) {
  const std::vector<JsonNode> words = node.list(6, "a position and a velocity");
  for (std::size_t axis = 0; axis < 3; ++axis) {
    state.position[axis] = words[axis].integer();
    state.velocity[axis] = words[3 + axis].integer();
  }
  if (!q8::within(state.position, 2 * q8::most_magnitude) || !q8::within(state.velocity, q8::most_magnitude)) {
    node.reject("a state that a run can reach");
  }
}

void restore_chains(const chains::Model& model, const JsonNode& node, chains::State& state) {
  const std::vector<JsonNode> values =
      node.list(chains::reals_of(model, state).size(), "the whole state of the chains");
  auto next = values.begin();
  chains::for_each_real(model, state, [&](double& real) { real = (next++)->number(); });
  for (std::size_t grab = 0; grab < state.strands.grips.size(); ++grab) {
    const std::size_t bones = model.layout.strands[model.layout.rig.grabs[grab].chain].count;
    require_in({0, static_cast<double>(bones - 1)}, state.strands.grips[grab].bone, node.place());
  }
}

template <typename Poses, typename Visit>
void for_each_real_of(Poses& poses, const Visit& visit) {
  for (auto& [p, q] : poses) {
    for (auto* const real : {&p.x, &p.y, &p.z, &q.x, &q.y, &q.z, &q.w}) visit(*real);
  }
}

void save_vr_body(const vr::Model& model, const vr::State& state, Json& saved) {
  std::vector<double> reals;
  const auto add = [&](double real) { reals.push_back(real); };
  vr::for_each_real(model, state, add);
  saved["vr_body"] = std::exchange(reals, {});
  for_each_real_of(state.row, add);
  saved["vr_row"] = reals;
}

void restore_vr_body(const vr::Model& model, const JsonNode& saved, vr::State& state) {
  std::size_t count = 0;
  vr::for_each_real(model, state, [&](double /*real*/) { ++count; });
  const JsonNode node = saved.at("vr_body", as_saved);
  std::vector<JsonNode> values = node.list(count, "the whole state of the VR body");
  std::ranges::move(saved.at("vr_row", as_saved).list(7 * state.row.size(), "a pose for each tracker"),
                    std::back_inserter(values));
  auto next = values.begin();
  const auto take = [&](double& real) { real = (next++)->number(); };
  vr::for_each_real(model, state, take);
  for_each_real_of(state.row, take);
  for (const vr::HandState& hand : state.hands) {
    require_in({-1, static_cast<double>(model.props.size()) - 1}, hand.holds, node.place());
  }
}

/// How many reals there are depends on the levels among them.
void restore_bulk(const bulk::Model& model, const JsonNode& node, bulk::State& state) {
  const std::vector<JsonNode> values = node.list();
  std::size_t taken = 0;
  bulk::for_each_real(model, state,
                      [&](double& real) { real = taken++ < values.size() ? values[taken - 1].number() : 0; });
  if (taken != values.size()) node.reject("the whole state of the particles, the tissues and the levels");
  state.changes.clear();
}

}  // namespace

void save_state(const Model& model, const State& state, Json& saved) {
  Json& states = saved["state_q8"] = Json::array();
  for (const auto& [p, v] : state.points) states.push_back({p[0], p[1], p[2], v[0], v[1], v[2]});
  if (model.has_rig()) saved["chains"] = chains::reals_of(model.chains, state.chains);
  if (model.has_vr_body()) save_vr_body(model.vr, state.vr, saved);
  bulk::for_each_real(model.bulk, state.bulk, [&](double real) { saved["bulk"].push_back(real); });
  if (!model.has_paths) return;
  Json members = Json::array();
  for (std::size_t slot = 0; slot < model.matched_points.size(); ++slot) {
    const auto [motion, marks] = model.crowd.read(state.crowd, slot);
    const auto& [x, u] = motion;
    members.push_back({x.x, x.y, x.z, u.x, u.y, u.z, has(marks, mark::asleep)});
  }
  Json paths = Json::array();
  for (const Path& path : state.paths) {
    std::vector<double> values;
    for (const Vec3* v : vectors_of(path)) values.insert(values.end(), {v->x, v->y, v->z});
    paths.push_back(values);
  }
  saved.update({{"state_m", std::move(members)}, {"paths", std::move(paths)}, {"last_step_s", state.last_step_s}});
}

void restore_state(const Model& model, const JsonNode& saved, State& state) {
  const auto at = [&](const char* key) { return saved.at(key, as_saved); };
  state.tick = at("tick").integer();
  if (state.tick < 0 || state.tick > q8::most_magnitude) at("tick").reject("a tick that a run can reach");
  const std::vector<JsonNode> states = at("state_q8").list(state.points.size(), "one state for each q8 point");
  for (std::size_t slot = 0; slot < states.size(); ++slot) restore_q8(states[slot], state.points[slot]);
  if (model.has_rig()) restore_chains(model.chains, at("chains"), state.chains);
  if (model.has_vr_body()) restore_vr_body(model.vr, saved, state.vr);
  if (model.has_bulk()) restore_bulk(model.bulk, at("bulk"), state.bulk);
  if (!model.has_paths) return;
  const std::vector<JsonNode> members =
      at("state_m").list(model.matched_points.size(), "one state for each matched point");
  for (std::size_t slot = 0; slot < members.size(); ++slot) {
    const std::vector<JsonNode> values = members[slot].list(7, "an offset, a velocity, and whether it is asleep");
    model.crowd.write(state.crowd, slot,
                      {{matched::to_triple(vector_at(values, 0)), matched::to_triple(vector_at(values, 3))},
                       values[6].boolean() ? mark::asleep : Marks{}});
  }
  const std::vector<JsonNode> paths = at("paths").list(state.paths.size(), "one path for each tracker");
  for (std::size_t tracker = 0; tracker < paths.size(); ++tracker) {
    const std::vector<JsonNode> values = paths[tracker].list(24, "a slope and a tangent");
    const auto vectors = vectors_of(state.paths[tracker]);
    for (std::size_t index = 0; index < vectors.size(); ++index) *vectors[index] = vector_at(values, 3 * index);
  }
  state.last_step_s = require_in(variable_step_range, at("last_step_s").number(), at("last_step_s").place());
}

}  // namespace softsim
