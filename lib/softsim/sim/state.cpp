#include "softsim/sim/state.hpp"

#include "softsim/core/hash.hpp"
#include "softsim/core/text.hpp"

namespace softsim {
namespace {

void require_no_fault(q8::Fault fault, std::int64_t tick, const Point& point) {
  if (fault != q8::Fault::none) q8::refuse(fault, tick, in_quotes(point.name));
}

}  // namespace

State seat(const Model& model, std::span<const Pose> poses) {
  State state{0, std::vector<q8::State>(model.points.size())};
  for (std::size_t index = 0; index < model.points.size(); ++index) {
    const Point& point = model.points[index];
    require_no_fault(q8::seat(state.points[index], anchor_of(model, point, poses)), 0, point);
  }
  return state;
}

void apply_kick(const Model& model, const Kick& kick, State& state) {
  for (std::size_t index = kick.first_point; index < kick.end_point; ++index) {
    require_no_fault(q8::kick(state.points[index], kick.velocity), kick.tick, model.points[index]);
  }
}

void start_tick(const Model& model, State& state, std::span<const Pose> poses) {
  if (!model.reseats_in(state.tick + 1, state.tick + 1).empty()) {
    for (std::size_t index = 0; index < model.points.size(); ++index) {
      if (model.is_reseated(index, state.tick + 1))
        state.points[index] = {anchor_of(model, model.points[index], poses), {}};
    }
  }
  for (const Kick& kick : model.kicks_in(state.tick + 1, state.tick + 1)) apply_kick(model, kick, state);
}

void step(const Model& model, State& state, std::span<const Pose> poses) {
  start_tick(model, state, poses);
  ++state.tick;
  for (std::size_t index = 0; index < model.points.size(); ++index) {
    const Point& point = model.points[index];
    require_no_fault(q8::step(model.springs[index], state.points[index], anchor_of(model, point, poses)), state.tick,
                     point);
  }
}

std::uint64_t state_hash(std::int64_t tick, std::span<const q8::State> points) {
  Fnv1a hash;
  hash.add_word(tick);
  for (const q8::State& point : points) {
    for (const q8::Q8 word : point.position) hash.add_word(word);
    for (const q8::Q8 word : point.velocity) hash.add_word(word);
  }
  return hash.value();
}

}  // namespace softsim
